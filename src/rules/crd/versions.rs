//! A CRD's versions, and what each offers beside its schema.

use super::field_path;
use crate::k8s::Crd;
use crate::k8s::names::Grammar;
use crate::rules::kube::field::{Field, Judge, unique};
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    VERSION_NAME: "crd-version-name", Default, Error,
        "The name of a CRD's version is not a DNS label that starts with a letter.",
        "The API server refuses the CRD.",
        "use a name such as `v1` or `v2beta1`";
    VERSION_DUPLICATE: "crd-version-duplicate", Default, Error,
        "Two versions of a CRD have one name.",
        "The API server refuses the CRD.",
        "remove or rename one of them";
    STORAGE_VERSION: "crd-storage-version", Default, Error,
        "A CRD does not have exactly one storage version.",
        "The API server refuses the CRD.",
        "set `storage: true` on one version, and `storage: false` on the others";
    VERSION_MISMATCH: "crd-version-mismatch", Default, Error,
        "In a v1beta1 CRD, `spec.version` is not the first of `spec.versions`.",
        "The API server refuses the CRD.",
        "remove `spec.version`";
    PER_VERSION_FIELDS: "crd-per-version-fields", Default, Error,
        "A v1beta1 CRD sets a schema, subresources or columns both for all versions and for one, or alike in each.",
        "The API server refuses the CRD.",
        "move to `apiextensions.k8s.io/v1`, or set the field in one of the two places";
    DEPRECATION_WARNING: "crd-deprecation-warning", Default, Error,
        "A version's `deprecationWarning` is malformed, or the version is not deprecated.",
        "The API server refuses the CRD.",
        "set `deprecated: true`, and keep the warning to one line of at most 256 bytes";
    PRINTER_COLUMN: "crd-printer-column", Default, Error,
        "A printer column lacks a name, or has a bad type, format or JSON path.",
        "The API server refuses the CRD.",
        "give the column a `name`, a `type` and a `jsonPath` that starts with a dot";
    SCALE: "crd-scale-subresource", Default, Error,
        "The scale subresource's `specReplicasPath` or `labelSelectorPath` points to the wrong place.",
        "The API server refuses the CRD.",
        "use a path such as `.spec.replicas` or `.status.selector`";
    SCALE_STATUS_PATH: "crd-scale-status-path", Default, Error,
        "The scale subresource's `statusReplicasPath` is not under `.status`.",
        "The API server refuses the CRD.",
        "use a path such as `.status.replicas`";
    SELECTABLE_FIELDS: "crd-selectable-fields", Default, Error,
        "A selectable field is not a string, boolean or integer of the schema, or there are more than 8.",
        "The API server refuses the CRD.",
        "list at most 8 distinct paths such as `.spec.colour`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub fn check(crd: Crd<'_>, judge: &mut Judge<'_>) {
    let spec = crd.get("spec");
    judge.run(&VERSION_NAME, spec, |spec| {
        let lone = (crd.is_v1beta1() && spec.get("versions").is_empty()).then(|| spec.get("version").given());
        for name in spec.get("versions").items().map(|version| version.get("name")).chain(lone.flatten()) {
            name.required().named(Grammar::Label1035);
        }
    });
    judge.run(&VERSION_DUPLICATE, spec, |spec| unique(spec.get("versions").items().map(|version| version.get("name"))));
    judge.run(&STORAGE_VERSION, spec, |spec| match crd.versions().filter(|version| version.storage).count() {
        1 => {}
        stored => {
            spec.get("versions").fault(format_args!("has {stored} with `storage: true`, but must have exactly one"))
        }
    });
    judge.run(&DEPRECATION_WARNING, spec, |spec| spec.get("versions").items().for_each(deprecation));
    judge.run(&PRINTER_COLUMN, spec, |spec| {
        let columns = holders(spec, crd).flat_map(|holder| holder.get("additionalPrinterColumns").items());
        columns.for_each(|column| printer_column(column, crd));
    });
    scale(crd, judge);
    judge.run(&SELECTABLE_FIELDS, spec, |spec| {
        for (version, known) in spec.get("versions").items().zip(crd.versions()) {
            selectable_fields(version.get("selectableFields"), known.schema);
        }
    });
    if crd.is_v1beta1() {
        judge.run(&VERSION_MISMATCH, spec, |spec| {
            let first = spec.get("versions").item(0).get("name").as_str();
            spec.get("version").satisfies(|lone| first.is_none_or(|first| first == lone), "the first of `versions`");
        });
        judge.run(&PER_VERSION_FIELDS, spec, per_version_fields);
    }
}

/// What may hold columns and subresources: each version and, in v1beta1, the spec.
fn holders<'a>(spec: Field<'a>, crd: Crd<'_>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    spec.get("versions").items().chain(crd.is_v1beta1().then_some(spec))
}

fn deprecation(version: Field<'_>) {
    let warning = version.get("deprecationWarning").not_blank();
    warning.forbidden_if(!version.get("deprecated").is_true(), "without `deprecated: true`");
    warning.fault_if(warning.str().len() > 256, "may have at most 256 bytes");
    let is_unprintable = |c: char| c.is_control() || (c.is_whitespace() && c != ' ');
    warning.fault_if(warning.str().contains(is_unprintable), "may have only printable characters, on one line");
}

fn printer_column(column: Field<'_>, crd: Crd<'_>) {
    column.get("name").required();
    column.get("type").required().one_of(&["integer", "number", "string", "boolean", "date"]);
    column.get("format").one_of(&["int32", "int64", "float", "double", "byte", "date", "date-time", "password"]);
    let is_old = crd.is_v1beta1() && column.get("jsonPath").is_empty();
    let path = column.get(if is_old { "JSONPath" } else { "jsonPath" });
    path.required().satisfies(|path| path.starts_with('.'), "a path that starts with a dot");
}

fn scale(crd: Crd<'_>, judge: &mut Judge<'_>) {
    let in_spec = |path: &str| path.starts_with(".spec.");
    let in_status = |path: &str| path.starts_with(".status.");
    judge.run(&SCALE, crd.get("spec"), |spec| {
        for scale in holders(spec, crd).filter_map(|holder| holder.at("subresources.scale").given()) {
            scale.get("specReplicasPath").required().satisfies(in_spec, "under `.spec`");
            scale
                .get("labelSelectorPath")
                .satisfies(|path| in_spec(path) || in_status(path), "under `.spec` or `.status`");
        }
    });
    judge.run(&SCALE_STATUS_PATH, crd.get("spec"), |spec| {
        for scale in holders(spec, crd).filter_map(|holder| holder.at("subresources.scale").given()) {
            scale.get("statusReplicasPath").required().satisfies(in_status, "under `.status`");
        }
    });
}

fn selectable_fields(fields: Field<'_>, schema: Node<'_>) {
    let is_selectable = |path: &str| {
        let found = field_path::resolve(schema, path).filter(|_| !path.contains('['));
        found.is_some_and(|found| matches!(found.get("type").str(), "string" | "boolean" | "integer"))
            && path.split('.').nth(1) != Some("metadata")
    };
    let paths = fields.at_most_items(8).items().map(|field| field.get("jsonPath"));
    for path in paths.clone() {
        path.required().satisfies(is_selectable, "a dotted path to a string, boolean or integer outside `.metadata`");
    }
    unique(paths);
}

fn per_version_fields(spec: Field<'_>) {
    let versions = spec.get("versions");
    let is_given = |field: Field<'_>| field.is_map() || !field.is_empty();
    for (shared, own) in [
        ("validation", "schema"),
        ("subresources", "subresources"),
        ("additionalPrinterColumns", "additionalPrinterColumns"),
    ] {
        let mut each = versions.items().map(|version| version.get(own));
        let Some(first) = each.clone().find(|&field| is_given(field)) else { continue };
        first.fault_if(is_given(spec.get(shared)), "is also set for all versions");
        first.fault_if(each.all(|other| *other == *first), "is the same in every version, so it belongs in `spec`");
    }
}
