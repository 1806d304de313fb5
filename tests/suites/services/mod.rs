//! The test data, and the servers that tests start on loopback.

pub mod cluster;
pub mod objects;
pub mod records;
pub mod registry;

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

fn required(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set; run this suite through .ci/run")).into()
}

/// A path in the test data.
pub fn testdata(relative: &str) -> String {
    required("OLMKIT_TESTDATA").join(relative).to_string_lossy().into_owned()
}

/// A path in the unpacked corpus, which holds `operators`, `catalogs` and `opm-render`.
pub fn corpus(relative: &str) -> String {
    required("OLMKIT_CORPUS").join(relative).to_string_lossy().into_owned()
}

/// The rows of a tab-separated file in the test data, without its header.
pub fn table(relative: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(testdata(relative)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

/// The newest bundle of each corpus package.
pub fn newest_bundles() -> Vec<PathBuf> {
    let children = |dir: &Path| fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let version = |dir: &PathBuf| semver::Version::parse(dir.file_name()?.to_str()?.trim_start_matches('v')).ok();
    let newest = |package: &PathBuf| {
        children(package).into_iter().filter(|dir| dir.join("manifests").is_dir()).max_by_key(version)
    };
    let mut bundles: Vec<_> = children(Path::new(&corpus("operators"))).iter().filter_map(newest).collect();
    bundles.sort();
    bundles
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A process that ends with the test.
pub struct Server {
    child: Child,
    log: PathBuf,
}

impl Server {
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = fs::File::create(&log).unwrap();
        let child = command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self {
            child: child
                .unwrap_or_else(|error| panic!("{:?}: {error}; run this suite through .ci/run", command.get_program())),
            log,
        }
    }

    /// Panics with the log if the server ends or stays unready.
    pub fn wait_until(&mut self, ready: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(240);
        while !ready() {
            let alive = self.child.try_wait().unwrap().is_none();
            assert!(
                alive && Instant::now() < deadline,
                "the server did not start:\n{}",
                fs::read_to_string(&self.log).unwrap()
            );
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
