//! The requests that move a CRD's objects to its storage version.

use std::collections::BTreeSet;

use http::StatusCode;
use serde_json::{Value, json};

use super::client::{Answer, Client, RequestFailure};
use super::path::{Resource, escape};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::crd::CrdVersion;
use crate::k8s::{Crd, Object};
use crate::rules::preflight::migration::{self, Losses};
use crate::yaml::Document;

/// How often a write that lost a race is tried.
const CONFLICTS: usize = 10;

/// An object's namespace and name.
pub type Name = (String, String);

/// A CRD as it was when the migration was planned.
pub struct Storage<'a> {
    client: &'a Client,
    pub crd: Crd<'a>,
    pub version: CrdVersion<'a>,
    /// Where objects are rewritten. The server stores them in the storage version, whichever this is.
    served: CrdVersion<'a>,
}

pub fn read_crd(client: &Client, name: &str) -> Result<Document> {
    let found = client
        .find(&Resource::crds().object("", name))
        .map_err(|failure| Error::new(format!("cannot get the CRD `{name}`: {failure}")))?;
    found.map(|crd| Document::from_json(&crd, name)).ok_or_else(|| {
        Error::new(format!("the cluster at {} has no CRD `{name}`", client.server()))
            .with_help("name it as PLURAL.GROUP, as `kubectl get crds` does")
    })
}

impl<'a> Storage<'a> {
    pub fn new(client: &'a Client, definition: &'a Document) -> Result<Self> {
        let object = Object::of(definition.root());
        let unfit = |why: &str| Error::new(format!("cannot migrate {object}: {why}"));
        let crd = object.as_crd().ok_or_else(|| unfit("the server's answer is not a CRD"))?;
        let mut conditions = crd.at("status.conditions").items();
        if !conditions.any(|item| item.get("type").str() == "Established" && item.get("status").str() == "True") {
            return Err(unfit("it is not established").with_help("its `status.conditions` say why"));
        }
        if crd.at("metadata.deletionTimestamp").is_set() {
            return Err(unfit("it is being deleted"));
        }
        let version = crd.storage_version().ok_or_else(|| unfit("it has no storage version"))?;
        let served = std::iter::once(version).chain(crd.versions()).find(|version| version.served);
        let served = served.ok_or_else(|| unfit("it serves no version").with_help("serve its storage version"))?;
        Ok(Self { client, crd, version, served })
    }

    /// The entries of `status.storedVersions` other than the storage version.
    pub fn old_versions(&self) -> Vec<&'a str> {
        self.crd.at("status.storedVersions").strings().filter(|name| *name != self.version.name.str()).collect()
    }

    /// The versions that between them show every stored field that can be read, oldest first.
    pub fn readable_versions(&self) -> Vec<&'a str> {
        let served = self.served.name.str();
        let is_served = |name: &&str| self.crd.find_version(name).is_some_and(|version| version.served);
        self.old_versions().into_iter().filter(is_served).filter(|name| *name != served).chain([served]).collect()
    }

    /// Folds the objects of every namespace, as [`Client::fold`] does.
    pub fn fold<T>(&self, version: &str, start: impl Fn() -> T, add: impl FnMut(&mut T, Value)) -> Result<T> {
        self.client.fold(&Resource::defined_by(self.crd, version).collection(""), start, add).map_err(|failure| {
            Error::new(format!("cannot list `{}` at `{version}` in all namespaces: {failure}", self.crd.name()))
                .with_help("nothing was changed; a migration has to see every object")
        })
    }

    /// Counts the objects, and reports the fields that a rewrite would drop with the severity `loss`.
    pub fn survey(&self, loss: Severity, findings: &mut Findings) -> Result<usize> {
        let target = self.version.name.str();
        let mut total = 0;
        for version in self.readable_versions() {
            let (seen, losses) = self.fold(version, <(usize, Losses)>::default, |(seen, losses), object| {
                *seen += 1;
                if version != target {
                    self.add_losses(version, &object, losses);
                }
            })?;
            total = seen;
            losses.report(self.crd, version, target, loss, findings);
        }
        let old = self.old_versions().into_iter().filter_map(|name| self.crd.find_version(name));
        for unserved in old.filter(|version| !version.served && total > 0) {
            migration::check_unserved(self.crd, unserved, self.version, loss, findings);
        }
        Ok(total)
    }

    fn add_losses(&self, version: &str, object: &Value, losses: &mut Losses) {
        let document = Document::from_json(object, "");
        let before = Object::of(document.root());
        if !self.crd.has_conversion_webhook() {
            return losses.add_pruned(self.version, before);
        }
        // A dry run encodes the object in the storage version and decodes it again, and stores nothing.
        let path = Resource::defined_by(self.crd, version).object(before.namespace(), before.name());
        let unchanged = json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"]}});
        match self.client.patch(&format!("{path}?dryRun=All"), &unchanged) {
            Ok(after) => losses.add_round_trip(before, Document::from_json(&after, "").root()),
            // Somebody else has rewritten or deleted it.
            Err(failure) if failure.is(StatusCode::CONFLICT) || failure.is(StatusCode::NOT_FOUND) => {}
            Err(failure) => losses.add_untried(before, failure.to_string()),
        }
    }

    /// Has the server store one object again. An empty patch applies to the newest content, so it undoes no write.
    pub fn rewrite(&self, (namespace, name): &Name) -> Answer<()> {
        let resource = Resource::defined_by(self.crd, self.served.name.str());
        let mut tries = 0;
        loop {
            tries += 1;
            let Err(failure) = self.client.patch(&resource.object(namespace, name), &json!({})) else { return Ok(()) };
            // A 404 is also the answer for an object that has outlived its namespace, and is still stored.
            let is_missing = failure.is(StatusCode::NOT_FOUND);
            if is_missing && self.is_gone(&resource, namespace, name)? {
                return Ok(());
            }
            if tries == CONFLICTS || !(is_missing || failure.is(StatusCode::CONFLICT)) {
                return Err(failure);
            }
        }
    }

    fn is_gone(&self, resource: &Resource, namespace: &str, name: &str) -> Answer<bool> {
        let selector = escape(&format!("metadata.name={name}"));
        let path = format!("{}?fieldSelector={selector}", resource.collection(namespace));
        Ok(self.client.list(&path, drop)?.is_empty())
    }

    /// Leaves only the storage version in `status.storedVersions`. `false` if the CRD is no longer the same.
    pub fn prune(&self) -> Answer<bool> {
        let path = Resource::crds().object("", self.crd.name());
        let wanted = json!([self.version.name.str()]);
        for _ in 0..CONFLICTS {
            let Some(now) = self.client.find(&path)?.filter(|now| self.is_same(now)) else { return Ok(false) };
            if now["status"]["storedVersions"] == wanted {
                return Ok(true);
            }
            let patch = json!({
                "metadata": {"resourceVersion": now["metadata"]["resourceVersion"]},
                "status": {"storedVersions": wanted},
            });
            match self.client.patch(&format!("{path}/status"), &patch) {
                Err(failure) if !failure.is(StatusCode::CONFLICT) => return Err(failure),
                // The next round reads it back.
                _ => {}
            }
        }
        Err(RequestFailure::Status(StatusCode::CONFLICT, "something else keeps writing the CRD's status".to_owned()))
    }

    /// Whether the CRD is still the one that was planned for.
    pub fn is_current(&self) -> Answer<bool> {
        Ok(self.client.find(&Resource::crds().object("", self.crd.name()))?.is_some_and(|now| self.is_same(&now)))
    }

    fn is_same(&self, now: &Value) -> bool {
        ["uid", "generation"].iter().all(|key| now["metadata"][key] == self.crd.get("metadata").get(key).to_json())
    }
}

pub type Names = BTreeSet<Name>;

pub fn name_of(object: &Value) -> Name {
    let text = |key: &str| object["metadata"][key].as_str().unwrap_or_default().to_owned();
    (text("namespace"), text("name"))
}
