//! Webhooks that would be called more widely, as the CSV has no `namespaceSelector` and no `matchConditions`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::config::adapt::Adaptation;
use crate::finding::rule::Severity;
use crate::generate::edit;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::k8s::labels;
use crate::rules::generation::losses::ADAPTED;
use crate::rules::generation::serving::SCOPE_LOST;
use crate::rules::needs::webhooks::sparing_label;
use crate::text::quoted_list;
use crate::yaml::Node;

/// What stands between a Deployment and its running pods. An `objectSelector` can spare these.
const PODS: [(&str, &str); 3] = [("", "pods"), ("apps", "replicasets"), ("apps", "deployments")];
/// What OLM or the operator must write before the operator answers, with no label of the operator's on it.
const START_UP: [(&str, &str); 6] = [
    ("", "secrets"),
    ("", "services"),
    ("", "serviceaccounts"),
    ("rbac.authorization.k8s.io", "roles"),
    ("rbac.authorization.k8s.io", "rolebindings"),
    ("coordination.k8s.io", "leases"),
];

/// What a webhook loses, and the recipe that makes that safe, if there is one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Widening {
    field: &'static str,
    recipe: Option<Adaptation>,
}

impl Widening {
    pub fn of(run: &Run<'_>, webhook: Node<'_>) -> Option<Self> {
        let selector = webhook.get("namespaceSelector");
        if let field @ "matchConditions" = lost_scope(webhook)? {
            return Some(Self { field, recipe: None });
        }
        let own = own_groups(run);
        let only_spares = selector.get("matchLabels").is_empty()
            && selector
                .get("matchExpressions")
                .items()
                .all(|it| matches!(it.get("operator").str(), "NotIn" | "DoesNotExist"));
        let mut groups = webhook.get("rules").items().flat_map(|rule| rule.get("apiGroups").items());
        // One without rules gets them from the program, which does not find OLM's configuration.
        let recipe = if webhook.get("rules").is_empty() {
            None
        } else if groups.all(|group| own.contains(group.str())) {
            Some(Adaptation::OwnKindWebhooks)
        } else if !only_spares || blocks(webhook, &START_UP) {
            None
        } else if blocks(webhook, &PODS) {
            Some(Adaptation::SpareOwnPods)
        } else {
            Some(Adaptation::WiderWebhooks)
        };
        Some(Self { field: "namespaceSelector", recipe })
    }

    /// Whether the webhook goes into the CSV, now or once the recipe is written.
    pub fn is_carried(self, run: &mut Run<'_>, configuration: Item<'_>) -> bool {
        self.recipe.is_some() || run.acceptance(&SCOPE_LOST, configuration).is_some()
    }
}

/// The field that narrows a webhook, and that the CSV has no place for.
pub fn lost_scope(webhook: Node<'_>) -> Option<&'static str> {
    let has_selector = webhook.get("namespaceSelector").entries().any(|(_, part)| !part.is_empty());
    if webhook.get("matchConditions").is_empty() {
        has_selector.then_some("namespaceSelector")
    } else {
        Some("matchConditions")
    }
}

/// The API groups that the bundle defines.
pub fn own_groups<'a>(run: &Run<'a>) -> BTreeSet<&'a str> {
    let apis = run.items.iter().filter(|item| item.as_crd().is_some() || item.kind() == "APIService");
    apis.map(|item| item.at("spec.group").str()).collect()
}

/// Whether it refuses to create or update one of these resources while nothing answers it.
fn blocks(webhook: Node<'_>, resources: &[(&str, &str)]) -> bool {
    let lists = |rule: Node<'_>, key, wanted| rule.get(key).items().any(|it| [wanted, "*", "*/*"].contains(&it.str()));
    webhook.get("failurePolicy").str() != "Ignore"
        && webhook.get("rules").items().any(|rule| {
            (lists(rule, "operations", "CREATE") || lists(rule, "operations", "UPDATE"))
                && resources
                    .iter()
                    .any(|(group, resource)| lists(rule, "apiGroups", group) && lists(rule, "resources", resource))
        })
}

/// One finding for the webhooks of a configuration that lose the same thing.
pub fn report(run: &mut Run<'_>, configuration: Item<'_>, widened: BTreeMap<Widening, Vec<Node<'_>>>) {
    for (Widening { field, recipe }, webhooks) in widened {
        let names: Vec<&str> = webhooks.iter().map(|webhook| webhook.get("name").str()).collect();
        let (subject, their) = match names[..] {
            [only] => (format!("the webhook `{only}` of {}", configuration.object), "its"),
            _ => (format!("{} webhooks of {}", names.len(), configuration.object), "their"),
        };
        let (at, message) = (webhooks[0].get(field), format!("{subject} would lose {their} `{field}`"));
        let draft = match (recipe.filter(|it| run.settings.adapts(*it)), run.acceptance(&SCOPE_LOST, configuration)) {
            (Some(Adaptation::SpareOwnPods), _) => run
                .findings
                .add(&ADAPTED, at, format!("{subject} will spare the operator's pods by a label, and no namespace"))
                .severity(Severity::Warning)
                .help("while the operator is down, pods are refused in `kube-system` too, and any pod with that label is spared; check that both are acceptable"),
            (Some(_), _) => run.findings.add(&ADAPTED, at, format!("{subject} will be called in every namespace")),
            (None, Some(reason)) => run.accepted(&SCOPE_LOST, at, &message, reason),
            (None, None) => {
                let reason = format!("the CSV has no field for its {field}");
                let exclusions = || names.iter().map(|name| Remedy::exclude_webhook(configuration.object, name, &reason)).collect();
                run.stop(&SCOPE_LOST, at, message, recipe.map_or_else(exclusions, |it| vec![Remedy::adapt(it)]))
            }
        };
        if names.len() > 1 {
            draft.note(format!("they are {}", quoted_list(names)));
        }
    }
}

/// Adds to the definition an `objectSelector` that spares its own server, if it would block that, and returns the label.
pub fn spare_server<'a>(
    run: &Run<'_>,
    webhook: Node<'_>,
    server: Item<'a>,
    definition: &mut Value,
) -> Option<(&'a str, &'a str)> {
    let selector = webhook.get("objectSelector");
    let matches = |labels| selector.is_empty() || labels::selects(selector, labels);
    let is_in_the_way = (blocks(webhook, &PODS[..2]) && matches(server.as_deployment().pod_labels()))
        || (blocks(webhook, &PODS[2..]) && matches(server.labels()));
    if !run.settings.adapts(Adaptation::SpareOwnPods) || !is_in_the_way {
        return None;
    }
    let (key, value) = sparing_label(server.as_deployment(), run.request.package)?;
    let values: BTreeSet<&str> = std::iter::once(value).chain(server.labels().get(key).as_str()).collect();
    let mut expressions = edit::items(&definition["objectSelector"]["matchExpressions"]).to_vec();
    expressions.push(json!({"key": key, "operator": "NotIn", "values": values}));
    edit::set(definition, &["objectSelector"], "matchExpressions", expressions);
    Some((key, value))
}
