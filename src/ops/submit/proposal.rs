//! The hub's package as it would be with the release in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::config::Config;
use crate::diff;
use crate::error::{Error, Result};
use crate::finding::rule::{Severity, Suite};
use crate::finding::{Finding, Findings};
use crate::k8s::names::Grammar;
use crate::load::{Store, folder};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, File, Package};
use crate::ops::subscription::Release;
use crate::ops::validate;
use crate::publish::image::bundle_files;
use crate::publish::submit::checkout::{Checkout, RELEASE_CONFIG};
use crate::publish::submit::hub::Hub;
use crate::publish::submit::layout;
use crate::publish::submit::pull_request::{Checked, Facts};
use crate::report::{Format, Report};
use crate::rules::catalog::submission::{self, VERSION_PUBLISHED};
use crate::rules::{Options, policy};
use crate::yaml::Location;

const CI_FILE: &str = "ci.yaml";

pub struct Proposal<'a> {
    source: &'a Release,
    version: String,
    package: Package,
    /// The new release's index in `package`.
    release: usize,
    /// What the hub has under this version already.
    published: Option<Bundle>,
    adds_ci: bool,
    /// By path from the repository's root.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl<'a> Proposal<'a> {
    pub fn new(source: &'a Release, checkout: &Checkout) -> Result<Self> {
        let (own, store) = (&source.bundle, Store::default());
        let name = own.package();
        let Some(version) = own.version().filter(|_| Grammar::Subdomain.accepts(name)).map(ToString::to_string) else {
            return Err(Error::new(format!("{} has no usable package name or version", own.dir.display()))
                .with_help("`olmkit validate` says what is wrong with it"));
        };
        let folder = checkout.folder_of(name)?;
        let mut package = checkout.package(&folder, &store)?;
        let published = package.bundles.iter().find(|known| known.version() == own.version()).cloned();
        let ci = added_ci(source, &package)?;
        package.files.extend(ci.clone().map(|bytes| File::new(&package.dir, CI_FILE, store.entry(bytes))));

        let dir = package.dir.join(&version);
        let mut files: BTreeMap<_, _> = bundle_files(own)?.into_iter().map(|(path, it)| (path, it.to_vec())).collect();
        let mut release = package.insert(store.bundle(&dir, files.clone()));
        if layout::is_file_based(&package) {
            let written = own.file(RELEASE_CONFIG).and_then(File::bytes).map(<[u8]>::to_vec);
            let derived = || Some(layout::release_config(&Graph::new(&package), release)?.into_bytes());
            files.extend(written.or_else(derived).map(|bytes| (RELEASE_CONFIG.to_owned(), bytes)));
            release = package.insert(store.bundle(&dir, files.clone()));
        }
        let adds_ci = ci.is_some();
        let files = files.into_iter().map(|(path, bytes)| (format!("{folder}/{version}/{path}"), bytes));
        let files = files.chain(ci.map(|bytes| (format!("{folder}/{CI_FILE}"), bytes))).collect();
        Ok(Self { source, version, package, release, published, adds_ci, files })
    }

    fn bundle(&self) -> &Bundle {
        &self.package.bundles[self.release]
    }

    pub fn is_published(&self) -> bool {
        self.published.is_some()
    }

    pub fn branch_name(&self) -> String {
        format!("{}-{}", self.bundle().package(), self.version)
    }

    pub fn check(&self, hub: Hub) -> Result<Report> {
        let mut findings = Findings::default();
        let mut report = match &self.published {
            Some(published) => {
                self.check_published(published, &mut findings);
                Report { bundles: 1, ..Report::default() }
            }
            None => {
                self.check_layout(hub, &mut findings);
                self.run_suites(hub)?
            }
        };
        report.add(findings);
        report.findings.iter_mut().for_each(|finding| self.point_at_source(finding));
        self.package.bundles.iter().for_each(|bundle| report.keep_sources(bundle));
        let shared = self.package.files.iter();
        report.sources.extend(shared.filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
        Ok(report.finish())
    }

    fn check_published(&self, published: &Bundle, findings: &mut Findings) {
        let comparison = diff::compare(published, self.bundle(), &Config::default());
        if let Some(change) = comparison.changes.first() {
            let message = format!("the hub has published {} with other content", self.version);
            findings.add(&VERSION_PUBLISHED, &change.location, message).note(&change.message).bundle(self.bundle());
        }
    }

    fn check_layout(&self, hub: Hub, findings: &mut Findings) {
        let bundle = self.bundle();
        submission::check_csv_file(bundle, findings);
        if hub == Hub::OpenShift {
            submission::check_openshift_range(bundle, findings);
        }
        if let Some(ci) = self.package.ci().filter(|_| self.adds_ci) {
            submission::check_ci(ci, hub == Hub::OpenShift, findings);
        }
        match bundle.file(RELEASE_CONFIG).and_then(File::root) {
            Some(config) => {
                submission::check_release_config(config, bundle.name(), &Graph::new(&self.package), findings)
            }
            None if layout::is_file_based(&self.package) => findings.not_checked(
                "the release's place in the catalogs",
                "`ci.yaml` maps no template to a catalog that it targets, so add it in a second pull request",
            ),
            None => {}
        }
        findings.not_checked("the hub's own install test", "it runs the operator on a cluster");
    }

    /// The configuration may accept a risk to users, but it has no say over what the hub refuses.
    fn run_suites(&self, hub: Hub) -> Result<Report> {
        let is_refused =
            |it: &Finding| it.hub_only || (it.rule.suite != Suite::Default && it.severity == Severity::Error);
        let mut config = self.source.config.clone();
        config.settings.severity.retain(|id, _| !crate::rules::find(id).is_ok_and(|rule| rule.suite != Suite::Default));
        let asked: Vec<bool> = (0..self.package.bundles.len()).map(|release| release == self.release).collect();
        let options = Options { suites: vec![hub.suite()], ..Options::default() };
        let mut report = validate::check(&self.package, &asked, &config, &options, &|| ())?;
        // The entries are written for the package's own folder, whose history is not the hub's.
        report.findings.retain(|finding| *finding.rule != policy::ALLOW_UNUSED);
        let refused = report.allowed.extract_if(.., |(finding, _)| is_refused(finding));
        report.findings.extend(refused.map(|(mut finding, _)| {
            finding.notes.push("an `allow` entry matches this, but the hub does not read olmkit.yaml".to_owned());
            finding
        }));
        report.findings.iter_mut().filter(|it| it.hub_only).for_each(|finding| finding.severity = Severity::Error);
        Ok(report)
    }

    /// Findings show the user's own files, which are the ones to edit.
    fn point_at_source(&self, finding: &mut Finding) {
        let (proposed, own) = (&self.bundle().dir, &self.source.bundle.dir);
        let moved = |path: &Path| {
            let in_bundle = path.strip_prefix(proposed).ok().map(|rest| own.join(rest).components().collect());
            let is_ci = self.adds_ci && path == self.package.dir.join(CI_FILE);
            in_bundle.or(is_ci.then(|| self.source.package_dir.join(CI_FILE))).filter(|path| path.exists())
        };
        let locations = finding.related.iter_mut().map(|(location, _)| location).chain([&mut finding.location]);
        for location in locations {
            if let Some(path) = moved(location.path()) {
                *location = Location { path: path.into(), span: location.span };
            }
        }
        finding.bundle = Some(Arc::clone(own));
    }

    pub fn facts(&self, hub: Hub, report: &Report) -> Facts<'_> {
        let graph = Graph::new(&self.package);
        let previous = graph.predecessor(self.release).map(|release| graph.bundle(release));
        let changes = previous.map(|previous| self.summary(previous)).unwrap_or_default();
        let mut raised = report.findings.iter().chain(report.allowed.iter().map(|(finding, _)| finding));
        let is_blocking = |finding: &Finding| {
            let is_of_upgrades = ["upgrade-", "graph-"].iter().any(|family| finding.rule.id.starts_with(family));
            is_of_upgrades && finding.rule.severity == Severity::Error
        };
        let is_file_based = layout::is_file_based(&self.package);
        let has_mode = is_file_based || self.package.ci().is_some_and(|ci| !ci.get("updateGraph").is_empty());
        Facts {
            package: self.bundle().package(),
            version: &self.version,
            hub,
            is_first: self.package.bundles.len() == 1,
            is_file_based,
            previous: previous.and_then(Bundle::version).map(ToString::to_string),
            changes,
            checked: Checked::new(self.bundle().csv(), !raised.any(is_blocking), has_mode),
        }
    }

    /// The changes in Markdown, with paths from the repository's root so that none of the user's shows.
    fn summary(&self, previous: &Bundle) -> String {
        let root = self.package.dir.ancestors().nth(2).unwrap_or(Path::new(""));
        let from_root = |path: &Path| Arc::from(path.strip_prefix(root).unwrap_or(path));
        let mut comparison = diff::compare(previous, self.bundle(), &self.source.config);
        (comparison.bundle, comparison.against) = (from_root(&comparison.bundle), Some(from_root(&previous.dir)));
        comparison.changes.iter_mut().for_each(|change| change.location.path = from_root(&change.location.path));
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ = Report { changes: Some(vec![comparison]), ..Report::default() }.write(Format::Markdown, &mut text);
        // The template has a heading of its own.
        String::from_utf8_lossy(&text).split_once('\n').map(|(_, rest)| rest.trim().to_owned()).unwrap_or_default()
    }
}

/// The hub's own `ci.yaml` is never replaced. Where it has none, it gets the package's, or a new one for a new package.
fn added_ci(source: &Release, at_hub: &Package) -> Result<Option<Vec<u8>>> {
    if at_hub.ci_file().is_some() {
        return Ok(None);
    }
    if let Some(file) = folder::package(&source.package_dir, &[], &Store::default()).ci_file() {
        let unreadable = || Error::new(format!("cannot read {}", file.path.display()));
        return file.bytes().map(|bytes| Some(bytes.to_vec())).ok_or_else(unreadable);
    }
    // A generated release names the one before it, unless the configuration says otherwise.
    let has_edges = source.bundle.csv().is_some_and(|csv| !csv.spec().get("replaces").is_empty());
    let writes_edges = has_edges || source.package_dir.join(crate::config::FILE_NAME).exists();
    Ok(at_hub.bundles.is_empty().then(|| layout::ci(&source.config, writes_edges).into_bytes()))
}
