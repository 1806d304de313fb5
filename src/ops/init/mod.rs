//! `init`.

mod makefile;
mod project;
mod source;

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::json;

use super::fix::workspace::{FixOutcome, Workspace};
use super::{build, validate};
use crate::config::lock::{self, Flags};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::finding::rule::Severity;
use crate::generate::starter::{self, Seed, Starter};
use crate::generate::{self, Output, Request};
use crate::k8s::names::Grammar;
use crate::load::{self, Store, assets, bundles, discover, folder};
use crate::olm::{Bundle, File, Package};
use crate::publish::atomic;
use crate::report::Report;
use crate::rules::generation::input::NO_DEPLOYMENT;
use crate::rules::{Options, Purpose, severity};
use crate::text::count;
use crate::{diff, yaml};

pub use crate::config::lock::Overrides;

/// One entry can bring the next stop to light, as a volume that needs a Secret which is now left out.
const ROUNDS: usize = 20;

/// What [`init`] starts a package from.
#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    /// The package's folder, or an operator-sdk project's.
    pub dir: PathBuf,
    /// In the place of the `olmkit.yaml` in `dir`.
    pub config: Option<PathBuf>,
    /// The manifests: files, folders, a kustomization, a chart, URLs or `-`.
    pub from: Vec<PathBuf>,
    /// Files of values for a chart.
    pub values: Vec<PathBuf>,
    /// A published bundle to adopt.
    pub from_bundle: Option<PathBuf>,
    /// The default is the name in the adopted bundle, in the folder's releases, or of the chart or the project.
    pub package: Option<String>,
    /// The default is the manifests' own.
    pub namespace: Option<String>,
    /// Write the entries that get past each stop.
    pub accept_losses: bool,
}

/// A configuration, and what to try it on.
struct Trial {
    starter: Starter,
    manifests: Vec<File>,
    /// Of the manifests, where it is known.
    version: Option<Version>,
    /// The bundle that a project has made of them.
    committed: Option<Bundle>,
}

/// Writes `olmkit.yaml`, and reports what stands between it and a bundle. An existing one only gains entries.
pub fn init(options: &InitOptions) -> Result<Report> {
    let dir: PathBuf = options.dir.components().collect();
    let path = options.config.clone().unwrap_or_else(|| dir.join(config::FILE_NAME));
    let home = path.parent().unwrap_or(&dir);
    options.namespace.as_deref().map(validate::checked_namespace).transpose()?;
    let existing = assets::optional(&path)?;
    let is_project =
        existing.is_none() && options.from.is_empty() && options.from_bundle.is_none() && project::is_project(&dir);
    let mut trials = match &existing {
        Some(file) => vec![(String::new(), resume(options, file)?)],
        None if is_project => project::trials(options, &dir, home)?,
        None => vec![(String::new(), start(options, &dir, &path)?)],
    };

    let (mut report, mut stops, mut can_accept) = (Report::default(), 0, false);
    for (_, trial) in &mut trials {
        let (config, mut output) = trial.settle(&path, options.accept_losses)?;
        let mut own = Report { bundles: 1, objects: Some(std::mem::take(&mut output.objects)), ..Report::default() };
        build::keep_sources(&mut own, &trial.manifests);
        // Unreadable input is no basis for a configuration. A StatefulSet is, as a patch there can make it a Deployment.
        let has_stateful_set = own.objects.iter().flatten().any(|object| object.kind == "StatefulSet");
        let is_unusable = |finding: &Finding| {
            (finding.severity == Severity::Error && finding.rule.scope.stops_init)
                && !(has_stateful_set && *finding.rule == NO_DEPLOYMENT)
        };
        if output.findings.list.iter().any(is_unusable) {
            own.add(output.findings);
            own.actions.push("Nothing was written.".to_owned());
            return Ok(own.finish());
        }
        stops += output.findings.list.iter().filter(|finding| finding.severity == Severity::Error).count();
        can_accept |= !options.accept_losses && !lacks_operator(&output) && !output.next_remedies(true).is_empty();
        severity::derive(&mut output.findings, &Options { purpose: Purpose::Init, ..Options::default() }, &config);
        if let Some(committed) = trial.committed.as_ref().filter(|_| !output.files.is_empty()) {
            let generated = Store::default().bundle(&committed.dir, output.files);
            own.changes = Some(vec![diff::compare(committed, &generated, &config)]);
            own.keep_sources(&generated);
        }
        own.add(output.findings);
        report.merge(own);
    }

    let version = trials.iter().find_map(|(_, trial)| trial.version.as_ref().map(Version::to_string));
    let starter = starter::combine(trials.into_iter().map(|(name, trial)| (name, trial.starter)).collect());
    let written = load::source::file(&path, starter.config.clone().into_bytes());
    let config = Config::parse(&written)?;
    write(&path, &starter, &mut report)?;
    if report.changes.iter().flatten().any(|comparison| !comparison.changes.is_empty()) {
        report.actions.push("The changes above are what `generate` would do to the committed bundle.".to_owned());
    }
    report.actions.extend(starter.questions.iter().map(|question| format!("To decide: {question}.")));
    if is_project {
        report.actions.push(makefile::Makefile::read(&dir)?.rules(&config));
    }
    let stopped = format!("`generate` will stop at {}. Mend", count(stops, "thing"));
    report.actions.push(match stops {
        0 => format!("Next: olmkit generate {} {}", dir.display(), version.as_deref().unwrap_or("VERSION")),
        _ if can_accept => format!("{stopped} or accept each; `--accept-losses` writes the entries shown."),
        _ => format!("{stopped} each as its help says."),
    });
    Ok(report.finish())
}

fn lacks_operator(output: &Output) -> bool {
    output.findings.list.iter().any(|finding| *finding.rule == NO_DEPLOYMENT)
}

impl Trial {
    /// Adds the entries that get past each stop, until none is left that may be written.
    fn settle(&mut self, path: &Path, accept_losses: bool) -> Result<(Config, Output)> {
        let mut round = 0;
        loop {
            let (config, output) = self.run(path)?;
            let fixes: Vec<_> = output.next_remedies(accept_losses).iter().map(|remedy| remedy.fix(path)).collect();
            // With nothing to run, accepting the losses would exclude the operator itself.
            if fixes.is_empty() || lacks_operator(&output) || round == ROUNDS {
                return Ok((config, output));
            }
            let mut files = Workspace::new(path);
            files.put(path, Some(self.starter.config.clone().into_bytes()));
            for fix in &fixes {
                if let Some(FixOutcome::Refused(why)) = files.apply(&[fix]).pop() {
                    let help = format!("add this by hand:\n{}", fix.snippet());
                    return Err(Error::new(format!("cannot {}: {why}", fix.title)).at(path).with_help(help));
                }
            }
            let bytes = files.read(path).map_err(Error::io("read", path))?.unwrap_or_default();
            self.starter.config = String::from_utf8_lossy(&bytes).into_owned();
            round += 1;
        }
    }

    /// Generates with no history, as the release is not known yet.
    fn run(&self, path: &Path) -> Result<(Config, Output)> {
        let version = self.version.clone().unwrap_or(Version::new(0, 0, 0));
        let config = Config::parse(&load::source::file(path, self.starter.config.clone().into_bytes()))?
            .for_run(&Flags::default(), &version)?;
        // With only a bundle to adopt, there is nothing to try yet.
        if self.manifests.is_empty() && config.settings.source.is_none() {
            return Ok((config, Output::default()));
        }
        let mut assets = assets::read(&config, &self.starter.files)?;
        assets.current.clone_from(&self.committed);
        let mut lock = assets::lock(&config.dir())?;
        lock.images.extend(self.starter.digests.clone());
        let output = generate::generate(&Request {
            config: &config,
            package: config.settings.package.as_deref().unwrap_or_default(),
            version: &version,
            manifests: &[&self.manifests[..], &assets.kept_crds()].concat(),
            assets: &assets,
            history: &Package::new(config.dir().into(), Vec::new(), Vec::new()),
            lock: &lock,
            created_at: None,
        })?;
        Ok((config, output))
    }
}

/// An existing configuration, for `--accept-losses` to add to.
fn resume(options: &InitOptions, file: &File) -> Result<Trial> {
    if !options.accept_losses || options.from_bundle.is_some() {
        let help = "delete it to start anew; with `--accept-losses` alone, entries are added to it";
        return Err(Error::new(format!("{} exists already", file.path.display())).with_help(help));
    }
    let text = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
    let order = build::Order { dir: options.dir.clone(), config: options.config.clone(), ..build::Order::default() };
    let first = build::Build::open(&order)?.into_iter().next();
    let version = first.map_or(Version::new(0, 0, 0), |build| build.version);
    let config = Config::parse(file)?.for_run(&Flags::default(), &version)?;
    let manifests = match options.from[..] {
        [] => load::source::configured(&config, &version, false)?,
        _ => load::source::named(&options.from, &config)?,
    };
    let starter = Starter { config: text.into_owned(), ..Starter::default() };
    Ok(Trial { starter, manifests, version: Some(version).filter(|it| *it != Version::new(0, 0, 0)), committed: None })
}

/// A new configuration for what `--from` and `--from-bundle` name.
fn start(options: &InitOptions, dir: &Path, path: &Path) -> Result<Trial> {
    let store = Store::default();
    let adopted = options.from_bundle.as_deref().map(|path| bundles::newest(path, &store)).transpose()?.map(|it| it.0);
    if adopted.is_none() && options.from.is_empty() {
        return Err(Error::new("there is nothing to start from").with_help(
            "pass `--from MANIFESTS`, `--from-bundle BUNDLE`, or both; or name the root of an operator-sdk project",
        ));
    }
    let history = folder::package(dir, &discover::releases(dir), &store);
    let chart =
        options.from.first().map(|first| assets::optional(&first.join(load::source::CHART))).transpose()?.flatten();
    let chart = chart.as_ref().and_then(File::root);
    let known = adopted.as_ref().or(history.newest()).map(Bundle::package).filter(|name| !name.is_empty());
    let package = checked_package(options.package.as_deref().or(known).or(chart.map(|it| it.get("name").str())))?;
    // A chart is rendered for a namespace, so the configuration must name the one that it is rendered for here.
    let of_chart = options.from.iter().any(|it| load::source::is_chart(it)).then(|| format!("{package}-system"));
    let published = adopted.as_ref().or(history.newest()).and_then(Bundle::csv).and_then(|it| it.suggested_namespace());
    let namespace = options.namespace.clone().or(published).or(of_chart);

    let (section, version) = source::section(path.parent().unwrap_or(dir), &options.from, &options.values)?;
    let so_far = yaml::to_string(&json!({"package": package, "namespace": namespace, "source": section}));
    let manifests =
        load::source::named(&options.from, &Config::parse(&load::source::file(path, so_far.into_bytes()))?)?;
    let mut starter = starter::start(&Seed {
        package,
        namespace: namespace.as_deref(),
        source: section,
        manifests: &manifests,
        chart,
        adopted: adopted.as_ref(),
        newest: history.newest(),
    })?;
    if let Some(piped) = manifests.iter().find(|file| file.relative == load::source::STDIN) {
        let text = yaml::decode(piped.bytes().unwrap_or_default()).unwrap_or_default();
        starter.files.insert(source::PIPED_FILE.to_owned(), text.into_owned());
        starter.questions.push(format!(
            "{} is only a copy of what was piped in; pass `--from` on each run, or make a chart, a kustomization or a \
             URL the `source`",
            source::PIPED_FILE
        ));
    }
    Ok(Trial { starter, manifests, version, committed: None })
}

fn checked_package(name: Option<&str>) -> Result<&str> {
    let name = name.ok_or_else(|| Error::new("the package has no name").with_help("pass `--package NAME`"))?;
    if !Grammar::Label.accepts(name) {
        return Err(Error::new(format!("`{name}` cannot be a package name"))
            .with_help(format!("pass `--package NAME`; it must be {}", Grammar::Label.rule())));
    }
    Ok(name)
}

/// The configuration comes last, so that it never names a file that a kill kept from being written.
fn write(path: &Path, starter: &Starter, report: &mut Report) -> Result<()> {
    let home = path.parent().unwrap_or(path);
    let mut files: Vec<(PathBuf, String)> =
        starter.files.iter().map(|(name, text)| (home.join(name), text.clone())).collect();
    for (path, text) in &files {
        if assets::optional(path)?.is_some_and(|file| file.bytes() != Some(text.as_bytes())) {
            return Err(Error::new(format!("{} exists already, with other content", path.display()))
                .with_help("move it away, and run `init` again"));
        }
    }
    if !starter.digests.is_empty() {
        let mut lock = assets::lock(home)?;
        lock.images.extend(starter.digests.clone());
        files.push((home.join(lock::FILE_NAME), lock.to_text()));
    }
    files.push((path.to_owned(), starter.config.clone()));
    for (path, text) in files {
        atomic::write_file(&path, text.as_bytes())?;
        report.actions.push(format!("Wrote {}.", path.strip_prefix(".").unwrap_or(&path).display()));
    }
    Ok(())
}
