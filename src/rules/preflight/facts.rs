//! What was read from a cluster, for the rules to judge.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use semver::Version;

use super::existing::Scan;
use super::records::Records;
use super::tally::qualified;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Rendered};
use crate::yaml::Document;

/// A fact, or why it could not be had.
pub type Known<T> = Result<T, String>;

pub struct ClusterFacts {
    /// The install namespace.
    pub namespace: String,
    /// What the chosen OLM would make of the bundle there.
    pub rendered: Rendered,
    /// Without a vendor's suffix, as OLM compares it.
    pub version: Known<Version>,
    pub apis: Apis,
    /// `None` for an object that is not there.
    pub objects: BTreeMap<Address, Known<Option<Document>>>,
    /// The existing resources of the bundle's CRDs.
    pub scans: Vec<Scan>,
    pub records: Rc<Records>,
    /// The failed InstallPlans of the install namespace, without their steps.
    pub failed_plans: Known<Vec<Document>>,
    /// The objects that may hold a node port, a cluster IP or `globalDefault`, if the bundle asks for one.
    pub holders: Known<Vec<Document>>,
    /// The CRDs of the package's ClusterExtension.
    pub extension_crds: Known<Vec<Document>>,
    /// What the cluster's catalogs offer. They are read only when a requirement is unmet.
    pub catalogs: Option<Known<super::requirements::Offers>>,
}

impl ClusterFacts {
    /// The object, if the cluster has it. The outer `None` means that this is unknown, which is put on record.
    pub fn lookup(&self, address: &Address, findings: &mut Findings) -> Option<Option<Object<'_>>> {
        let found = known(self.objects.get(address)?, address, findings)?;
        Some(found.as_ref().map(|document| Object::of(document.root())))
    }

    /// The object that `created` would be written over.
    pub fn counterpart(&self, created: &Created, findings: &mut Findings) -> Option<Object<'_>> {
        self.lookup(&Address::of(created, &self.namespace), findings).flatten()
    }

    pub fn olm(&self) -> Olm {
        self.rendered.olm()
    }
}

/// The objects of a list; none if it could not be read.
pub fn objects(list: &Known<Vec<Document>>) -> impl Iterator<Item = Object<'_>> + Clone {
    list.iter().flatten().map(|document| Object::of(document.root()))
}

/// The fact, or a record that `what` was not checked.
pub fn known<'a, T>(fact: &'a Known<T>, what: impl fmt::Display, findings: &mut Findings) -> Option<&'a T> {
    fact.as_ref().inspect_err(|&why| findings.not_checked(what.to_string(), why)).ok()
}

/// One object on the cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub kind: String,
    /// Empty for a kind that has none.
    pub namespace: String,
    pub name: String,
}

impl Address {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let namespace = if crate::k8s::kinds::is_namespaced(kind) { namespace } else { "" };
        Self { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(created: &Created, install_namespace: &str) -> Self {
        Self::new(created.kind(), created.elsewhere.as_deref().unwrap_or(install_namespace), created.name())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind, qualified(&self.namespace, &self.name))
    }
}

/// A kind at one version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ApiKind {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl ApiKind {
    pub fn new(group: &str, version: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), version: version.to_owned(), kind: kind.to_owned() }
    }
}

impl fmt::Display for ApiKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of `{}`", self.kind, qualified(&self.group, &self.version))
    }
}

/// One resource in discovery.
#[derive(Debug)]
pub struct Served {
    pub kind: String,
    pub plural: String,
    /// The singular and the short names.
    pub aliases: Vec<String>,
}

/// The result of discovery.
#[derive(Debug, Default)]
pub struct Apis {
    groups: BTreeMap<String, BTreeMap<String, Known<Vec<Served>>>>,
    /// Why the list of groups is missing, by whether it is the core group's.
    unlisted: BTreeMap<bool, String>,
}

impl Apis {
    pub fn insert(&mut self, group: &str, version: &str, resources: Known<Vec<Served>>) {
        self.groups.entry(group.to_owned()).or_default().insert(version.to_owned(), resources);
    }

    pub fn set_unlisted(&mut self, is_core: bool, why: String) {
        self.unlisted.insert(is_core, why);
    }

    fn versions(&self, group: &str) -> Known<impl Iterator<Item = (&String, &Known<Vec<Served>>)>> {
        match self.unlisted.get(&group.is_empty()) {
            Some(why) => Err(why.clone()),
            None => Ok(self.groups.get(group).into_iter().flatten()),
        }
    }

    pub fn serves(&self, api: &ApiKind) -> Known<bool> {
        let Some((_, resources)) = self.versions(&api.group)?.find(|(version, _)| **version == api.version) else {
            return Ok(false);
        };
        Ok(resources.as_ref()?.iter().any(|resource| resource.kind == api.kind))
    }

    /// The resources of a group, at all of its versions.
    pub fn resources(&self, group: &str) -> Known<Vec<&Served>> {
        let lists: Result<Vec<_>, _> = self.versions(group)?.map(|(_, resources)| resources.as_ref()).collect();
        Ok(lists?.into_iter().flatten().collect())
    }

    /// Each API version that could not be read, with the cause.
    pub fn unavailable(&self) -> impl Iterator<Item = (String, &String)> {
        self.groups.iter().flat_map(|(group, versions)| {
            let failed = versions.iter().filter_map(|(version, list)| Some((version, list.as_ref().err()?)));
            failed.map(|(version, why)| (qualified(group, version), why))
        })
    }
}
