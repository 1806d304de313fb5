//! Parts of a bundle that were left out, or left as a tool drafted them.

use serde_json::{Value, json};

use super::{Operator, covers, first_of};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity};
use crate::olm::requirements;
use crate::rules::csv::examples;

rules! {
    CRDS_MISSING: "needs-crds-missing", Default, Warning,
        "The bundle has no CRD and requires none, although the operator watches and updates a custom API group.",
        "Unless the cluster has those CRDs, the operator has no API to watch. Charts often keep their CRDs behind a \
         value that is off by default, or in a chart of their own.",
        "add the CRDs; if another operator provides them, list them as required", Depends;
    EXAMPLE_DRAFT: "needs-example-draft", Default, Warning,
        "An example is still the draft that `init` or the project's scaffold wrote.",
        "Consoles offer it to users as their first object. It fits the schema, but its values mean nothing. One that \
         only lacks a name of its own is a note.",
        "give it a name and values that the operator can act on";
}

pub const ALL: &[&Rule] = RULES;

/// The domains of APIs that come with a cluster, or that an operator uses only where it finds them.
const COMMON_DOMAINS: [&str; 4] = [".k8s.io", ".openshift.io", ".coreos.com", "cert-manager.io"];

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    if operator.bundle.crds().next().is_none() && operator.csv.owned_crds().is_empty() {
        check_groups(operator, findings);
    }
    check_examples(operator, findings);
}

fn check_groups(operator: &Operator<'_>, findings: &mut Findings) {
    let installs_them = |account| operator.may(account, "create", "apiextensions.k8s.io", "customresourcedefinitions");
    if !operator.csv.owned_api_services().is_empty()
        || !requirements::of(operator.bundle).is_empty()
        || operator.deployments().any(|it| installs_them(it.account()))
    {
        return;
    }
    let is_custom = |group: &str| group.contains('.') && !COMMON_DOMAINS.iter().any(|domain| group.ends_with(domain));
    let rules = operator.deployments().flat_map(|it| operator.rules_of(it.account()));
    // An operator writes to the objects that it reconciles. Of other APIs it mostly reads, creates and deletes some.
    let is_reconciled = |group: &str| {
        let writes = |rule| {
            covers(rule, "apiGroups", group) && (covers(rule, "verbs", "update") || covers(rule, "verbs", "patch"))
        };
        rules.clone().any(writes)
    };
    let mut watched =
        rules.clone().filter(|&it| covers(it, "verbs", "watch")).flat_map(|it| it.get("apiGroups").items());
    if let Some(group) = watched.find(|group| is_custom(group.str()) && is_reconciled(group.str())) {
        let message = format!("the bundle has no CRD, although the operator watches the API group `{}`", group.str());
        findings.add(&CRDS_MISSING, group, message);
    }
}

fn check_examples(operator: &Operator<'_>, findings: &mut Findings) {
    fn has_filler(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_filler),
            Value::Object(entries) => entries.values().any(has_filler),
            _ => value == "example",
        }
    }
    let node = examples::annotation(operator.csv);
    let may_have_one = node.str().contains("\"example\"") || node.str().contains("\"foo\"");
    let all: Vec<Value> = may_have_one.then(|| serde_json::from_str(node.str()).ok()).flatten().unwrap_or_default();
    let is_unnamed = |example: &Value| example["metadata"] == json!({"name": "example"});
    let is_filled_in = |it: &&Value| it["spec"] == json!({"foo": "bar"}) || (is_unnamed(it) && has_filler(&it["spec"]));
    let is_blank = |it: &&Value| is_unnamed(it) && it["spec"].as_object().is_none_or(|spec| spec.is_empty());
    let drafts: Vec<&Value> = all.iter().filter(|it| is_filled_in(it) || is_blank(it)).collect();
    let kinds: Vec<&str> = drafts.iter().filter_map(|example| example["kind"].as_str()).collect();
    if !kinds.is_empty() {
        let message = match kinds[..] {
            [only] => format!("the example of `{only}` is an unedited draft"),
            _ => format!("the examples of {} are unedited drafts", first_of(&kinds)),
        };
        let draft = findings.add(&EXAMPLE_DRAFT, node.key_location(), message);
        if !drafts.iter().any(is_filled_in) {
            draft.severity(Severity::Note);
        }
    }
}
