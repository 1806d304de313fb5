//! What a run of olmkit costs by itself, apart from the servers that it waits for. It needs Linux.

use std::fs::{self, File};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::support::Sandbox;

pub const MEMORY_LIMIT_MB: f64 = 200.0;
/// The unit of the times in `/proc`.
const TICKS_A_SECOND: f64 = 100.0;

pub struct Cost {
    /// The mean of the runs.
    pub cpu_seconds: f64,
    pub peak_mb: f64,
    /// Of each run, shortest first.
    wall: Vec<Duration>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, most] = [self.wall[0], self.wall[self.wall.len() - 1]].map(|time| time.as_secs_f64());
        write!(f, "CPU {:.2} s, peak memory {:.0} MB, wall {least:.2} to {most:.2} s", self.cpu_seconds, self.peak_mb)
    }
}

/// Runs olmkit `count` times. Each run must exit with 1, and `check` sees its report.
pub fn runs(sandbox: &Sandbox, args: &[&str], count: usize, check: impl Fn(&str)) -> Cost {
    let (before, mut wall, mut peak_mb) = (cpu_of_children(), Vec::new(), 0.0_f64);
    for _ in 0..count {
        let started = Instant::now();
        let mut child = sandbox.command(args).stdout(File::create(sandbox.path("report")).unwrap()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            peak_mb = peak_mb.max(high_water_mark(child.id()).unwrap_or_default());
            thread::sleep(Duration::from_millis(2));
        }
        wall.push(started.elapsed());
        assert_eq!(child.wait().unwrap().code(), Some(1));
        check(&sandbox.read("report"));
    }
    wall.sort();
    Cost { cpu_seconds: (cpu_of_children() - before) / count as f64, peak_mb, wall }
}

/// Of the children that have ended, which the servers have not.
fn cpu_of_children() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    // `cutime` and `cstime` are the 14th and 15th fields after the program's name.
    let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
}

fn high_water_mark(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
