//! What the API server says of a webhook definition, and of the configuration that OLM makes of it.

use super::on_csv;
use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::olm::Csv;
use crate::olm::serving::is_conversion;
use crate::rules::kube::field::{Field, Judge, PORTS, unique};
use crate::rules::kube::metadata;
use crate::rules::{Group, Options};

rules! {
    NAME_INVALID: "webhook-name-invalid", Default, Error,
        "An admission webhook's `generateName` is not a DNS name of three or more parts and at most 63 characters.",
        "It becomes the webhook's name and a label value, so the API server refuses the configuration.",
        "use a name such as `validate.widgets.example.com`";
    INVALID: "webhook-invalid", Default, Error,
        "The API server would refuse a webhook definition, or the configuration that OLM makes of it.",
        "The InstallPlan or the CSV fails.",
        "correct the field";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

const MUTATING: &str = "MutatingAdmissionWebhook";
const TYPES: [&str; 3] = ["ValidatingAdmissionWebhook", MUTATING, "ConversionWebhook"];

fn check(csv: Csv<'_>, _: &Options, findings: &mut Findings) {
    for hook in csv.webhooks().items() {
        let mut judge = Judge { subject: &format_args!("webhook `{}`", hook.get("generateName").str()), findings };
        judge.run(&INVALID, hook, check_call);
        if !is_conversion(hook) {
            judge.run(&INVALID, hook, check_admission);
            judge.run(&NAME_INVALID, hook, |hook| {
                let is_qualified = |name: &str| name.len() <= 63 && name.split('.').count() >= 3;
                let name = hook.get("generateName").required().named(Grammar::Subdomain);
                name.satisfies(is_qualified, "at most 63 characters, in at least three parts joined by dots");
            });
        }
    }
}

/// How the server reaches the webhook, which is alike for all types.
fn check_call(hook: Field<'_>) {
    hook.get("type").one_of(&TYPES);
    hook.get("containerPort").zero_or_within(PORTS);
    if let Some(target) = hook.get("targetPort").given().filter(|target| target.as_int() != Some(0)) {
        target.port();
    }
    let is_path = |path: &str| {
        let segments = path.strip_prefix('/').map(|rest| rest.strip_suffix('/').unwrap_or(rest));
        path == "/" || segments.is_some_and(|rest| rest.split('/').all(|part| Grammar::Subdomain.accepts(part)))
    };
    hook.get("webhookPath").satisfies(is_path, "`/` followed by lower-case DNS names joined by `/`");
    let versions = hook.get("admissionReviewVersions");
    let is_usable = versions.strings().any(|version| matches!(version, "v1" | "v1beta1"));
    versions.fault_if(versions.is_seq() && !is_usable, "must include `v1` or `v1beta1`");
    unique(versions.items().map(|version| version.named(Grammar::Label1035)));
}

fn check_admission(hook: Field<'_>) {
    hook.get("sideEffects").one_of(&["None", "NoneOnDryRun"]);
    hook.get("failurePolicy").not_blank().one_of(&["Fail", "Ignore"]);
    hook.get("matchPolicy").not_blank().one_of(&["Exact", "Equivalent"]);
    hook.get("timeoutSeconds").within(1..=30);
    if hook.get("type").str() == MUTATING {
        hook.get("reinvocationPolicy").not_blank().one_of(&["Never", "IfNeeded"]);
    }
    metadata::selector(hook.get("objectSelector"));
    hook.get("rules").items().for_each(check_rule);
}

fn check_rule(rule: Field<'_>) {
    for key in ["operations", "apiGroups", "apiVersions"] {
        let list = rule.get(key).required();
        list.fault_if(list.len() > 1 && list.strings().any(|item| item == "*"), "may have nothing else beside `*`");
    }
    for operation in rule.get("operations").items() {
        operation.required().one_of(&["*", "CREATE", "UPDATE", "DELETE", "CONNECT"]);
    }
    for version in rule.get("apiVersions").items() {
        version.required();
    }
    rule.get("scope").not_blank().one_of(&["Cluster", "Namespaced", "*"]);
    check_resources(rule.get("resources").required());
}

/// The server refuses an item that a wildcard already covers, as far as it notices: `a/*` and `*/b` only when they
/// come first, and `*` only when it is not the last item without a subresource.
fn check_resources(resources: Field<'_>) {
    let names: Vec<&str> = resources.items().map(|resource| resource.required().str()).collect();
    let last_plain = names.iter().rfind(|name| !name.is_empty() && !name.contains('/'));
    let overlaps = |(index, name): (usize, &&str)| {
        name.split_once('/').is_some_and(|(resource, subresource)| {
            let mut earlier = names[..index].iter().filter_map(|earlier| earlier.split_once('/'));
            earlier.any(|wildcard| wildcard == (resource, "*") || wildcard == ("*", subresource))
        })
    };
    let is_covered = (names.len() > 1 && names.contains(&"*/*"))
        || (names.contains(&"*") && last_plain != Some(&"*"))
        || names.iter().enumerate().any(overlaps);
    resources.fault_if(is_covered, "has an item that a wildcard in it already covers");
}
