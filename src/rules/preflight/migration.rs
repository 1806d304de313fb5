//! What stops a migration of stored versions.

use serde_json::{Map, Value as Json, json};

use super::tally::{Offenders, Tally, name_of};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::crd::CrdVersion;
use crate::k8s::schema::{self, Path};
use crate::k8s::{Crd, Object};
use crate::rules::{Check, Group};
use crate::text::quoted_list;
use crate::yaml::{Document, Node, Value};

rules! {
    FIELDS_LOST: "migrate-fields-lost", Preflight, Error,
        "Rewriting objects in the storage version would drop fields from them.",
        "Without a conversion webhook only `apiVersion` changes, and the server prunes what the storage version's \
         schema lacks. A webhook may drop fields too. Either way they are gone for good.",
        "move the values to fields that the storage version has, or pass `--allow-field-loss`";
    WRITE_FAILED: "migrate-write-failed", Preflight, Error,
        "An object could not be rewritten, so `status.storedVersions` was left as it was.",
        "It may still be stored in an old version. If that version then left the CRD, every list of the resource \
         would fail, and so would deleting the object's namespace.",
        "remove the cause and run `olmkit migrate` again";
    CRD_CHANGED: "migrate-crd-changed", Preflight, Error,
        "The CRD changed during a migration, so `status.storedVersions` was left as it was.",
        "Another version may have been the storage version meanwhile, and objects may have been written in it.",
        "wait until whatever updates the CRD has finished, and run `olmkit migrate` again";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// What the objects lose, as read at one old version.
#[derive(Default)]
pub struct Losses {
    fields: Tally,
    untried: Offenders,
    why_untried: String,
}

impl Losses {
    /// Without a webhook, the storage version's schema decides.
    pub fn add_pruned(&mut self, storage: CrdVersion<'_>, object: Object<'_>) {
        for lost in schema::pruned(storage.schema, object.node(), true) {
            self.fields.add(&lost.path, "", &name_of(object));
        }
    }

    /// `after` is the object once the webhook has converted it to the storage version and back.
    pub fn add_round_trip(&mut self, object: Object<'_>, after: Node<'_>) {
        for (key, before) in object.entries().filter(|(key, _)| *key != "metadata") {
            missing(before, after.get(key), &Path::Root.key(key), &mut |path| {
                self.fields.add(&path.to_string(), "", &name_of(object));
            });
        }
    }

    pub fn add_untried(&mut self, object: Object<'_>, why: String) {
        self.untried.add(&name_of(object));
        self.why_untried = why;
    }

    pub fn report(&self, crd: Crd<'_>, from: &str, to: &str, loss: Severity, findings: &mut Findings) {
        for (fault, objects) in self.fields.iter() {
            let message = format!("going from `{from}` to `{to}` would drop {} from {objects}", fault.field());
            findings.add(&FIELDS_LOST, crd.node(), message).severity(loss);
        }
        if !self.untried.is_empty() {
            let message = format!("going from `{from}` to `{to}` may drop fields from {}", self.untried);
            findings
                .add(&FIELDS_LOST, crd.node(), message)
                .severity(loss)
                .note(format!("a dry run of the conversion failed: {}", self.why_untried))
                .help("remove the cause, or pass `--allow-field-loss`");
        }
    }
}

/// Zero values do not count, since typed webhooks leave them out.
fn missing(before: Node<'_>, after: Node<'_>, path: &Path<'_>, lost: &mut dyn FnMut(&Path<'_>)) {
    let is_zero = before.is_empty() || matches!(before.value(), Value::Bool(false) | Value::Int(0));
    if !after.is_set() && !is_zero {
        return lost(path);
    }
    before.entries().for_each(|(key, child)| missing(child, after.get(key), &path.key(key), lost));
    before.items().enumerate().for_each(|(index, item)| missing(item, after.item(index), &path.index(index), lost));
}

/// Nothing can be read at a version that is not served, so its schema has to stand for the objects.
pub fn check_unserved(
    crd: Crd<'_>,
    old: CrdVersion<'_>,
    storage: CrdVersion<'_>,
    loss: Severity,
    findings: &mut Findings,
) {
    let (from, to) = (old.name.str(), storage.name.str());
    if crd.has_conversion_webhook() {
        let what = format!("whether the webhook drops fields between `{from}` and `{to}`");
        return findings.not_checked(what, format!("`{from}` is not served"));
    }
    let fullest = Document::from_json(&specimen(old.schema), from);
    let lost = schema::pruned(storage.schema, fullest.root(), true);
    if !lost.is_empty() {
        let fields = quoted_list(lost.iter().map(|lost| &lost.path));
        findings
            .add(&FIELDS_LOST, crd.node(), format!("going from `{from}` to `{to}` would drop any {fields}"))
            .severity(loss)
            .note(format!("`{from}` is not served, so these fields can be neither read nor backed up"))
            .help(format!("serve `{from}` again to see which objects have them, or pass `--allow-field-loss`"));
    }
}

/// A value that has every field that the schema keeps.
fn specimen(schema: Node<'_>) -> Json {
    if schema.get("items").is_map() {
        return json!([specimen(schema.get("items"))]);
    }
    let mut fields: Map<_, _> =
        schema.get("properties").entries().map(|(name, field)| (name.to_owned(), specimen(field))).collect();
    if schema.get("additionalProperties").is_map() || schema.get(schema::PRESERVE_UNKNOWN).is_true() {
        fields.insert("*".to_owned(), specimen(schema.get("additionalProperties")));
    }
    fields.into()
}
