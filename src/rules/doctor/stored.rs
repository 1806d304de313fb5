//! Stored versions: those that a stuck release drops, and those that a later one may.

use super::state::{State, place};
use super::{OLD_STORED_VERSION, symptoms};
use crate::finding::Findings;
use crate::k8s::{Crd, Object};
use crate::olm::platform::Olm;
use crate::rules::upgrade::stored::STORED_VERSION_REMOVED;
use crate::text::{list, quoted_list};

use crate::rules::preflight::ownership::EXTENSION_LABEL;

/// A CRD of the cluster whose stored versions a release drops.
pub struct Dropped<'a> {
    pub crd: Crd<'a>,
    pub versions: Vec<&'a str>,
    /// False where the release's CRD could not be read, and these are all the old versions.
    pub is_certain: bool,
}

impl Dropped<'_> {
    /// A migration retires every version but the storage version.
    pub fn can_migrate(&self) -> bool {
        self.crd.storage_version().is_some_and(|storage| !self.versions.contains(&storage.name.str()))
    }

    pub fn describe(&self) -> String {
        let how = if self.can_migrate() { "lists in `status.storedVersions`" } else { "stores its objects in" };
        let drops = if self.is_certain { "drops" } else { "may drop" };
        format!("{} {drops} {}, which the cluster {how}", *self.crd, quoted_list(&self.versions))
    }
}

fn stored<'a>(crd: Crd<'a>) -> impl Iterator<Item = &'a str> {
    crd.at("status.storedVersions").strings()
}

/// The stored versions other than the storage version.
pub fn old_versions<'a>(crd: Crd<'a>) -> Vec<&'a str> {
    stored(crd).filter(|name| crd.storage_version().is_some_and(|storage| storage.name.str() != *name)).collect()
}

/// What `new`, a release's CRDs, drop. OLM stops at the first of them, and this finds them all.
pub fn dropped_by<'a, 'n>(new: impl Iterator<Item = Crd<'n>>, state: &'a State) -> Vec<Dropped<'a>> {
    let dropped = new.filter_map(|new| {
        let crd = state.crd(new.name())?;
        let versions = stored(crd).filter(|name| new.find_version(name).is_none()).collect();
        Some(Dropped { crd, versions, is_certain: true })
    });
    dropped.filter(|it| !it.versions.is_empty()).collect()
}

/// What OLM's message names, as far as the cluster still lists it.
pub fn named_in<'a>(olm: Olm, message: &str, state: &'a State) -> Vec<Dropped<'a>> {
    let (mut crd, mut all) = (None, Vec::new());
    for line in message.lines() {
        // OLM v1 names a CRD once, and then has a line for each of its faults.
        crd = line.split('"').find_map(|name| state.crd(name)).or(crd);
        let Some(crd) = crd.filter(|_| symptoms::rule(olm, line) == Some(&STORED_VERSION_REMOVED)) else { continue };
        let words = line.rsplit(crd.name()).next().unwrap_or_default().split(|c: char| !c.is_alphanumeric());
        let versions: Vec<_> = stored(crd).filter(|name| words.clone().any(|word| word == *name)).collect();
        all.extend((!versions.is_empty()).then_some(Dropped { crd, versions, is_certain: true }));
    }
    all
}

/// Warns of the old stored versions of each installed operator, but for the CRDs that are `reported` already.
pub fn check(state: &State, reported: &[String], findings: &mut Findings) {
    let mut seen: Vec<&str> = reported.iter().map(String::as_str).collect();
    let of_csvs = state.csvs.iter().filter_map(Object::as_csv).map(|csv| {
        let owned = csv.owned_crds().items().filter_map(|entry| state.crd(entry.get("name").str()));
        (*csv, owned.collect::<Vec<_>>())
    });
    let of_extensions = state.extensions.iter().map(|extension| {
        let owned = state.crds.iter().filter(|crd| crd.labels().get(EXTENSION_LABEL).str() == extension.name());
        (extension, owned.filter_map(Object::as_crd).collect())
    });
    for (owner, crds) in of_csvs.chain(of_extensions) {
        let mut lists = Vec::new();
        for crd in crds {
            if !old_versions(crd).is_empty() && !seen.contains(&crd.name()) {
                seen.push(crd.name());
                lists.push(format!("`{}` ({})", crd.name(), old_versions(crd).join(", ")));
            }
        }
        if !lists.is_empty() {
            let message =
                format!("a release after {owner} will be stuck if it drops a stored version of {}", list(lists));
            findings.add(&OLD_STORED_VERSION, place(owner), message);
        }
    }
}
