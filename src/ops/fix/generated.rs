//! A bundle that is generated, so that fixes go into its configuration.

use std::path::{Path, PathBuf};

use semver::Version;

use super::FixOptions;
use super::rounds::{FixTarget, Round};
use super::workspace::Workspace;
use crate::config::Config;
use crate::config::lock::Flags;
use crate::error::{Error, Result};
use crate::load::source;
use crate::ops::build::{self, Build, Order};
use crate::report::Report;

pub struct Generated<'a> {
    /// One for each variant.
    builds: Vec<Build>,
    file: PathBuf,
    options: &'a FixOptions,
}

impl<'a> Generated<'a> {
    pub fn open(dir: &Path, config: &Config, version: Option<Version>, options: &'a FixOptions) -> Result<Self> {
        let file = config.path().to_path_buf();
        let builds = Build::open(&Order {
            dir: dir.to_owned(),
            config: Some(file.clone()),
            version: version.map(|version| version.to_string()),
            from: options.from.clone(),
            flags: Flags { targets: options.targets.clone(), ..Flags::default() },
            ..Order::default()
        })?;
        Ok(Self { builds, file, options })
    }
}

impl FixTarget for Generated<'_> {
    fn check(&mut self, files: &Workspace) -> Result<Round> {
        let bytes = files.read(&self.file).map_err(Error::io("read", &self.file))?;
        let file = source::file(&self.file, bytes.unwrap_or_default());
        let chosen = self.options.for_rules()?;
        let mut report = Report::default();
        for build in &mut self.builds {
            build.reconfigure(&file)?;
            let (rendered, bundle) = build.render()?;
            report.merge(rendered);
            if let Some(bundle) = &bundle {
                report.merge(build.check(bundle, &chosen)?.0);
            }
        }
        report.objects = None;
        build::keep_sources(&mut report, &[file]);
        Ok(Round { report: report.finish(), unasked: Vec::new() })
    }

    fn config(&self) -> PathBuf {
        self.file.clone()
    }

    fn may_edit(&self, file: &Path) -> bool {
        file == self.file
    }
}
