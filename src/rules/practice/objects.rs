//! Advice on the objects beside the CSV.

use super::lists;
use crate::finding::Findings;
use crate::k8s::{Object, labels};
use crate::olm::Bundle;
use crate::rules::{BundleContext, Check, Group};

rules! {
    MAX_UNAVAILABLE: "object-pdb-max-unavailable", GoodPractices, Error,
        "A PodDisruptionBudget allows no pod to be unavailable.",
        "The pods' nodes can never be drained, which stops upgrades of the cluster.",
        "allow at least one";
    MIN_AVAILABLE: "object-pdb-min-available", GoodPractices, Error,
        "A PodDisruptionBudget needs all pods to be available.",
        "The pods' nodes can never be drained, which stops upgrades of the cluster.",
        "lower `minAvailable`";
    GLOBAL_DEFAULT: "object-priority-class-default", GoodPractices, Error,
        "A PriorityClass is the global default.",
        "It changes the priority of everyone's pods, and is refused if the cluster has a default already.",
        "remove `globalDefault`";
    RBAC_PDB: "object-rbac-pdb", GoodPractices, Warning,
        "A shipped role may write PodDisruptionBudgets.",
        "Its holder can stop nodes from being drained.",
        "ship the budget in the bundle, and remove the rule";
    RBAC_SCC: "object-rbac-scc", GoodPractices, Error,
        "A shipped role may change one of OpenShift's default security context constraints.",
        "Other workloads rely on them, and an edited one can stop upgrades of the cluster.",
        "ask only for the verb `use`, or create a constraint of the operator's own";
    SERVICE_UNMATCHED: "practice-service-selector", GoodPractices, Warning,
        "A Service selects none of the CSV's deployments.",
        "It has no endpoints, unless it is for pods that the operator creates later.",
        "use labels of the deployment's pod template";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const DEFAULT_CONSTRAINTS: [&str; 8] =
    ["anyuid", "hostaccess", "hostmount-anyuid", "hostnetwork", "node-exporter", "nonroot", "privileged", "restricted"];

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    for object in context.bundle.objects() {
        match object.kind() {
            "PodDisruptionBudget" => check_budget(object, findings),
            "PriorityClass" if object.get("globalDefault").is_true() => {
                findings.add(&GLOBAL_DEFAULT, object.get("globalDefault"), format!("{object} is the global default"));
            }
            "Role" | "ClusterRole" => check_role(object, findings),
            "Service" => check_service(context.bundle, object, findings),
            _ => {}
        }
    }
}

fn check_budget(budget: Object<'_>, findings: &mut Findings) {
    let (most, least) = (budget.at("spec.maxUnavailable"), budget.at("spec.minAvailable"));
    if matches!(&*most.text(), "0" | "0%") {
        findings.add(&MAX_UNAVAILABLE, most, format!("{budget} allows no pod to be unavailable"));
    }
    if least.str() == "100%" {
        findings.add(&MIN_AVAILABLE, least, format!("{budget} needs all pods to be available"));
    }
}

fn check_role(role: Object<'_>, findings: &mut Findings) {
    for rule in role.get("rules").items() {
        let grants = |group, resource, verbs: &[&str]| {
            lists(rule, "apiGroups", &[group, "*"])
                && lists(rule, "resources", &[resource])
                && lists(rule, "verbs", verbs)
        };
        if grants("policy", "poddisruptionbudgets", &["create", "update", "patch", "*"]) {
            findings.add(&RBAC_PDB, rule, format!("{role} may write PodDisruptionBudgets"));
        }
        if grants("security.openshift.io", "securitycontextconstraints", &["delete", "update", "patch", "*"])
            && lists(rule, "resourceNames", &DEFAULT_CONSTRAINTS)
        {
            findings.add(&RBAC_SCC, rule, format!("{role} may change a default security context constraint"));
        }
    }
}

fn check_service(bundle: &Bundle, service: Object<'_>, findings: &mut Findings) {
    let selector = service.at("spec.selector");
    let Some(csv) = bundle.csv().filter(|_| !selector.is_empty()) else { return };
    if !csv.deployments().any(|deployment| labels::contains_all(deployment.pod_labels(), selector)) {
        findings.add(&SERVICE_UNMATCHED, selector, format!("{service} selects none of the CSV's deployments"));
    }
}
