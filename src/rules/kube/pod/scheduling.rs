//! Where a pod may run: selectors, affinity, tolerations and spread.

use crate::k8s::names::Grammar;
use crate::rules::kube::field::{Field, unique, unique_by};
use crate::rules::kube::{metadata, policy};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn check(pod: Field<'_>) {
    metadata::labels(pod.get("nodeSelector"));
    policy::preemption_policy(pod);
    node_affinity(pod.at("affinity.nodeAffinity"));
    for affinity in [pod.at("affinity.podAffinity"), pod.at("affinity.podAntiAffinity")] {
        affinity.get(REQUIRED).items().for_each(pod_term);
        for preferred in affinity.get(PREFERRED).items() {
            preferred.get("weight").required().within(1..=100);
            pod_term(preferred.get("podAffinityTerm"));
        }
    }
    pod.get("tolerations").items().for_each(toleration);
    let constraints = pod.get("topologySpreadConstraints").items();
    constraints.clone().for_each(spread);
    let keys = constraints.map(|constraint| (constraint.get("topologyKey"), constraint.get("whenUnsatisfiable")));
    unique_by(keys.map(|(key, action)| (key, (key.str(), action.str()))));
    let gates = pod.get("schedulingGates").items().map(|gate| gate.get("name"));
    for name in gates.clone() {
        name.required().named(Grammar::Qualified);
    }
    unique(gates);
}

fn node_affinity(affinity: Field<'_>) {
    if let Some(required) = affinity.get(REQUIRED).given() {
        for term in required.get("nodeSelectorTerms").required().items() {
            node_term(term);
            term.get("matchExpressions").items().for_each(metadata::label_values);
        }
    }
    for preferred in affinity.get(PREFERRED).items() {
        preferred.get("weight").required().within(1..=100);
        node_term(preferred.get("preference"));
    }
}

fn node_term(term: Field<'_>) {
    for expression in term.get("matchExpressions").items() {
        metadata::requirement(expression, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
    }
    for expression in term.get("matchFields").items() {
        expression.get("key").required().one_of(&["metadata.name"]);
        expression.get("operator").required().one_of(&["In", "NotIn"]);
        for name in expression.get("values").required().at_most_items(1).items() {
            name.required().named(Grammar::Subdomain);
        }
    }
}

fn pod_term(term: Field<'_>) {
    selected_pods(term, &["matchLabelKeys", "mismatchLabelKeys"]);
    metadata::selector(term.get("namespaceSelector"));
    for namespace in term.get("namespaces").items() {
        namespace.required().named(Grammar::Label);
    }
    term.get("topologyKey").required().named(Grammar::Qualified);
}

fn selected_pods(holder: Field<'_>, key_lists: &[&'static str]) {
    let selector = holder.get("labelSelector");
    metadata::selector(selector);
    for list in key_lists {
        for key in holder.get(list).forbidden_if(!selector.is_set(), "without `labelSelector`").items() {
            key.required().named(Grammar::Qualified);
        }
    }
}

fn toleration(toleration: Field<'_>) {
    let key = toleration.get("key").named(Grammar::Qualified);
    let operator = toleration.get("operator").one_of(&["Equal", "Exists", "Lt", "Gt"]);
    operator.fault_if(key.is_empty() && operator.str() != "Exists", "must be `Exists` when there is no `key`");
    let value = toleration.get("value").forbidden_if(operator.str() == "Exists", "with the operator `Exists`");
    if operator.or("Equal") == "Equal" {
        value.named(Grammar::LabelValue);
    }
    let effect = toleration.get("effect").one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    toleration.get("tolerationSeconds").forbidden_if(effect.str() != "NoExecute", "unless the effect is `NoExecute`");
}

fn spread(constraint: Field<'_>) {
    constraint.get("maxSkew").required().at_least(1);
    constraint.get("topologyKey").required();
    let action = constraint.get("whenUnsatisfiable").required().one_of(&["DoNotSchedule", "ScheduleAnyway"]);
    constraint.get("minDomains").at_least(1).forbidden_if(action.str() != "DoNotSchedule", "without `DoNotSchedule`");
    for key in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
        constraint.get(key).not_blank().one_of(&["Honor", "Ignore"]);
    }
    selected_pods(constraint, &["matchLabelKeys"]);
}
