//! Pods that cannot be scheduled.

use super::Operator;
use crate::finding::Findings;
use crate::finding::fix::{Fix, Place};
use crate::finding::rule::Rule;
use crate::k8s::{Deployment, labels, pod};
use crate::yaml::Node;

rules! {
    CLAIM_MISSING: "needs-claim-missing", Default, Warning,
        "A pod mounts a PersistentVolumeClaim, which no bundle can ship.",
        "Unless the claim is in the install namespace beforehand, the pod stays Pending and the install times out.",
        "use an `ephemeral` or `emptyDir` volume if the data may be lost, or tell users to create the claim first", Depends;
    ROLLOUT_BLOCKED: "needs-rollout-blocked", Default, Warning,
        "A Deployment's pods may not share a node or zone, and its rollout may take none of them down.",
        "A percentage of `maxUnavailable` is rounded down, so the default 25% of up to three pods is none. On a cluster \
         with no node to spare, the new pod is never scheduled and the upgrade hangs.",
        "set `strategy.rollingUpdate.maxUnavailable` to 1", Upgrade, Depends;
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    for deployment in operator.csv.deployments() {
        // The scheduler waits for a claim even if no container mounts it.
        for claim in pod::references(deployment.pod()).iter().filter(|it| it.kind == "PersistentVolumeClaim") {
            let message = format!(
                "Deployment `{}` needs the claim `{}`, which the bundle cannot create",
                deployment.name(),
                claim.name.str()
            );
            findings.add(&CLAIM_MISSING, claim.name, message);
        }
        if let Some(at) = keeps_pods_apart(deployment).filter(|_| takes_none_down(deployment)) {
            let place = Place::of(deployment.spec()).at("strategy.rollingUpdate.maxUnavailable");
            let message = format!(
                "a rollout of Deployment `{}` cannot start unless a node is free of its pods",
                deployment.name()
            );
            findings
                .add(&ROLLOUT_BLOCKED, at, message)
                .fix(Fix::choice(format!("let a rollout of `{}` take one pod down", deployment.name())).set(place, 1));
        }
    }
}

/// What keeps a new pod away from the old ones.
fn keeps_pods_apart(deployment: Deployment<'_>) -> Option<Node<'_>> {
    let mut terms =
        deployment.pod().at("affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution").items();
    let repels_itself = |term: &Node<'_>| {
        term.get("labelSelector").is_set()
            && labels::selects(term.get("labelSelector"), deployment.pod_labels())
            && term.get("matchLabelKeys").strings().all(|key| key != "pod-template-hash")
    };
    let on_host = deployment.pod().get("hostNetwork").is_true();
    let ports = deployment.containers().flat_map(|container| container.get("ports").items());
    let mut host_ports = ports.map(|port| port.get(if on_host { "containerPort" } else { "hostPort" }));
    terms.find(repels_itself).or_else(|| host_ports.find(|port| port.as_int().is_some_and(|number| number > 0)))
}

/// A single pod is left out: any cluster with a second node has room for it.
fn takes_none_down(deployment: Deployment<'_>) -> bool {
    let (replicas, strategy) =
        (deployment.spec().get("replicas").as_int().unwrap_or(1), deployment.spec().get("strategy"));
    let hundredths = |key| {
        let value = strategy.get("rollingUpdate").get(key);
        let percent =
            if value.is_set() { value.str().strip_suffix('%').and_then(|it| it.parse().ok()) } else { Some(25) };
        value.as_int().map(|pods| pods.saturating_mul(100)).or(percent.map(|it: i64| it.saturating_mul(replicas)))
    };
    // With no surge either, the controller takes one pod down after all.
    replicas > 1
        && strategy.get("type").str() != "Recreate"
        && hundredths("maxUnavailable").is_some_and(|it| it < 100)
        && hundredths("maxSurge") != Some(0)
}
