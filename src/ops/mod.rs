//! One function for each command: it loads, hands over to the pure layers, and publishes.

mod build;
pub mod catalog;
pub mod describe;
pub mod diff;
pub mod doctor;
pub mod fix;
pub mod generate;
pub mod graph;
mod history;
pub mod image;
pub mod init;
pub mod migrate;
pub mod preflight;
pub mod quote;
pub mod release;
pub mod render;
pub mod submit;
pub mod subscription;
pub mod validate;

use std::fmt;
use std::sync::Arc;

/// Hears how many units of work are done, and how many there are. It may be called from any thread.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(usize, usize) + Send + Sync>>);

impl Progress {
    /// `listener` receives the units done and the total.
    pub fn new(listener: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn report(&self, done: usize, total: usize) {
        if let Some(listener) = &self.0 {
            listener(done, total);
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
