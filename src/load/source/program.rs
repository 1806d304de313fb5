//! Sources that another program prints.
//!
//! kustomize and Helm are run so that the files they read cannot make them run anything else. That is what lets a gate
//! use them on a stranger's pull request.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{file, is_chart, kustomization, tidy};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::load::folder::read_bounded;
use crate::load::offline;
use crate::olm::File;

/// How much of a failed command's standard error is shown: its end, where the cause usually is.
const STDERR_LINES: usize = 40;

/// The configured command, run in `dir`.
pub fn command(dir: &Path, program: &str, args: &[String]) -> Result<File> {
    let shown = std::iter::once(program).chain(args.iter().map(String::as_str)).collect::<Vec<_>>().join(" ");
    // How a relative program meets the child's folder differs between systems, so it is made absolute.
    let dir = std::path::absolute(dir.join(".")).map_err(Error::io("read", dir))?;
    let mut command = Command::new(if program.contains('/') { dir.join(program) } else { PathBuf::from(program) });
    let help = match program.contains(' ') {
        true => "no shell is involved, so give each argument as an item of its own",
        false => "install the program, or pass the manifests with `--from`",
    };
    let output = run(command.args(args).current_dir(dir), &shown)?;
    Ok(file(format!("<{program}>"), output.ok_or_else(|| not_found(&shown, help))?))
}

/// Builds a kustomization. Plugins, functions and Helm are off unless a flag turns them on, and none is passed.
pub fn kustomize(dir: &Path) -> Result<File> {
    if kustomization(dir).is_none() {
        return Err(Error::new(format!("{} has no kustomization.yaml", dir.display()))
            .with_help("name the folder that you give to `kustomize build`"));
    }
    let programs = match chosen("OLMKIT_KUSTOMIZE") {
        Some(program) => vec![(program, "build")],
        None => vec![("kustomize".into(), "build"), ("kubectl".into(), "kustomize")],
    };
    let name = format!("kustomize build {}", tidy(dir).display());
    for (program, verb) in programs {
        let mut command = Command::new(&program);
        // This variable would add a label with kustomize's own version.
        command.arg(verb).arg(as_argument(dir)).env_remove("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL");
        if let Some(output) = run(&mut command, &format!("{} {verb} {}", program.display(), dir.display()))? {
            if output.trim_ascii().is_empty() {
                let help = "name the kustomization that installs the operator";
                return Err(Error::new(format!("`{name}` prints no object")).with_help(help));
            }
            return Ok(file(format!("<{name}>"), output));
        }
    }
    Err(not_found(&name, "put `kustomize` or `kubectl` on PATH, or the path of kustomize in OLMKIT_KUSTOMIZE"))
}

/// Renders a chart with its CRDs, as a release that is named for the package.
pub fn helm(chart: &Path, config: &Config) -> Result<File> {
    if !is_chart(chart) || !chart.exists() {
        return Err(Error::new(format!("{} is not a Helm chart", chart.display()))
            .with_help("name the folder that holds Chart.yaml, or a chart's .tgz file"));
    }
    let (settings, source) = (&config.settings, config.settings.source.clone().unwrap_or_default());
    let package = settings.package.as_deref().unwrap_or("operator");
    let namespace = settings.namespace.clone().unwrap_or_else(|| format!("{package}-system"));
    let empty = tempfile::tempdir().map_err(Error::io("create a folder in", std::env::temp_dir()))?;
    let mut command = Command::new(chosen("OLMKIT_HELM").unwrap_or("helm".into()));
    command.args(["template", package]).arg(as_argument(chart)).args(["--include-crds", "--namespace", &namespace]);
    command.env("HELM_PLUGINS", empty.path()).env("KUBECONFIG", empty.path().join("none"));
    for values in &source.values {
        command.arg("--values").arg(as_argument(&config.dir().join(values)));
    }
    command.args(source.set.iter().map(|(path, value)| format!("--set-json={path}={value}")));
    command.args(source.kube_version.map(|version| format!("--kube-version={version}")));
    let name = format!("helm template {}", tidy(chart).display());
    let missing = || not_found(&name, "put `helm` on PATH, or its path in OLMKIT_HELM");
    let help =
        "mend what it reports. A value that the chart wants goes into a file, for `init --values` or `source.values`";
    let output = run(&mut command, &name).map_err(|error| error.with_help(help))?;
    Ok(file(format!("<{name}>"), output.ok_or_else(missing)?))
}

fn chosen(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|program| !program.is_empty())
}

/// So that it is read as neither a flag nor an address.
fn as_argument(path: &Path) -> PathBuf {
    Path::new(".").join(tidy(path))
}

fn not_found(shown: &str, help: &str) -> Error {
    Error::new(format!("cannot run `{shown}`: there is no such program")).with_help(help)
}

/// What the program prints, or `None` if there is no such program.
fn run(command: &mut Command, shown: &str) -> Result<Option<Vec<u8>>> {
    let cannot_run =
        |error| Error::new(format!("cannot run `{shown}`: {error}")).with_help("run it by hand to see why");
    // A file, so that a talkative command cannot block on a full pipe while its output is read.
    let mut stderr = tempfile::tempfile().map_err(cannot_run)?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone().map_err(cannot_run)?);
    offline::confine(command);
    let mut child = match command.spawn() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        spawned => spawned.map_err(cannot_run)?,
    };
    let output = child.stdout.take().map_or(Ok(Vec::new()), |stdout| read_bounded(stdout, 0));
    if output.is_err() {
        let _ = child.kill();
    }
    let status = child.wait().map_err(cannot_run)?;
    let output = output.map_err(Error::io("read the output of", shown))?;
    if status.success() {
        return Ok(Some(output));
    }
    let mut said = Vec::new();
    let _ = stderr.rewind().and_then(|()| stderr.take(crate::limits::FILE_BYTES).read_to_end(&mut said));
    let said = String::from_utf8_lossy(&said);
    let lines: Vec<&str> = said.trim_end().lines().collect();
    let said = match &lines[lines.len().saturating_sub(STDERR_LINES)..] {
        [] => "it wrote nothing to standard error".to_owned(),
        last => format!("its standard error:\n{}", last.join("\n")),
    };
    Err(Error::new(format!("`{shown}` failed ({status})\n{said}"))
        .with_help("mend what it reports, or pass the manifests with `--from`"))
}
