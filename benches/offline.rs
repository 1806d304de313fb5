//! The cost of `release` and `validate`. Reads the test data in `OLMKIT_TESTDATA`; needs Linux, tar and zstd.
//!
//! `cargo bench --bench offline -- NAME` runs one of `flux`, `corpus`, `releases` and `input`.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use support::project::MANIFESTS;
use support::{Run, Sandbox, kettle, repository};

// The same as the binary's, so that the bare parse is not put at a disadvantage.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    if let [command, dir] = args.as_slice()
        && command == "bare-parse"
    {
        return bare_parse(Path::new(dir));
    }
    for (name, bench) in [("flux", flux as fn()), ("corpus", corpus), ("releases", releases), ("input", input)] {
        if args.is_empty() || args.iter().any(|arg| arg == name) {
            bench();
        }
    }
}

fn testdata(relative: &str) -> PathBuf {
    let root = std::env::var_os("OLMKIT_TESTDATA").map_or_else(|| repository().join("../shared"), PathBuf::from);
    std::path::absolute(root.join(relative)).unwrap()
}

struct Cost {
    wall: Duration,
    cpu: Duration,
    peak_megabytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.2} s wall, {:.2} s CPU, {} MB",
            self.wall.as_secs_f64(),
            self.cpu.as_secs_f64(),
            self.peak_megabytes
        )
    }
}

/// User and system time of the children that have been waited for. The kernel counts it in hundredths of a second.
fn children_cpu() -> Duration {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let ticks: u64 =
        stat.rsplit(") ").next().unwrap().split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum();
    Duration::from_millis(ticks * 10)
}

fn measure(command: &mut Command) -> Cost {
    let (cpu, started) = (children_cpu(), Instant::now());
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak_megabytes = 0;
    let status = loop {
        let state = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak =
            state.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        peak_megabytes = peak_megabytes.max(peak.unwrap_or_default() / 1000);
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    Cost { wall: started.elapsed(), cpu: children_cpu() - cpu, peak_megabytes }
}

/// The second release of a package: generate, validate against the first, compare, write.
fn flux() {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("bundles/flux"), "flux");
    let release = |version: &str| {
        let source = testdata(&format!("upstream/flux/flux-{version}.yaml"));
        let started = Instant::now();
        sandbox.olmkit(&["release", "flux", version, "--from", source.to_str().unwrap()]).exits(0).says("Released");
        started.elapsed()
    };
    release("2.8.3");
    let mut times: Vec<Duration> =
        (0..21).map(|_| (release("2.8.8"), fs::remove_dir_all(sandbox.path("flux/2.8.8")).unwrap()).0).collect();
    times.sort();
    println!("release of Flux 2.8.8 after 2.8.3: median {:.1?}, slowest {:.1?} of 21", times[10], times[20]);
}

/// Reads each file that `validate` parses, and throws its events away.
fn bare_parse(dir: &Path) {
    let is_parsed = |path: &Path| {
        path.parent().is_some_and(|parent| ["manifests", "metadata"].iter().any(|name| parent.ends_with(name)))
    };
    for entry in walkdir::WalkDir::new(dir)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file() && is_parsed(entry.path()))
    {
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        granit_parser::Parser::new_from_str(&text)
            .map_while(Result::ok)
            .for_each(|event| drop(std::hint::black_box(event)));
    }
}

fn corpus() {
    let sandbox = Sandbox::new();
    let root = std::env::var_os("OLMKIT_CORPUS").map(PathBuf::from).unwrap_or_else(|| {
        Run::of(sandbox.program("tar").args(["--zstd", "-xf"]).arg(testdata("corpus/catalog.tar.zst"))).exits(0);
        sandbox.path("")
    });
    let operators = root.join("operators");
    for _ in 0..3 {
        let bare = measure(Command::new(std::env::current_exe().unwrap()).arg("bare-parse").arg(&operators));
        let all = measure(sandbox.command(&["validate", "--suite", "all", "--format", "json"]).arg(&operators));
        println!(
            "corpus: bare parse {bare}; validate --suite all {all}; CPU ratio {:.2}",
            all.cpu.as_secs_f64() / bare.cpu.as_secs_f64()
        );
    }
}

/// Each release has a `skipRange` over all before it, and its own CRD file.
fn releases() {
    for count in [300, 3000] {
        let sandbox = Sandbox::new();
        let edit = |minor: usize| {
            json!({
                "csv": {"/metadata/annotations/olm.skipRange": format!("<1.{minor}.0")},
                "crd": {"/metadata/labels/app.kubernetes.io~1version": format!("1.{minor}.0")},
            })
        };
        kettle::package(&sandbox, &(0..count).map(edit).collect::<Vec<_>>());
        println!(
            "validate of {count} releases: {}",
            measure(&mut sandbox.command(&["validate", "kettle", "--suite", "all"]))
        );
    }
}

/// Copies of the example operator under other names, each with a CRD of 200 KB.
fn input() {
    let field = |index: usize| {
        format!(
            "                field{index}: {{type: string, description: {}}}\n",
            "Says something at length. ".repeat(6)
        )
    };
    let large = MANIFESTS
        .replace("                whistle:", &((0..1000).map(field).collect::<String>() + "                whistle:"));
    for copies in [6, 60] {
        let sandbox = support::project::project("");
        let copy = |index: usize| {
            large.replace("kettle-system", "home").replace("kettle", &format!("kettle{index}")) + "---\n"
        };
        let manifests: String = (0..copies).map(copy).collect();
        sandbox.write("in.yaml", &manifests);
        let cost = measure(&mut sandbox.command(&["release", "pkg", "1.0.0"]));
        assert!(sandbox.path("pkg/1.0.0").exists());
        println!("release of {} objects in {:.1} MB: {cost}", copies * 7, manifests.len() as f64 / 1e6);
    }
}
