//! `metadata/dependencies.yaml`.

use super::{constraints, documents};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::olm::Bundle;
use crate::olm::range::Range;
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;
use crate::yaml::{Location, Node};

rules! {
    UNPARSABLE: "dependencies-unparsable", Default, Error,
        "`metadata/dependencies.yaml` is not YAML, or has no `dependencies` list.",
        "opm passes over the file without a word, so OLM installs the operator without what it needs.",
        "make it a list of `type` and `value` under `dependencies`", V0;
    ENTRY_UNPARSABLE: "dependencies-entry-unparsable", Default, Error,
        "A dependency has an unknown type, or a value of the wrong shape.",
        "opm refuses a malformed value, and OLM ignores a type that it does not know.",
        "use `olm.package`, `olm.gvk`, `olm.label` or `olm.constraint`, with a map of quoted strings as its `value`";
    GVK_INCOMPLETE: "dependencies-gvk-incomplete", Default, Error,
        "A dependency on an API lacks its group, version or kind.",
        "No bundle provides such an API, so the Subscription never resolves.",
        "give all three";
    PACKAGE_INCOMPLETE: "dependencies-package-incomplete", Default, Error,
        "A dependency on a package lacks its name or its versions.",
        "OLM cannot resolve it.",
        "give the package's name and a range of versions";
    VERSION_RANGE: "dependencies-version-range", Default, Error,
        "The versions of a required package are not a range that OLM reads.",
        "OLM cannot resolve it. Its grammar has no `^`, `~`, `v` or commas.",
        "write full versions, as in `>=1.2.0 <2.0.0`";
    LABEL_EMPTY: "dependencies-label-empty", Default, Error,
        "A dependency on a label names none.",
        "OLM cannot resolve it.",
        "set `label`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const TYPES: [&str; 4] = ["olm.package", "olm.gvk", "olm.label", "olm.constraint"];

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    if let Some((at, why)) = unreadable_list(context.bundle, "dependencies") {
        findings.add(&UNPARSABLE, at, format!("the dependencies are ignored: {why}"));
    }
    for entry in context.bundle.metadata("dependencies").into_iter().flat_map(Node::items) {
        let (kind, value) = (entry.get("type"), entry.get("value"));
        if !TYPES.contains(&kind.str()) {
            let draft = findings.add(&ENTRY_UNPARSABLE, kind, format!("`{}` is not a type of dependency", kind.text()));
            // opm hands other types on as properties, and under these names they work.
            if kind.str().strip_suffix(".required").is_some_and(|base| TYPES.contains(&base)) {
                draft.hub_only();
            } else if let Some(near) = closest(kind.str(), TYPES) {
                draft.help(format!("did you mean `{near}`?"));
            }
        } else if !value.is_map() {
            let message = format!("the `value` of this dependency is {}, not a map", value.type_name());
            findings.add(&ENTRY_UNPARSABLE, value, message);
        } else {
            match kind.str() {
                "olm.package" => check_package(value, "version", findings),
                "olm.gvk" => check_gvk(value, findings),
                "olm.label" => check_filled(value, &["label"], &LABEL_EMPTY, findings),
                _ => constraints::check_dependency(value, findings),
            }
        }
    }
}

/// Why the metadata file that is named for the list `key` does not yield it, if it has content and does not.
pub fn unreadable_list(bundle: &Bundle, key: &str) -> Option<(Location, String)> {
    let file = bundle.files_in("metadata").find(|file| file.name().split('.').next() == Some(key))?;
    if let Some(error) = file.syntax_error() {
        return Some((file.location(error.span), error.message.clone()));
    }
    let root = file.root().filter(|root| !root.is_empty())?;
    if let Some(separator) = documents::empty_first_document(file).filter(|_| !root.get(key).is_empty()) {
        return Some((separator, "only the first document is read, and it ends at this `---`".to_owned()));
    }
    let list = root.get(key);
    let readable = list.exists() && (list.is_seq() || !list.is_set());
    (!readable).then(|| (list.location(), format!("`{}` has no list `{key}`", file.name())))
}

pub fn check_gvk(value: Node<'_>, findings: &mut Findings) {
    check_filled(value, &["group", "version", "kind"], &GVK_INCOMPLETE, findings);
}

/// The range is under `version` in a dependency, and under `versionRange` elsewhere.
pub fn check_package(value: Node<'_>, range_key: &str, findings: &mut Findings) {
    check_filled(value, &["packageName", range_key], &PACKAGE_INCOMPLETE, findings);
    let range = value.get(range_key);
    if let Some(Err(why)) = range.as_str().filter(|text| !text.is_empty()).map(Range::parse) {
        findings.add(&VERSION_RANGE, range, format!("`{}` is not a range of versions: {why}", range.str()));
    }
}

fn check_filled(value: Node<'_>, keys: &[&str], rule: &'static Rule, findings: &mut Findings) {
    for &key in keys {
        let field = value.get(key);
        if field.is_set() && field.as_str().is_none() {
            let message = format!("the `{key}` of this dependency is {}, not a string", field.type_name());
            findings.add(&ENTRY_UNPARSABLE, field, message);
        } else if field.is_empty() {
            findings.add(rule, field, format!("this dependency has no `{key}`"));
        }
    }
}
