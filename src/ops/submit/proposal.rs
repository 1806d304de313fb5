//! The hub's package as it would be with the release in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::edges;
use crate::config::Config;
use crate::diff;
use crate::error::{Error, Result};
use crate::finding::rule::{Severity, Suite};
use crate::finding::scope::Stage;
use crate::finding::{Finding, Findings};
use crate::generate::marks;
use crate::k8s::names::Grammar;
use crate::load::{Store, folder};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, File, Package};
use crate::ops::diff::known;
use crate::ops::subscription::ChosenRelease;
use crate::ops::validate;
use crate::publish::image::bundle_files;
use crate::publish::submit::checkout::Checkout;
use crate::publish::submit::hub::Hub;
use crate::publish::submit::layout;
use crate::publish::submit::pull_request::{Confirmed, TemplateValues};
use crate::report::{Format, Report};
use crate::rules::catalog::submission::{self, VERSION_PUBLISHED};
use crate::rules::hub::{ci, release_config, uses_fbc};
use crate::rules::{self, Options, Purpose, policy};
use crate::yaml::Location;

const CI_FILE: &str = "ci.yaml";

pub struct Proposal<'a> {
    source: &'a ChosenRelease,
    hub: Hub,
    version: String,
    package: Package,
    /// The new release's index in `package`.
    release: usize,
    /// What the hub has under this version already.
    published: Option<Bundle>,
    adds_ci: bool,
    /// How the hub's copy of the CSV differs from the release's, if it does.
    pub fitting: Option<String>,
    /// By path from the repository's root.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl<'a> Proposal<'a> {
    pub fn new(source: &'a ChosenRelease, checkout: &Checkout, hub: Hub) -> Result<Self> {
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
        package.default_mode = (!uses_fbc(&package)).then(|| hub.default_mode());

        let dir = package.dir.join(&version);
        let mut files: BTreeMap<_, _> = bundle_files(own)?.into_iter().map(|(path, it)| (path, it.to_vec())).collect();
        let fitting = edges::fit(own, &package, hub, &source.config).map(|fitted| {
            files.insert(fitted.path, fitted.text.into_bytes());
            fitted.explanation
        });
        let mut release = package.insert(store.bundle(&dir, files.clone()));
        if uses_fbc(&package) {
            let written = own.file(release_config::FILE).and_then(File::bytes).map(<[u8]>::to_vec);
            let derived = || Some(layout::release_config(&Graph::new(&package), release)?.into_bytes());
            files.extend(written.or_else(derived).map(|bytes| (release_config::FILE.to_owned(), bytes)));
            release = package.insert(store.bundle(&dir, files.clone()));
        }
        let adds_ci = ci.is_some();
        let files = files.into_iter().map(|(path, bytes)| (format!("{folder}/{version}/{path}"), bytes));
        let files = files.chain(ci.map(|bytes| (format!("{folder}/{CI_FILE}"), bytes))).collect();
        Ok(Self { source, hub, version, package, release, published, adds_ci, fitting, files })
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

    pub fn check(&self, checks_images: bool) -> Result<Report> {
        let (config, shown) = (&self.source.config, &self.source.bundle.dir);
        let suites = std::iter::once(self.hub.suite()).chain(checks_images.then_some(Suite::Images)).collect();
        let options = Options { suites, are_new: true, purpose: Purpose::Submit, ..Options::default() };
        let mut findings = Findings::default();
        let mut report = Report { bundles: 1, ..Report::default() };
        if let Some(published) = &self.published {
            self.check_published(published, &mut findings);
        } else {
            marks::refuse(config, &mut findings);
            self.check_layout(&mut findings);
            let asked: Vec<bool> = (0..self.package.bundles.len()).map(|release| release == self.release).collect();
            report = validate::check(&self.package, &asked, config, &options, &|| ())?;
            // The entries are written for the package's own folder, whose history is not the hub's.
            report.findings.retain(|finding| *finding.rule != policy::ALLOW_UNUSED);
        }
        report.add(findings);
        report.findings.iter_mut().for_each(|finding| self.point_at_source(finding));
        if !self.is_published() {
            known::fold(&mut report, &self.package, self.release, shown, config, &options)?;
        }
        self.package.bundles.iter().for_each(|bundle| report.keep_sources(bundle));
        let shared = self.package.files.iter();
        report.sources.extend(shared.filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
        Ok(report.finish())
    }

    fn check_published(&self, published: &Bundle, findings: &mut Findings) {
        let comparison = diff::compare(published, self.bundle(), &Config::default());
        let is_unfitted = || diff::compare(published, &self.source.bundle, &Config::default()).changes.is_empty();
        if let Some(change) = comparison.changes.first().filter(|_| self.fitting.is_none() || !is_unfitted()) {
            let message = format!("the hub has published {} with other content", self.version);
            findings.add(&VERSION_PUBLISHED, &change.location, message).note(&change.message).bundle(self.bundle());
        }
    }

    fn check_layout(&self, findings: &mut Findings) {
        let bundle = self.bundle();
        if self.hub == Hub::OpenShift {
            submission::check_csv_file(bundle, &["yaml", "yml"], findings);
            submission::check_openshift_range(bundle, findings);
        } else if let Some(file) = self.package.ci_file().filter(|_| self.adds_ci) {
            ci::check_for_operatorhub(file, findings);
        }
        match bundle.file(release_config::FILE).and_then(File::root) {
            Some(config) => {
                submission::check_release_config(config, bundle.name(), &Graph::new(&self.package), findings)
            }
            None if uses_fbc(&self.package) => findings.not_checked(
                "the release's place in the catalogs",
                "`ci.yaml` maps no template to a catalog that it targets, so add it in a second pull request",
            ),
            None => {}
        }
        findings.not_checked("the hub's own install test", "it runs the operator on a cluster");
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
            if let Some(path) = moved(location.path()).filter(|_| self.has_own_line(location)) {
                *location = Location { path: path.into(), span: location.span };
            }
        }
        finding.bundle = Some(Arc::clone(own));
    }

    /// Whether the release's own file has the line where the hub's copy has it, which fitting the edges may change.
    fn has_own_line(&self, location: &Location) -> bool {
        let Some(file) = self.bundle().files.iter().find(|file| file.path == location.path) else { return true };
        let line = |file: &File| {
            let mut lines = file.bytes()?.split(|&byte| byte == b'\n');
            lines.nth(location.line()? as usize - 1).map(|line| line.trim_ascii_end().to_vec())
        };
        line(file) == self.source.bundle.file(&file.relative).and_then(line)
    }

    pub fn facts(&self, report: &Report) -> TemplateValues<'_> {
        let graph = Graph::new(&self.package);
        let previous = graph.predecessor(self.release).map(|release| graph.bundle(release));
        let changes = previous.map(|previous| self.summary(previous)).unwrap_or_default();
        let mut raised = report.findings.iter().chain(report.allowed.iter().map(|(finding, _)| finding));
        let is_of_graph = |it: &Finding| rules::graph::GROUPS.iter().any(|group| group.rules.contains(&it.rule));
        let is_blocking = |finding: &Finding| {
            finding.rule.severity == Severity::Error
                && (finding.rule.scope.stage == Some(Stage::Upgrade) || is_of_graph(finding))
        };
        let is_file_based = uses_fbc(&self.package);
        let has_mode = is_file_based || self.package.ci().is_some_and(|ci| !ci.get("updateGraph").is_empty());
        TemplateValues {
            package: self.bundle().package(),
            version: &self.version,
            hub: self.hub,
            is_first: self.package.bundles.len() == 1,
            is_file_based,
            previous: previous.and_then(Bundle::version).map(ToString::to_string),
            changes,
            checked: Confirmed::new(self.bundle().csv(), !raised.any(is_blocking), has_mode),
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
fn added_ci(source: &ChosenRelease, at_hub: &Package) -> Result<Option<Vec<u8>>> {
    if at_hub.ci_file().is_some() {
        return Ok(None);
    }
    if let Some(file) = folder::package(&source.package_dir, &[], &Store::default()).ci_file() {
        let unreadable = || Error::new(format!("cannot read {}", file.path.display()));
        return file.bytes().map(|bytes| Some(bytes.to_vec())).ok_or_else(unreadable);
    }
    // A generated release names the one before it, unless the configuration says otherwise.
    let has_edges = source.bundle.csv().is_some_and(|csv| !csv.spec().get("replaces").is_empty());
    let writes_edges = has_edges || source.config.node().is_map();
    Ok(at_hub.bundles.is_empty().then(|| layout::ci(&source.config, writes_edges).into_bytes()))
}
