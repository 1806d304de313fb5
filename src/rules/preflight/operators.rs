//! OLM's own records: the OperatorGroup, the installed release and the other operators.

use std::collections::BTreeSet;

use semver::Version;

use super::facts::{Address, Api, Facts, Known, known};
use super::tally::qualified;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::{Bundle, Csv};
use crate::rules::bundle::owned;
use crate::rules::upgrade::csv::INSTALL_MODE_DROPPED;
use crate::rules::upgrade::removal::OWNED_API_DROPPED;
use crate::rules::{Check, Group};
use crate::text::quoted_list;
use crate::yaml::{Document, Node};

rules! {
    OPERATOR_GROUP: "preflight-operator-group", Preflight, Error,
        "The install namespace does not have exactly one OperatorGroup.",
        "With several, OLM installs nothing there. With none the InstallPlan waits; that is a warning until the \
         package is subscribed to, as the group is usually created together with the Subscription.",
        "keep one OperatorGroup in the namespace; `olmkit subscription` writes one";
    OWNED_API_CONFLICT: "upgrade-owned-api-conflict", Preflight, Error,
        "Another operator owns one of the bundle's APIs, in this namespace or in an overlapping OperatorGroup.",
        "OLM allows one owner of an API for any namespace. It withholds the release, or fails its CSV with \
         `InterOperatorGroupOwnerConflict`.",
        "uninstall the other operator, narrow the OperatorGroups, or require the API instead of owning it";
    NOT_UPGRADEABLE: "upgrade-not-upgradeable", Preflight, Error,
        "The installed operator says that it must not be upgraded.",
        "While its OperatorCondition has `Upgradeable` false or out of date, OLM keeps the new CSV pending.",
        "let the operator finish what it is doing, or override the condition in the OperatorCondition's `spec.overrides`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// Where OLM is not installed, the lists are empty and `groups` is `None`.
pub struct Olm {
    pub operators: Known<Vec<Operator>>,
    pub subscriptions: Known<Vec<Document>>,
    pub groups: Option<Known<Vec<Document>>>,
}

/// What matters of a CSV on the cluster.
pub struct Operator {
    pub name: String,
    pub namespace: String,
    pub version: Option<Version>,
    pub owned: BTreeSet<Api>,
    required: BTreeSet<Api>,
    /// From OLM's label `operators.coreos.com/PACKAGE.NAMESPACE`.
    labelled: Vec<String>,
    replaces: String,
}

impl Operator {
    pub fn new(csv: Csv<'_>) -> Self {
        let labels = csv.labels().entries().filter_map(|(key, _)| key.strip_prefix("operators.coreos.com/"));
        Self {
            name: csv.name().to_owned(),
            namespace: csv.namespace().to_owned(),
            version: csv.semver(),
            owned: listed_apis(csv.spec(), "owned").map(|(api, _)| api).collect(),
            required: listed_apis(csv.spec(), "required").map(|(api, _)| api).collect(),
            labelled: labels.filter_map(|label| Some(label.rsplit_once('.')?.0.to_owned())).collect(),
            replaces: csv.spec().get("replaces").str().to_owned(),
        }
    }

    fn title(&self) -> String {
        format!("CSV `{}`", qualified(&self.namespace, &self.name))
    }
}

/// The CRDs and API services that a CSV's spec lists as `owned` or `required`.
pub fn listed_apis<'a>(spec: Node<'a>, role: &str) -> impl Iterator<Item = (Api, Node<'a>)> {
    let lists = ["customresourcedefinitions", "apiservicedefinitions"].map(|key| spec.get(key).get(role));
    lists.into_iter().flat_map(Node::items).map(|entry| {
        let from_name = entry.get("name").str().split_once('.').unwrap_or_default().1;
        let group = entry.get("group").as_str().unwrap_or(from_name);
        (Api::new(group, entry.get("version").str(), entry.get("kind").str()), entry)
    })
}

fn objects(list: &Known<Vec<Document>>) -> impl Iterator<Item = Object<'_>> {
    list.iter().flatten().map(|document| Object::of(document.root()))
}

impl Olm {
    pub fn is_installed(&self) -> bool {
        self.groups.is_some()
    }

    fn subscriptions_to(&self, package: &str) -> impl Iterator<Item = Object<'_>> {
        objects(&self.subscriptions).filter(move |subscription| subscription.at("spec.name").str() == package)
    }

    /// Whether OLM's records tie `operator` to `package`.
    pub fn is_from(&self, operator: &Operator, package: &str) -> bool {
        let names_it = |subscription: Object<'_>| {
            subscription.namespace() == operator.namespace
                && ["status.installedCSV", "status.currentCSV"]
                    .iter()
                    .any(|at| subscription.at(at).str() == operator.name)
        };
        operator.labelled.iter().any(|label| label == package) || self.subscriptions_to(package).any(names_it)
    }

    /// The releases of the bundle's package, in any namespace. One that was applied by hand has only its name.
    fn releases(&self, bundle: &Bundle) -> impl Iterator<Item = &Operator> {
        let stem = |name: &'_ str| name.split('.').next().map(str::to_owned);
        let replaces = bundle.csv().map_or("", |csv| csv.spec().get("replaces").str());
        self.operators.iter().flatten().filter(move |operator| {
            let is_named_alike = operator.labelled.is_empty() && stem(&operator.name) == stem(bundle.name());
            self.is_from(operator, bundle.package()) || operator.name == replaces || is_named_alike
        })
    }

    /// The one namespace that has the bundle's package, if there is just one.
    pub fn home(&self, bundle: &Bundle) -> Option<&str> {
        let installed = self.releases(bundle).map(|operator| operator.namespace.as_str());
        let mut all: BTreeSet<_> = self.subscriptions_to(bundle.package()).map(Object::namespace).collect();
        all.extend(installed);
        all.pop_first().filter(|_| all.is_empty())
    }

    /// The release that runs in `namespace`. During an upgrade, that is the one being replaced.
    pub fn installed(&self, bundle: &Bundle, namespace: &str) -> Option<&Operator> {
        let here: Vec<_> = self.releases(bundle).filter(|operator| operator.namespace == namespace).collect();
        let is_successor = |operator: &&Operator| here.iter().any(|other| other.name == operator.replaces);
        here.iter().copied().min_by_key(is_successor)
    }

    /// Every operator but the releases that the bundle would replace.
    pub fn others(&self, bundle: &Bundle, namespace: &str) -> Vec<&Operator> {
        let own: Vec<_> = self.releases(bundle).filter(|operator| operator.namespace == namespace).collect();
        self.operators
            .iter()
            .flatten()
            .filter(|operator| !own.iter().any(|own| std::ptr::eq(*own, *operator)))
            .collect()
    }

    fn groups_in(&self, namespace: &str) -> Vec<Object<'_>> {
        self.groups.iter().flat_map(objects).filter(|group| group.namespace() == namespace).collect()
    }

    /// The namespaces that an operator in `namespace` covers, its own included; `""` stands for all.
    fn reach<'a>(&'a self, namespace: &'a str) -> BTreeSet<&'a str> {
        self.groups_in(namespace).into_iter().filter_map(targets).flatten().chain([namespace]).collect()
    }
}

/// `[""]` for all namespaces; `None` for a selector that OLM has not resolved.
fn targets(group: Object<'_>) -> Option<Vec<&str>> {
    let selector = group.at("spec.selector");
    let selects = !selector.get("matchLabels").is_empty() || !selector.get("matchExpressions").is_empty();
    match (group.at("spec.targetNamespaces"), group.at("status.namespaces")) {
        (named, _) if !named.is_empty() => Some(named.strings().collect()),
        _ if !selects => Some(vec![""]),
        (_, resolved) => (!resolved.is_empty()).then(|| resolved.strings().collect()),
    }
}

/// Where the installed release says whether it may be upgraded.
pub fn condition(bundle: &Bundle, olm: &Olm, namespace: &str) -> Option<Address> {
    let installed = olm.installed(bundle, namespace).filter(|installed| installed.name != bundle.name())?;
    Some(Address::new("OperatorCondition", namespace, &installed.name))
}

pub fn check(bundle: &Bundle, facts: &Facts, findings: &mut Findings) {
    let Some(csv) = bundle.csv() else { return };
    known(&facts.olm.operators, "the installed release and other owners of its APIs", findings);
    known(&facts.olm.subscriptions, "the Subscriptions", findings);
    if facts.olm.groups.as_ref().is_some_and(|groups| known(groups, "the OperatorGroup", findings).is_some()) {
        check_group(bundle, csv, facts, findings);
    }
    for other in facts.olm.others(bundle, &facts.namespace) {
        check_ownership(csv, other, facts, findings);
        check_dependant(bundle, other, facts, findings);
    }
    let address = condition(bundle, &facts.olm, &facts.namespace);
    let condition = address.and_then(|address| facts.lookup(&address, findings)?);
    if let Some((condition, why)) = condition.and_then(|condition| Some((condition, veto(condition)?))) {
        findings.add(
            &NOT_UPGRADEABLE,
            *csv,
            format!("the installed `{}` holds upgrades back: {why}", condition.name()),
        );
    }
}

fn check_group(bundle: &Bundle, csv: Csv<'_>, facts: &Facts, findings: &mut Findings) {
    let (namespace, modes) = (facts.namespace.as_str(), csv.spec().get("installModes"));
    let group = match facts.olm.groups_in(namespace).as_slice() {
        [group] => *group,
        [] => {
            let is_subscribed =
                facts.olm.subscriptions_to(bundle.package()).any(|found| found.namespace() == namespace);
            findings
                .add(&OPERATOR_GROUP, modes, format!("the namespace `{namespace}` has no OperatorGroup"))
                .severity(if is_subscribed { Severity::Error } else { Severity::Warning });
            return;
        }
        several => {
            let names = quoted_list(several.iter().map(|group| group.name()));
            findings.add(&OPERATOR_GROUP, modes, format!("the namespace `{namespace}` has the OperatorGroups {names}"));
            return;
        }
    };
    let account = group.at("spec.serviceAccountName").str();
    if !account.is_empty() {
        let what = format!("whether the account `{account}` may create the bundle's objects and grant its permissions");
        findings.not_checked(what, format!("{group} installs as that account, whose rights are not evaluated"));
    }
    let Some(targets) = targets(group) else {
        return findings.not_checked("the install mode", format!("OLM has resolved no namespace for {group}"));
    };
    let needed: &[&str] = match targets.as_slice() {
        [""] => &["AllNamespaces"],
        [only] if *only == namespace => &["OwnNamespace"],
        [_] => &["SingleNamespace"],
        many if many.contains(&namespace) => &["MultiNamespace", "OwnNamespace"],
        _ => &["MultiNamespace"],
    };
    for mode in needed.iter().filter(|mode| !csv.supports(mode)) {
        let message =
            format!("{group} in `{namespace}` needs the install mode `{mode}`, which the CSV does not support");
        findings
            .add(&INSTALL_MODE_DROPPED, modes, message)
            .note("OLM updates the CRDs first, and then fails the CSV with `UnsupportedOperatorGroup`")
            .help("support the mode, or install under an OperatorGroup with other targets");
    }
}

fn check_ownership(csv: Csv<'_>, other: &Operator, facts: &Facts, findings: &mut Findings) {
    let mut shared = listed_apis(csv.spec(), "owned").filter(|(api, _)| other.owned.contains(api)).peekable();
    if shared.peek().is_none() {
        return;
    }
    let (ours, theirs) = (facts.olm.reach(&facts.namespace), facts.olm.reach(&other.namespace));
    if ours.contains("") || theirs.contains("") || !ours.is_disjoint(&theirs) {
        for (api, entry) in shared {
            findings.add(&OWNED_API_CONFLICT, entry, format!("{} already owns {api}", other.title()));
        }
    }
}

/// CRDs are shared by the whole cluster, so an operator in any namespace can lose a version that it needs.
fn check_dependant(bundle: &Bundle, other: &Operator, facts: &Facts, findings: &mut Findings) {
    let installed = facts.olm.installed(bundle, &facts.namespace).filter(|_| other.namespace == facts.namespace);
    for api in other.required.union(&other.owned) {
        let crd = bundle.crds().find(|crd| crd.api_group() == api.group && crd.api_kind() == api.kind);
        let version = crd.and_then(|crd| crd.find_version(&api.version));
        let is_provided = version.is_some()
            || bundle.csv().is_some_and(|csv| listed_apis(csv.spec(), "owned").any(|(owned, _)| owned == *api));
        if !is_provided && other.required.contains(api) && installed.is_some_and(|old| old.owned.contains(api)) {
            findings
                .add(&OWNED_API_DROPPED, bundle, format!("{} requires {api}, which this release drops", other.title()))
                .severity(Severity::Error)
                .note("OLM withholds the upgrade, and reports no error");
        } else if let Some(crd) = crd.filter(|_| !version.is_some_and(|version| version.served)) {
            let message = format!("{} needs {api}, which this release does not serve", other.title());
            findings
                .add(&owned::NOT_SERVED, crd.at("spec.versions"), message)
                .note("that CSV fails once the CRD is updated")
                .help("keep serving the version, or upgrade the other operator first");
        }
    }
}

/// Why an OperatorCondition forbids an upgrade.
fn veto(condition: Object<'_>) -> Option<String> {
    let upgradeable = |at: &str| condition.at(at).items().find(|item| item.get("type").str() == "Upgradeable");
    if let Some(forced) = upgradeable("spec.overrides") {
        return (forced.get("status").str() != "True").then(|| "`Upgradeable` is overridden to false".to_owned());
    }
    let reported = upgradeable("status.conditions")?;
    if reported.get("status").str() == "False" {
        return Some(format!("`Upgradeable` is false ({})", reported.get("message").str()));
    }
    let is_outdated = reported.get("observedGeneration") != condition.at("metadata.generation");
    is_outdated.then(|| "`Upgradeable` is out of date".to_owned())
}
