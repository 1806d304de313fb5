//! What one generation is given.

use semver::Version;

use crate::config::lock::Lock;
use crate::config::{Assets, Config};
use crate::olm::{File, Package};

/// Everything that a bundle is made from.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// With the targets and the command line's namespace folded in.
    pub config: &'a Config,
    pub package: &'a str,
    pub version: &'a Version,
    pub manifests: &'a [File],
    pub assets: &'a Assets,
    pub history: &'a Package,
    pub lock: &'a Lock,
    /// For the `createdAt` annotation, unless the configuration sets it.
    pub created_at: Option<&'a str>,
}
