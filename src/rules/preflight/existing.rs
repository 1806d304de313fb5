//! Existing custom resources against the new schemas.

use super::facts::ClusterFacts;
use super::tally::{Tally, name_of, schema_at};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::schema::{self, JudgedBy};
use crate::k8s::{Crd, Object};
use crate::olm::Bundle;
use crate::olm::platform::Olm;
use crate::rules::upgrade::schema::FIELD_REMOVED;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    EXISTING_CR_INVALID: "upgrade-existing-cr-invalid", Preflight, Error,
        "An object on the cluster does not fit the new schema of its CRD.",
        "Before it updates a CRD, OLM checks every object at each version that is served before and after. It \
         fills in no new defaults and runs no CEL rules. One misfit fails the InstallPlan for good, unless the new \
         CRD declares a conversion webhook, which makes this a warning.",
        "correct the objects before upgrading, or loosen the schema";
    CR_LIST_FAILED: "upgrade-cr-list-failed", Preflight, Error,
        "The server fails to list the objects of a CRD that the bundle updates.",
        "OLM lists them before it updates the CRD, and fails the InstallPlan if it cannot. The usual causes are a \
         conversion webhook that is down and an object stored in a version that the CRD has lost.",
        "restore the conversion webhook, or the missing version";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// One version of a CRD whose objects have to be read.
pub struct Probe<'a> {
    pub crd: Crd<'a>,
    pub version: &'a str,
    old_schema: Node<'a>,
    /// The schema that OLM checks them against, if it does.
    checked_by: Option<Node<'a>>,
    /// The new schemas that will prune them.
    pruned_by: Vec<Node<'a>>,
}

/// What the objects at one version showed.
#[derive(Default)]
pub struct Seen {
    invalid: Tally,
    lost: Tally,
    /// Pruned too, but from `status` or equal to the old default, so that nobody's input goes.
    shed: Tally,
}

pub enum Listing {
    Complete(Seen),
    /// The server itself cannot list them.
    Broken(String),
    Unknown(String),
}

pub struct Scan {
    pub crd: String,
    pub version: String,
    pub listing: Listing,
}

/// Whether the CRD or the CSV declares a conversion webhook for it.
pub fn is_converted(bundle: &Bundle, crd: Crd<'_>) -> bool {
    crd.has_conversion_webhook() || bundle.csv().is_some_and(|csv| csv.conversion_of(crd.name()).is_some())
}

/// What to read when `new` of `bundle` replaces `live`.
pub fn probes<'a>(bundle: &Bundle, live: Crd<'a>, new: Crd<'a>) -> Vec<Probe<'a>> {
    let converts = is_converted(bundle, new);
    let prunes = new.at("spec.preserveUnknownFields").as_bool().map_or(!new.is_v1beta1(), |keeps| !keeps);
    let served = live.versions().filter(|version| version.served);
    let fullest = served.clone().max_by_key(|version| version.storage).map(|version| version.name.str());
    let probes = served.map(|old| {
        let version = old.name.str();
        let is_stored = live.at("status.storedVersions").strings().any(|stored| stored == version);
        let same = new.find_version(version).filter(|same| same.served || is_stored);
        // With nothing to convert them, the next write squeezes them into the new storage version.
        let storage = new.storage_version().filter(|_| !converts && fullest == Some(version));
        let mut pruned_by: Vec<_> = same.iter().chain(&storage).map(|version| version.schema).collect();
        pruned_by.retain(|schema| prunes && schema.is_map());
        pruned_by.dedup();
        let checked_by = same.filter(|same| same.served).map(|same| same.schema);
        Probe { crd: live, version, old_schema: old.schema, checked_by, pruned_by }
    });
    probes.filter(|probe| probe.checked_by.is_some() || !probe.pruned_by.is_empty()).collect()
}

impl Probe<'_> {
    /// Whether OLM makes the same list.
    pub fn is_olms_too(&self) -> bool {
        self.checked_by.is_some()
    }

    pub fn judge(&self, object: Object<'_>, seen: &mut Seen) {
        for violation in self.checked_by.iter().flat_map(|&new| schema::validate(new, object.node(), JudgedBy::AsIs)) {
            seen.invalid.add(&violation.path, &violation.message, &name_of(object));
        }
        for pruned in self.pruned_by.iter().flat_map(|&new| schema::pruned(new, object.node(), true)) {
            let is_status = pruned.path.split('.').next() == Some("status");
            let is_default = schema_at(self.old_schema, &pruned.path).get("default") == pruned.node;
            let tally = if is_status || is_default { &mut seen.shed } else { &mut seen.lost };
            tally.add(&pruned.path, "", &name_of(object));
        }
    }
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    for crd in bundle.crds() {
        let mut pruned = Findings::default();
        for scan in facts.scans.iter().filter(|scan| scan.crd == crd.name()) {
            let version = &scan.version;
            match &scan.listing {
                Listing::Complete(seen) => {
                    report_invalid(crd, version, seen, facts.olm(), findings);
                    report_pruned(crd, version, seen, &mut pruned);
                }
                Listing::Broken(why) => {
                    findings
                        .add(&CR_LIST_FAILED, *crd, format!("the objects of {} cannot be listed at `{version}`", *crd))
                        .note(why);
                }
                Listing::Unknown(why) => findings.not_checked(format!("the objects of {} at `{version}`", *crd), why),
            }
        }
        findings.append(pruned);
    }
}

fn report_invalid(crd: Crd<'_>, version: &str, seen: &Seen, olm: Olm, findings: &mut Findings) {
    for (fault, objects) in seen.invalid.iter() {
        let what = format!("{} {}", fault.field(), fault.detail);
        let message = format!("`{version}` of {} refuses {objects} on the cluster: {}", *crd, what.trim_end());
        let finding = findings.add(&EXISTING_CR_INVALID, place(crd, version, &fault.path), message);
        if olm == Olm::V1 {
            finding
                .severity(Severity::Warning)
                .note("OLM v1 goes on, and the server then refuses changes to that field");
        } else if crd.has_conversion_webhook() {
            finding.severity(Severity::Warning).note("OLM goes on, since the CRD declares a conversion webhook");
        }
    }
}

/// `findings` holds those of the CRD's other versions, where the same objects often lose the same field.
fn report_pruned(crd: Crd<'_>, version: &str, seen: &Seen, findings: &mut Findings) {
    let classes = [
        (&seen.lost, Severity::Error, "OLM reports success, and the values are gone"),
        (&seen.shed, Severity::Note, "it is part of `status` or holds only its default, so no user's input is lost"),
    ];
    for (tally, severity, note) in classes {
        for (fault, objects) in tally.iter() {
            let message = format!("the new {} would prune {} from {objects} on the cluster", *crd, fault.field());
            if findings.list.iter().all(|earlier| earlier.message != message) {
                findings
                    .add(&FIELD_REMOVED, place(crd, version, &fault.path), message)
                    .severity(severity)
                    .note(note)
                    .help("keep the field in the schema, or take it out of the objects before upgrading");
            }
        }
    }
}

fn place<'a>(crd: Crd<'a>, version: &str, path: &str) -> Node<'a> {
    let version = crd.find_version(version).or(crd.storage_version());
    version.map_or(crd.name_node(), |version| schema_at(version.schema, path))
}
