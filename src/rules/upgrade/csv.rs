//! What a CSV demands of a cluster, across releases.

use foldhash::HashMap;

use super::{UpgradeFindings, UpgradeStep, Upgrades};
use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::olm::csv::INSTALL_MODES;
use crate::olm::platform::Platforms;
use crate::olm::properties::Properties;
use crate::olm::requirements::{self, Need, Requirement};
use crate::olm::{Bundle, Csv, version};
use crate::rules::{Check, Group};
use crate::yaml::{Location, Node};

rules! {
    #![V0, Upgrade]
    INSTALL_MODE_DROPPED: "upgrade-install-mode-dropped", Default, Error,
        "An install mode that a predecessor supports is no longer supported.",
        "The resolver does not look at modes. On a cluster that uses this one, the CRDs are updated and then the \
         CSV fails with `UnsupportedOperatorGroup`.",
        "keep the mode, or start a new channel with no edge from the releases that support it";
    CONVERSION_INSTALL_MODES: "upgrade-conversion-install-modes", Default, Error,
        "The release brings together a conversion webhook and an install mode other than `AllNamespaces`.",
        "Its predecessor installs, and this CSV fails whichever mode the cluster uses, after the CRDs are updated.",
        "support only `AllNamespaces`, in a new channel if earlier releases support more";
    DEPENDENCY_ADDED: "upgrade-dependency-added", Default, Warning,
        "The release requires a package or an API that its predecessor did not.",
        "OLM v0 withholds the upgrade until a catalog provides it. OLM v1 refuses any dependency, so there \
         this is an error.",
        "make sure that the provider is in the same catalogs, or check for it at run time", Both, Depends;
    V1_UNSUPPORTED: "upgrade-v1-unsupported", OlmV1, Error,
        "The release begins to own an APIService.",
        "OLM v1 installs the predecessor and refuses this release.",
        "serve the API through CRDs", V1;
    MIN_KUBE_VERSION_RAISED: "upgrade-min-kube-version-raised", Default, Warning,
        "`minKubeVersion` goes up.",
        "OLM v0 checks it only after it has updated the CRDs. On an older cluster the new CSV then stays `Pending`.",
        "raise it in a new channel, or only past Kubernetes releases that nobody runs the operator on", Depends;
    MAX_OPENSHIFT_VERSION: "upgrade-max-openshift-version", Default, Note,
        "`olm.maxOpenShiftVersion` appears or goes down.",
        "Once this release is installed, OLM blocks the cluster's own upgrade past that OpenShift version.",
        "publish a release with a higher limit before users need it";
    CSV_NAME_REUSED: "upgrade-csv-name-reused", Default, Warning,
        "Two releases have one CSV name.",
        "OLM knows an installed release by that name, so the new content is never applied.",
        "put the new version in the CSV's name", Depends;
    PACKAGE_RENAMED: "upgrade-package-renamed", Default, Warning,
        "The release names another package than its predecessor.",
        "A Subscription never crosses packages, so existing installs do not get it.",
        "restore the name, or deprecate the old package and tell users to reinstall", Both;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub(super) fn check_install_modes(upgrades: &Upgrades<'_>, verdict: &mut UpgradeFindings) {
    let bundles = &upgrades.graph.package.bundles;
    for mode in INSTALL_MODES {
        let supports = |&release: &usize| bundles[release].csv().is_some_and(|csv| csv.supports(mode));
        let supporting = upgrades.edges.set((0..bundles.len()).filter(supports));
        for release in upgrades.asked.difference(&supporting) {
            let from = upgrades.edges.predecessors(release) & &supporting;
            let Some(old) = from.maximum() else { continue };
            let Some((before, after)) = bundles[old].csv().zip(bundles[release].csv()) else { continue };
            let label = upgrades.label(old);
            let message = format!("the install mode `{mode}`, which {label} supports, is no longer supported");
            verdict
                .findings
                .add(&INSTALL_MODE_DROPPED, mode_node(after, mode), message)
                .related(mode_node(before, mode), format!("{label} supports it"))
                .note("it fails where the OperatorGroup's target namespaces need that mode");
            verdict.block(upgrades, from, release);
        }
    }
}

/// The conversion webhook of a CSV that cannot have one.
fn misplaced_conversion(bundle: &Bundle) -> Option<Node<'_>> {
    let csv = bundle.csv().filter(|csv| csv.supported_modes().any(|mode| mode != "AllNamespaces"))?;
    csv.webhooks().items().map(|hook| hook.get("type")).find(|kind| kind.str() == "ConversionWebhook")
}

pub(super) fn check_conversion_modes(upgrades: &Upgrades<'_>, verdict: &mut UpgradeFindings) {
    let bundles = &upgrades.graph.package.bundles;
    let sound = upgrades.edges.set((0..bundles.len()).filter(|&it| misplaced_conversion(&bundles[it]).is_none()));
    for release in upgrades.asked.difference(&sound) {
        let from = upgrades.edges.predecessors(release) & &sound;
        if let Some((old, webhook)) = from.maximum().zip(misplaced_conversion(&bundles[release])) {
            let label = upgrades.label(old);
            let message =
                format!("unlike {label}, this has a conversion webhook and a mode other than `AllNamespaces`");
            verdict
                .findings
                .add(&CONVERSION_INSTALL_MODES, webhook, message)
                .related(&upgrades.graph.declared[old].at, format!("{label} installs"));
            verdict.block(upgrades, from, release);
        }
    }
}

fn mode_node<'a>(csv: Csv<'a>, mode: &str) -> Node<'a> {
    let modes = csv.spec().get("installModes");
    modes.items().find(|item| item.get("type").str() == mode).map_or(modes, |item| item.get("supported"))
}

pub(super) fn check_names(upgrades: &Upgrades<'_>, findings: &mut Findings) {
    let mut first_use: HashMap<&str, usize> = HashMap::default();
    for (release, entry) in upgrades.graph.declared.iter().enumerate() {
        let first = *first_use.entry(&entry.name).or_insert(release);
        if first != release && upgrades.asked.contains(release) {
            let label = upgrades.label(first);
            findings
                .add(&CSV_NAME_REUSED, &entry.at, format!("the CSV name `{}` is already that of {label}", entry.name))
                .related(&upgrades.graph.declared[first].at, "first used here");
        }
    }
}

pub(super) fn check_step(step: UpgradeStep<'_>, findings: &mut Findings) {
    let Some((old, new)) = step.old.csv().zip(step.new.csv()) else { return };
    if let Some((before, after)) = step.old.annotation(key::PACKAGE).zip(step.new.annotation(key::PACKAGE))
        && !(before.is_empty() || after.is_empty() || before == after)
    {
        let message = format!("the package `{}` becomes `{}`", before.text(), after.text());
        step.before(findings.add(&PACKAGE_RENAMED, after, message), before, "is in this package");
    }
    let (before, after) = (old.spec().get("minKubeVersion"), new.spec().get("minKubeVersion"));
    let number = |node: Node<'_>| version::tolerant(node.text().split('-').next()?);
    if number(after) > number(before) {
        let from = if before.is_empty() { "none".into() } else { before.text() };
        let message = format!("`minKubeVersion` rises from {from} to {}", after.text());
        step.before(findings.add(&MIN_KUBE_VERSION_RAISED, after, message), before, "installs on older clusters");
    }
    let [before, after] = [old, new].map(|csv| csv.spec().at("apiservicedefinitions.owned"));
    if before.is_empty() && !after.is_empty() {
        let draft =
            findings.add(&V1_UNSUPPORTED, after, "the release begins to own an APIService, which OLM v1 refuses");
        step.before(draft, *old, "owns none");
    }
    if let Some((limit, place)) = openshift_limit(step.new)
        && openshift_limit(step.old).is_none_or(|(before, _)| limit < before)
    {
        let message = format!("this release holds its cluster at OpenShift {}.{}", limit.major, limit.minor);
        step.before(findings.add(&MAX_OPENSHIFT_VERSION, place, message), *old, "lets it go further");
    }
    let known: Vec<String> = requirements::of(step.old).iter().map(name_of).collect();
    for requirement in requirements::of(step.new) {
        let (name, place) = (name_of(&requirement), requirement.location);
        if !known.contains(&name) {
            let draft = findings.add(&DEPENDENCY_ADDED, place, format!("the release newly requires {name}"));
            // OLM v1 ignores a dependency on a label, and refuses any other.
            let refusing = if requirement.written.0 == "olm.label" { Platforms::NONE } else { Platforms::V1 };
            step.before(draft, *old, "does not").blocks(refusing);
        }
    }
}

fn openshift_limit(bundle: &Bundle) -> Option<(semver::Version, Location)> {
    let properties = Properties::of(bundle);
    let (value, place) = properties.find("olm.maxOpenShiftVersion")?;
    Some((version::tolerant(&value.text())?, place))
}

/// It leaves out a package's range, so that a new range is no new dependency.
fn name_of(requirement: &Requirement) -> String {
    match &requirement.need {
        Need::Api { group, version, kind } => format!("`{group}/{version}` {kind}"),
        Need::Package { name, .. } => format!("the package `{name}`"),
        Need::Constraint => format!("the constraint `{}`", requirement.written.1),
    }
}
