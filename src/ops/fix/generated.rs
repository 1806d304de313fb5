//! A bundle that is generated, so that fixes go into its configuration.

use std::path::{Path, PathBuf};

use semver::Version;

use super::Options;
use super::rounds::{Checked, Subject};
use super::workspace::Workspace;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::load::source;
use crate::ops::build::{self, Build, Order};

pub struct Generated<'a> {
    build: Build,
    file: PathBuf,
    version: Version,
    options: &'a Options,
}

impl<'a> Generated<'a> {
    pub fn open(dir: &Path, config: &Config, version: Option<Version>, options: &'a Options) -> Result<Self> {
        let build = Build::open(dir, Some(&config.path()), None, &options.targets)?;
        let newest = || build.package.newest()?.version().cloned();
        let version = version.or_else(newest).unwrap_or(Version::new(0, 0, 1));
        Ok(Self { file: config.path().to_path_buf(), build, version, options })
    }
}

impl Subject for Generated<'_> {
    fn check(&mut self, files: &Workspace) -> Result<Checked> {
        let bytes = files.read(&self.file).map_err(Error::io("read", &self.file))?;
        let file = source::file(&self.file, bytes.unwrap_or_default());
        self.build.config = Config::parse(&file)?.with_targets(&self.options.targets)?;
        let (version, out) = (&self.version, &self.build.folder_of(&self.version));
        let order = Order { version, from: &self.options.from, out, may_run: true, may_pin: true };
        let (mut report, bundle) = self.build.render(&order)?;
        if let Some(bundle) = &bundle {
            report.merge(self.build.check(bundle, &self.options.suites)?.0);
        }
        report.objects = None;
        build::keep_sources(&mut report, &[file]);
        Ok(Checked { report: report.finish(), unasked: Vec::new() })
    }

    fn may_edit(&self, file: &Path) -> bool {
        file == self.file
    }
}
