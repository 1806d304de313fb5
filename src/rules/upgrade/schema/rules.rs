//! The rules on schema changes, and which of them a change falls under on each OLM.

use crate::finding::rule::Rule;
use crate::k8s::change::schema::{Descent, Kind, SchemaChange};
use crate::rules::{Check, Group};

rules! {
    #![Upgrade, Depends]
    FIELD_REMOVED: "upgrade-field-removed", Default, Warning,
        "A field leaves the schema of an existing version.",
        "Under OLM v0 the upgrade passes and the field's data is silently pruned from users' objects. OLM v1 refuses it.",
        "keep the field, or remove it in a new API version";
    TYPE_CHANGED: "upgrade-type-changed", Default, Warning,
        "A field of an existing version changes its type.",
        "OLM v0 fails the upgrade if any object sets the field, so it is an error where all must. OLM v1 always refuses it.",
        "add a field with the new type, or make the change in a new API version; `olmkit preflight` checks a cluster's objects";
    REQUIRED_ADDED: "upgrade-required-added", Default, Warning,
        "A field becomes required in an object that already existed.",
        "OLM v0 fails the upgrade if any object lacks it, even when the new schema has a default. OLM v1 always refuses it.",
        "give it a default in one release and require it in a later one; `olmkit preflight` checks a cluster's objects";
    ENUM_NARROWED: "upgrade-enum-narrowed", Default, Warning,
        "An enum appears or loses a value.",
        "OLM v0 fails the upgrade if any object has such a value. OLM v1 always refuses it, and also an enum's removal.",
        "keep the values, or narrow them in a new API version; `olmkit preflight` checks a cluster's objects";
    MINIMUM_RAISED: "upgrade-minimum-raised", Default, Warning,
        "A lower bound on a value, a length or a count appears or rises.",
        "OLM v0 fails the upgrade if any object is below it. OLM v1 always refuses it.",
        "keep the bound, or raise it in a new API version; `olmkit preflight` checks a cluster's objects";
    MAXIMUM_LOWERED: "upgrade-maximum-lowered", Default, Warning,
        "An upper bound on a value, a length or a count appears or falls.",
        "OLM v0 fails the upgrade if any object is above it. OLM v1 always refuses it.",
        "keep the bound, or lower it in a new API version; `olmkit preflight` checks a cluster's objects";
    PATTERN_CHANGED: "upgrade-pattern-changed", Default, Warning,
        "A pattern appears or changes.",
        "OLM v0 fails the upgrade if any object does not match. OLM v1 always refuses it, and also a pattern's removal.",
        "keep the pattern, or change it in a new API version; `olmkit preflight` checks a cluster's objects";
    NULLABLE_CHANGED: "upgrade-nullable-changed", Default, Warning,
        "A field stops being nullable.",
        "OLM v0 fails the upgrade if any object holds a null there. OLM v1 refuses the change in either direction.",
        "keep `nullable`, or change it in a new API version";
    DEFAULT_CHANGED: "upgrade-default-changed", Default, Note,
        "A default appears, goes or changes.",
        "Objects that leave the field out may begin to mean something else. OLM v1 refuses it.",
        "keep the default, or change it in a new API version";
    SCHEMA_UNCLASSIFIED: "upgrade-schema-unclassified", Default, Warning,
        "Another keyword tightens: a CEL rule, a format, a list type, a combinator, or the keeping of unknown fields.",
        "Existing objects may fail the upgrade, lose fields, or be refused at their next update. OLM v1 refuses any \
         change to such a keyword, and any change inside the schema of a map's values.",
        "keep the schema, or change it in a new API version";
    SERVED_VERSIONS_DIFFER: "upgrade-served-versions-differ", OlmV1, Error,
        "Two served versions begin to differ incompatibly, and no webhook converts between them.",
        "An object written at the lower version may be invalid at the higher one, so OLM v1 refuses the upgrade.",
        "add a conversion webhook, or serve only one of the two";
    ENUM_WIDENED: "upgrade-enum-widened", OlmV1, Note,
        "An enum gains a value.",
        "OLM v1 allows it. Clients that know only the old values may not, and crdify refuses it by default.",
        "mention the value in the release notes";
    DESCRIPTION_CHANGED: "upgrade-description-changed", OlmV1, Note,
        "A field's description changes.",
        "OLM v1 allows it. crdify refuses it by default, as the field may have changed its meaning.",
        "check that the field still means the same";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub(super) fn rule_for(kind: Kind) -> Option<&'static Rule> {
    Some(match kind {
        Kind::FieldRemoved => &FIELD_REMOVED,
        Kind::TypeChanged => &TYPE_CHANGED,
        Kind::RequiredAdded => &REQUIRED_ADDED,
        Kind::EnumNarrowed => &ENUM_NARROWED,
        Kind::EnumWidened => &ENUM_WIDENED,
        Kind::DefaultChanged => &DEFAULT_CHANGED,
        Kind::MinimumRaised => &MINIMUM_RAISED,
        Kind::MaximumLowered => &MAXIMUM_LOWERED,
        Kind::PatternChanged => &PATTERN_CHANGED,
        Kind::NullableChanged => &NULLABLE_CHANGED,
        Kind::DescriptionChanged => &DESCRIPTION_CHANGED,
        Kind::Unclassified => &SCHEMA_UNCLASSIFIED,
        Kind::FieldAdded | Kind::RequiredRemoved | Kind::BoundRelaxed => return None,
    })
}

pub(super) fn matters_on_v0(change: &SchemaChange<'_>) -> bool {
    change.tightens || change.kind == Kind::DefaultChanged
}

/// The rule under which OLM v1 refuses it: crdify, as `defaultConfig` sets it up in operator-controller 186c9e640,
/// `internal/operator-controller/rukpak/preflights/crdupgradesafety/crdupgradesafety.go`.
pub(super) fn refusal_on_v1(change: &SchemaChange<'_>) -> Option<&'static Rule> {
    let is_allowed = matches!(change.kind, Kind::EnumWidened | Kind::DescriptionChanged);
    // crdify compares a map's values as a whole, and refuses what it cannot classify.
    let in_a_map = change.path.contains(&Descent::Values).then_some(&SCHEMA_UNCLASSIFIED);
    rule_for(change.kind).filter(|_| !is_allowed).or(in_a_map)
}
