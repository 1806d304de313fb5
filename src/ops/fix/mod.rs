//! `fix`.

mod generated;
mod hand_kept;
pub(crate) mod help;
mod rounds;
pub(super) mod workspace;

use std::path::{Path, PathBuf};

use semver::Version;

use self::generated::Generated;
use self::hand_kept::HandKept;
use self::rounds::{FixTarget, Mended, Round};
use super::{build, validate};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::rule::Suite;
use crate::load::assets;
use crate::load::discover::{self, Found};
use crate::olm::platform::Platforms;
use crate::report::Report;
use crate::rules;
use crate::text::{count, list, one_line};

/// What [`fix`] mends, and how boldly.
#[derive(Clone, Debug, Default)]
pub struct FixOptions {
    /// A package, a bundle, or a tree of packages.
    pub dir: PathBuf,
    /// The default is the newest release.
    pub version: Option<String>,
    /// In the place of the package's `olmkit.yaml`.
    pub config: Option<PathBuf>,
    /// In the place of the configured source.
    pub from: Vec<PathBuf>,
    /// The configuration's targets to turn on.
    pub targets: Vec<String>,
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// The names of the platforms to judge for.
    pub platforms: Vec<String>,
    /// Also apply the fixes that make a choice for the maintainer.
    pub with_unsafe: bool,
    /// Show the changes, and write nothing.
    pub dry_run: bool,
}

impl FixOptions {
    fn for_rules(&self) -> Result<rules::Options> {
        let platforms = Platforms::parse_all(&self.platforms)?;
        Ok(rules::Options { suites: self.suites.clone(), platforms, ..rules::Options::default() })
    }
}

/// Applies fixes: to `olmkit.yaml` where the bundle is generated, else to the files of a release that is not yet
/// published. The report holds the findings that are left.
pub fn fix(options: &FixOptions) -> Result<Report> {
    let dir: PathBuf = options.dir.components().collect();
    let version = options.version.as_deref().map(build::parse_version).transpose()?;
    let own = assets::config(&dir, options.config.as_deref())?;
    if let Some(config) = own.filter(|config| is_generated(config, options) && !discover::is_bundle(&dir)) {
        return fix_generated(&dir, &config, version, options);
    }
    let mut report = Report::default();
    for found in discover::packages(&[dir])? {
        report.merge(fix_package(&found, version.as_ref(), options)?);
    }
    Ok(report.finish())
}

fn is_generated(config: &Config, options: &FixOptions) -> bool {
    config.generates() || !options.from.is_empty()
}

fn fix_generated(dir: &Path, config: &Config, version: Option<Version>, options: &FixOptions) -> Result<Report> {
    let mut subject = Generated::open(dir, config, version, options)?;
    let mended = rounds::mend(&mut subject, options.with_unsafe)?;
    let next = (!mended.applied.is_empty() && !options.dry_run)
        .then(|| "The next `olmkit generate` or `olmkit release` puts this into a bundle.".to_owned());
    let mut report = conclude(mended, &subject, &config.path(), options)?;
    report.actions.extend(next);
    Ok(report)
}

fn fix_package(found: &Found, version: Option<&Version>, options: &FixOptions) -> Result<Report> {
    let (package, config) = validate::open(found, &[], options.config.as_deref())?;
    let asked = || package.bundles.iter().filter(|bundle| found.asked.contains(&*bundle.dir));
    let Some(bundle) = asked().rfind(|bundle| version.is_none_or(|wanted| bundle.version() == Some(wanted))) else {
        let wanted = version.map(Version::to_string).unwrap_or_default();
        return Err(Error::new(format!("{} has no release {wanted}", options.dir.display()))
            .with_help(format!("it has {}", list(asked().map(|bundle| bundle.label())))));
    };
    if is_generated(&config, options) {
        return fix_generated(&config.dir(), &config, bundle.version().cloned(), options);
    }
    let published = hand_kept::why_published(&package, bundle)?;
    let chosen = options.for_rules()?;
    let is_published = published.is_some();
    let mut subject = HandKept { package: &package, bundle, config: &config, options: &chosen, is_published };
    let mended = rounds::mend(&mut subject, options.with_unsafe)?;
    let mut report = conclude(mended, &subject, &bundle.dir, options)?;
    report.actions.extend(published.map(|why| {
        format!(
            "{} is published, as {why}, so its files stay as they are. Copy it to a new version, and fix that.",
            bundle.dir.display()
        )
    }));
    Ok(report)
}

/// Saves the files, and says what was done and what is left.
fn conclude(mended: Mended, subject: &dyn FixTarget, place: &Path, options: &FixOptions) -> Result<Report> {
    let Mended { files, applied, skipped, checked: Round { mut report, .. } } = mended;
    let mut actions = Vec::new();
    if options.dry_run {
        actions.extend(Some(files.diff()?.replace("\r\n", "\n")).filter(|diff| !diff.is_empty()));
    } else {
        files.save()?;
    }
    let (verb, summary) = if options.dry_run { ("Would fix", "Would apply") } else { ("Fixed", "Applied") };
    actions.extend(applied.iter().map(|offer| format!("{verb} {}: {}.", offer.rule, one_line(&offer.fix.title))));
    for (offer, why) in &skipped {
        actions.push(format!("Not fixed {}: {}; {}.", offer.rule, one_line(&offer.fix.title), one_line(why)));
    }
    for offer in
        rounds::offers(&report.findings, subject, true).iter().filter(|it| !it.fix.safe && !options.with_unsafe)
    {
        actions.push(format!("`--unsafe` would fix {}: {}.", offer.rule, one_line(&offer.fix.title)));
    }
    actions.dedup();
    let fixes = if applied.len() == 1 { "1 fix".to_owned() } else { format!("{} fixes", applied.len()) };
    actions.push(match files.changes().count() {
        0 => format!("Nothing was changed in {}.", place.display()),
        changed => format!("{summary} {fixes} to {} for {}.", count(changed, "file"), place.display()),
    });
    report.actions.extend(actions);
    Ok(report)
}
