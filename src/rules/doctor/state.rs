//! OLM's records as `doctor` read them.

use std::path::Path;

use crate::finding::Findings;
use crate::k8s::{Crd, Object};
use crate::olm::Csv;
use crate::rules::preflight::facts::{Known, known, objects};
use crate::rules::preflight::tally::name_of;
use crate::yaml::{Document, Location, Node, Span};

/// The objects of one kind.
pub struct Listed {
    pub plural: &'static str,
    /// If not, it is empty.
    pub is_served: bool,
    pub items: Known<Vec<Document>>,
}

impl Listed {
    /// None if the list failed.
    pub fn iter(&self) -> impl Iterator<Item = Object<'_>> + Clone {
        objects(&self.items)
    }

    pub fn within<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = Object<'a>> + Clone {
        self.iter().filter(move |object| object.namespace() == namespace)
    }

    pub fn find(&self, namespace: &str, name: &str) -> Option<Object<'_>> {
        self.iter().find(|object| object.name() == name && object.namespace() == namespace)
    }

    pub fn is_known(&self) -> bool {
        self.items.is_ok()
    }
}

pub struct State {
    /// In seconds since 1970.
    pub now: i64,
    pub subscriptions: Listed,
    /// Only those that may be stuck have their manifests.
    pub plans: Listed,
    /// Without OLM's copies, and without their icons and descriptions.
    pub csvs: Listed,
    pub groups: Listed,
    /// Of every namespace.
    pub catalog_sources: Listed,
    pub extensions: Listed,
    pub cluster_catalogs: Listed,
    /// Without their schemas.
    pub crds: Listed,
}

impl State {
    /// Puts each list that failed on record.
    pub fn report_unread(&self, findings: &mut Findings) {
        let of_v0 = [&self.subscriptions, &self.plans, &self.csvs, &self.groups, &self.catalog_sources];
        for listed in of_v0.into_iter().chain([&self.extensions, &self.cluster_catalogs, &self.crds]) {
            known(&listed.items, format_args!("the {}", listed.plural), findings);
        }
    }

    pub fn csv(&self, namespace: &str, name: &str) -> Option<Csv<'_>> {
        self.csvs.find(namespace, name)?.as_csv()
    }

    pub fn crd(&self, name: &str) -> Option<Crd<'_>> {
        self.crds.find("", name)?.as_crd()
    }

    /// The Subscription that has installed `csv`, or is installing it.
    pub fn subscription_of(&self, csv: Object<'_>) -> Option<Object<'_>> {
        let names_it = |it: &Object<'_>| {
            it.namespace() == csv.namespace()
                && ["status.installedCSV", "status.currentCSV"].iter().any(|at| it.at(at).str() == csv.name())
        };
        self.subscriptions.iter().find(names_it)
    }

    /// The seconds since a timestamp. One that is absent is long ago.
    pub fn age(&self, time: Node<'_>) -> i64 {
        time.str().parse::<jiff::Timestamp>().map_or(i64::MAX, |time| self.now - time.as_second())
    }
}

pub fn phase<'a>(object: Object<'a>) -> &'a str {
    object.at("status.phase").str()
}

/// The entry of `status.conditions` with this type, if it has this status.
pub fn condition<'a>(object: Object<'a>, kind: &str, status: &str) -> Option<Node<'a>> {
    let mut conditions = object.at("status.conditions").items();
    conditions.find(|it| it.get("type").str() == kind && it.get("status").str() == status)
}

/// Where a finding about an object of the cluster points: `subscription/NAMESPACE/NAME`.
pub fn place(object: Object<'_>) -> Location {
    let path = format!("{}/{}", object.kind().to_lowercase(), name_of(object));
    Location::new(&Path::new(&path).into(), Span::UNKNOWN)
}
