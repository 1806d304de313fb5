//! Rights that the operator lacks, or that cannot work where they are given.

use super::settings::{has_word, settings};
use super::{Operator, covers, first_of, rule_of};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::kinds::RBAC;
use crate::k8s::rbac::{self, Permission};
use crate::olm::render::Origin;
use crate::olm::rights::{GrantScope, Holder};
use crate::yaml::Node;

rules! {
    CLUSTER_RULE_IN_ROLE: "needs-cluster-rule-in-role", Default, Warning,
        "A Role gives the operator rights on a cluster-scoped resource.",
        "A Role holds in one namespace, so the rule grants nothing. OLM makes Roles of `permissions` in every install \
         mode but AllNamespaces. The CSV succeeds, and the operator's requests are forbidden.",
        "give the rule in a ClusterRole, as `clusterPermissions` do; or remove it if the operator does not use it", Depends;
    CRD_UNREADABLE: "needs-owned-crd-unreadable", Default, Warning,
        "No account of the bundle may read a CRD that the CSV owns.",
        "OLM gives the operator no rights on its own APIs. Users can create the objects, and nothing acts on them.",
        "grant the operator's account `get`, `list` and `watch` on it", Depends;
    LEASE_FORBIDDEN: "needs-lease-forbidden", Default, Warning,
        "A flag turns leader election on, and the account may not take a lease.",
        "The pod is ready and the CSV succeeds, but the operator never becomes leader, and reconciles nothing.",
        "grant the account `get`, `create` and `update` on `leases` in `coordination.k8s.io`", Depends;
    STOCK_NAME: "needs-cluster-role-name-stock", Default, Warning,
        "A ClusterRole or its binding still has the name that the project's scaffold gave it.",
        "The name is shared by the whole cluster, so another operator from the same scaffold overwrites the object, or \
         takes it along when it is removed.",
        "start the name with the package's, as kustomize's `namePrefix` does";
}

pub const ALL: &[&Rule] = RULES;

/// The built-in resources that are in no namespace, as `kubectl api-resources --namespaced=false` lists them.
const CLUSTER_SCOPED: &[(&str, &[&str])] = &[
    ("", &["namespaces", "nodes", "persistentvolumes"]),
    ("admissionregistration.k8s.io", &["mutatingwebhookconfigurations", "validatingwebhookconfigurations"]),
    ("apiextensions.k8s.io", &["customresourcedefinitions"]),
    ("apiregistration.k8s.io", &["apiservices"]),
    ("authentication.k8s.io", &["tokenreviews"]),
    ("authorization.k8s.io", &["subjectaccessreviews"]),
    ("certificates.k8s.io", &["certificatesigningrequests"]),
    ("networking.k8s.io", &["ingressclasses"]),
    ("node.k8s.io", &["runtimeclasses"]),
    (RBAC, &["clusterrolebindings", "clusterroles"]),
    ("scheduling.k8s.io", &["priorityclasses"]),
    ("storage.k8s.io", &["csidrivers", "csinodes", "storageclasses", "volumeattachments"]),
];

const STOCK_ROLES: [&str; 7] = [
    "manager-role",
    "manager-rolebinding",
    "metrics-auth-role",
    "metrics-auth-rolebinding",
    "metrics-reader",
    "proxy-role",
    "proxy-rolebinding",
];

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    let accounts: std::collections::BTreeSet<&str> = operator.deployments().map(|it| it.account()).collect();
    for account in accounts.iter().filter(|account| !operator.has_unknown_rights(account)) {
        check_roles(operator, account, findings);
    }
    if !accounts.is_empty() && accounts.iter().all(|account| has_only_what_is_shown(operator, account)) {
        check_owned(operator, findings);
    }
    check_leases(operator, findings);
    let is_cluster_wide = |kind| matches!(kind, "ClusterRole" | "ClusterRoleBinding");
    for object in operator.bundle.objects().filter(|it| is_cluster_wide(it.kind()) && STOCK_ROLES.contains(&it.name()))
    {
        findings.add(&STOCK_NAME, object, format!("{object} has the scaffold's name, which other operators use too"));
    }
}

/// An account that may bind roles beyond its own can give itself, or its operands, any right.
fn has_only_what_is_shown(operator: &Operator<'_>, account: &str) -> bool {
    let may_escalate =
        |verb| ["clusterroles", "roles"].iter().any(|resource| operator.may(account, verb, RBAC, resource));
    !operator.has_unknown_rights(account) && !may_escalate("bind") && !may_escalate("escalate")
}

fn check_roles(operator: &Operator<'_>, account: &str, findings: &mut Findings) {
    let narrow_mode = operator.csv.supported_modes().find(|mode| *mode != "AllNamespaces");
    let grants = operator.grants.of_account(account);
    let own = operator.bundle.crds().filter(|crd| crd.scope() == "Cluster").map(|crd| (crd.api_group(), crd.plural()));
    let built_in = CLUSTER_SCOPED.iter().flat_map(|(group, resources)| resources.iter().map(move |it| (*group, *it)));
    let resources: Vec<(&str, &str)> = own.chain(built_in).collect();
    // OLM v0 lets an account that serves have tokens and access reviewed.
    let is_delegated =
        |group: &str| group.starts_with("auth") && grants.clone().any(|it| it.by.origin == Origin::Serving);
    let mut void: Vec<(Node<'_>, &str)> = Vec::new();
    for grant in grants.clone().filter(|grant| grant.scope == GrantScope::Namespace) {
        let is_shipped = grant.by.origin == Origin::Manifest;
        let stays_a_role =
            if is_shipped { grant.by.object().at("roleRef.kind").str() == "Role" } else { narrow_mode.is_some() };
        let Some(rule) = rule_of(grant).filter(|_| stays_a_role) else { continue };
        let wide = grants
            .clone()
            .filter(|it| it.scope == GrantScope::Cluster && (is_shipped || it.by.origin != Origin::Promoted));
        for listed in rule.get("resources").items() {
            let is_it =
                |(group, resource): &&(&str, &str)| *resource == listed.str() && covers(rule, "apiGroups", group);
            let Some(&(group, resource)) = resources.iter().find(is_it) else { continue };
            // A Role does reach its own Namespace by name. One right that holds cluster-wide shows a deliberate split.
            let verbs: &[&str] = if resource == "namespaces" {
                &["list", "create"]
            } else {
                &["get", "list", "create", "update", "patch"]
            };
            let mut given = verbs.iter().filter(|verb| covers(rule, "verbs", verb)).peekable();
            let is_held = |verb: &&str| {
                wide.clone().filter_map(rule_of).any(|it| rbac::allows(it, Permission::on(verb, group, resource)))
            };
            if given.peek().is_some()
                && !given.any(is_held)
                && !is_delegated(group)
                && void.iter().all(|it| it.1 != resource)
            {
                void.push((listed, resource));
            }
        }
    }
    if let Some(&(at, _)) = void.first() {
        let names: Vec<&str> = void.iter().map(|(_, resource)| *resource).collect();
        let mode = narrow_mode.map(|mode| format!(" under {mode}")).unwrap_or_default();
        let message = format!(
            "the account `{account}` has no rights on the cluster-scoped {}{mode}, as only a Role names them",
            first_of(&names)
        );
        findings.add(&CLUSTER_RULE_IN_ROLE, at, message);
    }
}

fn check_owned(operator: &Operator<'_>, findings: &mut Findings) {
    let of_accounts =
        operator.grants.iter().filter(|(holder, _)| matches!(holder, Holder::Account(_) | Holder::Group(_)));
    let reading = of_accounts.flat_map(|(_, held)| held).filter_map(rule_of);
    let reading: Vec<Node<'_>> =
        reading.filter(|&rule| ["get", "list", "watch"].iter().any(|verb| covers(rule, "verbs", verb))).collect();
    let mut unread: Vec<Node<'_>> = Vec::new();
    for name in operator.csv.owned_crds().items().map(|entry| entry.get("name")) {
        let Some(crd) = operator.bundle.crds().find(|crd| crd.name() == name.str()) else { continue };
        let reads =
            |rule: &Node<'_>| covers(*rule, "apiGroups", crd.api_group()) && covers(*rule, "resources", crd.plural());
        // A template is there for another operator to read.
        if !reading.iter().any(reads) && !crd.api_kind().ends_with("Template") && !unread.contains(&name) {
            unread.push(name);
        }
    }
    if let Some(&first) = unread.first() {
        let names: Vec<&str> = unread.iter().map(|name| name.str()).collect();
        findings.add(
            &CRD_UNREADABLE,
            first,
            format!("no account of the bundle may read the owned CRD {}", first_of(&names)),
        );
    }
}

fn check_leases(operator: &Operator<'_>, findings: &mut Findings) {
    for deployment in operator.deployments().filter(|it| !operator.has_unknown_rights(it.account())) {
        let elects = |(name, is_on): (&str, bool)| {
            is_on && has_word(name, &["leader"]) && name.ends_with(['t', 'n']) && !has_word(name, &["disable", "no"])
        };
        let flags = settings(deployment.pod());
        let Some(flag) = flags.iter().find(|it| !it.is_variable && it.as_switch().is_some_and(elects)) else {
            continue;
        };
        // Older libraries keep the lock in a ConfigMap or an Endpoints object.
        let locks = [("coordination.k8s.io", "leases"), ("", "configmaps"), ("", "endpoints")];
        let takes_one = |rule| {
            locks.iter().any(|(group, lock)| {
                covers(rule, "apiGroups", group) && covers(rule, "resources", lock) && covers(rule, "verbs", "update")
            })
        };
        if !operator.rules_of(deployment.account()).any(takes_one) {
            let message = format!(
                "Deployment `{}` has `{}`, but its account may not update a lease",
                deployment.name(),
                flag.at.str()
            );
            findings.add(&LEASE_FORBIDDEN, flag.at, message);
        }
    }
}
