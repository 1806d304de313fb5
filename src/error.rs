//! Why a command could not run. Faults in a bundle are findings, never errors.

use std::io;
use std::path::{Path, PathBuf};

use crate::yaml::Location;

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// The reason that an operation could not run. The command line exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", location.as_ref().map(|at| format!("{at}: ")).unwrap_or_default())]
pub struct Error {
    message: String,
    help: Option<String>,
    location: Option<Location>,
    #[source]
    cause: Option<io::Error>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, location: None, cause: None }
    }

    /// For `map_err`: `action` completes "cannot … PATH", as in `Error::io("read", path)`.
    pub(crate) fn io(action: &'static str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        let path = PathBuf::from(path.as_ref());
        move |cause| {
            let message = format!("cannot {action} {}: {cause}", path.display());
            Self { cause: Some(cause), ..Self::new(message) }
        }
    }

    pub(crate) fn at(mut self, location: impl Into<Location>) -> Self {
        self.location = Some(location.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// What went wrong, without the location.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The place in a file that caused it.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}
