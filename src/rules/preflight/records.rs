//! OLM's own records of what is installed, and which of them belong to a bundle's package.

use std::collections::BTreeSet;

use semver::Version;

use super::facts::{ApiKind, Known, objects};
use super::tally::qualified;
use crate::k8s::Object;
use crate::olm::install::InstallMode;
use crate::olm::{Bundle, Csv};
use crate::yaml::{Document, Node};

/// Those of one OLM. Where that is not installed, the lists are empty, and `groups` and `extensions` are `None`.
pub struct Records {
    pub operators: Known<Vec<InstalledCsv>>,
    pub subscriptions: Known<Vec<Document>>,
    pub groups: Option<Known<Vec<Document>>>,
    pub extensions: Option<Known<Vec<Document>>>,
}

/// What matters of a CSV on the cluster.
pub struct InstalledCsv {
    pub name: String,
    pub namespace: String,
    pub version: Option<Version>,
    pub owned: BTreeSet<ApiKind>,
    pub required: BTreeSet<ApiKind>,
    pub deployments: Vec<String>,
    pub has_succeeded: bool,
    /// From OLM's label `operators.coreos.com/PACKAGE.NAMESPACE`.
    labelled: Vec<String>,
    replaces: String,
}

impl InstalledCsv {
    pub fn new(csv: Csv<'_>) -> Self {
        let labels = csv.labels().entries().filter_map(|(key, _)| key.strip_prefix("operators.coreos.com/"));
        Self {
            name: csv.name().to_owned(),
            namespace: csv.namespace().to_owned(),
            version: csv.semver(),
            owned: listed_apis(csv.spec(), "owned").map(|(api, _)| api).collect(),
            required: listed_apis(csv.spec(), "required").map(|(api, _)| api).collect(),
            deployments: csv.deployments().map(|it| it.name().to_owned()).collect(),
            has_succeeded: csv.at("status.phase").str() == "Succeeded",
            labelled: labels.filter_map(|label| Some(label.rsplit_once('.')?.0.to_owned())).collect(),
            replaces: csv.spec().get("replaces").str().to_owned(),
        }
    }

    pub fn title(&self) -> String {
        format!("CSV `{}`", qualified(&self.namespace, &self.name))
    }
}

/// The CRDs and API services that a CSV's spec lists as `owned` or `required`.
pub fn listed_apis<'a>(spec: Node<'a>, role: &str) -> impl Iterator<Item = (ApiKind, Node<'a>)> {
    let lists = ["customresourcedefinitions", "apiservicedefinitions"].map(|key| spec.get(key).get(role));
    lists.into_iter().flat_map(Node::items).map(|entry| {
        let from_name = entry.get("name").str().split_once('.').unwrap_or_default().1;
        let group = entry.get("group").as_str().unwrap_or(from_name);
        (ApiKind::new(group, entry.get("version").str(), entry.get("kind").str()), entry)
    })
}

impl Records {
    pub fn is_installed(&self) -> bool {
        self.groups.is_some() || self.extensions.is_some()
    }

    /// The ClusterExtensions that ask for `package`.
    pub fn extensions_of(&self, package: &str) -> impl Iterator<Item = Object<'_>> {
        let all = self.extensions.iter().flat_map(objects);
        all.filter(move |extension| extension.at("spec.source.catalog.packageName").str() == package)
    }

    /// The one that installs `package` in `namespace`.
    pub fn extension(&self, package: &str, namespace: &str) -> Option<Object<'_>> {
        self.extensions_of(package).find(|extension| extension.at("spec.namespace").str() == namespace)
    }

    pub fn subscriptions_to(&self, package: &str) -> impl Iterator<Item = Object<'_>> {
        objects(&self.subscriptions).filter(move |subscription| subscription.at("spec.name").str() == package)
    }

    /// Whether OLM's records tie `operator` to `package`.
    pub fn is_from(&self, operator: &InstalledCsv, package: &str) -> bool {
        let names_it = |subscription: Object<'_>| {
            subscription.namespace() == operator.namespace
                && ["status.installedCSV", "status.currentCSV"]
                    .iter()
                    .any(|at| subscription.at(at).str() == operator.name)
        };
        operator.labelled.iter().any(|label| label == package) || self.subscriptions_to(package).any(names_it)
    }

    /// Whether `operator` is a release of the bundle's package. One that was applied by hand has only its name.
    fn is_release(&self, operator: &InstalledCsv, bundle: &Bundle) -> bool {
        let replaces = bundle.csv().map_or("", |csv| csv.spec().get("replaces").str());
        let has_same_stem = operator.name.split('.').next() == bundle.name().split('.').next();
        let is_named_alike = operator.labelled.is_empty() && has_same_stem;
        self.is_from(operator, bundle.package()) || operator.name == replaces || is_named_alike
    }

    /// The releases of the bundle's package, in any namespace.
    fn releases(&self, bundle: &Bundle) -> impl Iterator<Item = &InstalledCsv> {
        self.operators.iter().flatten().filter(move |operator| self.is_release(operator, bundle))
    }

    /// The namespace is compared first, as that is cheap and a cluster may have hundreds of operators.
    pub fn releases_in(&self, bundle: &Bundle, namespace: &str) -> Vec<&InstalledCsv> {
        self.operators.iter().flatten().filter(|it| it.namespace == namespace && self.is_release(it, bundle)).collect()
    }

    /// The one namespace that has the bundle's package, if there is just one.
    pub fn home(&self, bundle: &Bundle) -> Option<&str> {
        let installed = self.releases(bundle).map(|operator| operator.namespace.as_str());
        let mut all: BTreeSet<_> = self.subscriptions_to(bundle.package()).map(Object::namespace).collect();
        all.extend(installed);
        all.extend(self.extensions_of(bundle.package()).map(|extension| extension.at("spec.namespace").str()));
        all.pop_first().filter(|_| all.is_empty())
    }

    /// The release that runs in `namespace`. During an upgrade, that is the one being replaced.
    pub fn installed(&self, bundle: &Bundle, namespace: &str) -> Option<&InstalledCsv> {
        let here = self.releases_in(bundle, namespace);
        let is_successor = |operator: &&InstalledCsv| here.iter().any(|other| other.name == operator.replaces);
        here.iter().copied().min_by_key(is_successor)
    }

    /// Every operator but the releases that the bundle would replace.
    pub fn others(&self, bundle: &Bundle, namespace: &str) -> Vec<&InstalledCsv> {
        let own = self.releases_in(bundle, namespace);
        self.operators
            .iter()
            .flatten()
            .filter(|operator| !own.iter().any(|own| std::ptr::eq(*own, *operator)))
            .collect()
    }

    pub fn groups_in(&self, namespace: &str) -> Vec<Object<'_>> {
        self.groups.iter().flat_map(objects).filter(|group| group.namespace() == namespace).collect()
    }

    /// The namespaces that an operator in `namespace` covers, its own included; `""` stands for all.
    pub fn reach<'a>(&'a self, namespace: &'a str) -> BTreeSet<&'a str> {
        self.groups_in(namespace).into_iter().filter_map(targets).flatten().chain([namespace]).collect()
    }
}

/// `[""]` for all namespaces; `None` for a selector that OLM has not resolved.
pub fn targets(group: Object<'_>) -> Option<Vec<&str>> {
    let selector = group.at("spec.selector");
    let selects = !selector.get("matchLabels").is_empty() || !selector.get("matchExpressions").is_empty();
    match (group.at("spec.targetNamespaces"), group.at("status.namespaces")) {
        (named, _) if !named.is_empty() => Some(named.strings().collect()),
        _ if !selects => Some(vec![""]),
        (_, resolved) => (!resolved.is_empty()).then(|| resolved.strings().collect()),
    }
}

/// The install modes that a CSV in `namespace` needs to watch `targets`, where `[""]` stands for all.
pub fn needed_modes(namespace: &str, targets: &[&str]) -> &'static [InstallMode] {
    match targets {
        [""] => &[InstallMode::AllNamespaces],
        [only] if *only == namespace => &[InstallMode::OwnNamespace],
        [_] => &[InstallMode::SingleNamespace],
        many if many.contains(&namespace) => &[InstallMode::MultiNamespace, InstallMode::OwnNamespace],
        _ => &[InstallMode::MultiNamespace],
    }
}
