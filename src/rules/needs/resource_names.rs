//! Rules whose `resourceNames` miss the object that they are meant for.

use super::settings::{Setting, settings};
use super::{Operator, covers};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity};
use crate::k8s::Deployment;
use crate::k8s::kinds::RBAC;
use crate::olm::platform::Platforms;
use crate::olm::render::Origin;
use crate::yaml::Node;

rules! {
    UNMATCHED: "needs-resource-name-unmatched", Default, Warning,
        "A rule is limited to names that the object will not have.",
        "RBAC compares `resourceNames` exactly, so the request is forbidden. A flag may name another object, a name may \
         change with the namespace, and OLM gives its own names to the CSV's roles and webhooks. For webhook \
         configurations it is a note, as most programs only log that theirs was not found.",
        "make the two names the same, or remove `resourceNames`", Depends;
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    let mut accounts = std::collections::BTreeSet::new();
    for deployment in operator.deployments().filter(|it| !operator.has_unknown_rights(it.account())) {
        if operator.rules_of(deployment.account()).all(|rule| rule.get("resourceNames").is_empty()) {
            continue;
        }
        for setting in settings(deployment.pod()) {
            check_setting(operator, deployment, setting, findings);
        }
        if accounts.insert(deployment.account()) {
            check_renamed(operator, deployment.account(), findings);
        }
    }
}

/// The names of a resource on which the account may use `verb`, unless it may on all.
fn names<'a>(operator: &Operator<'a>, account: &str, verb: &str, group: &str, resource: &str) -> Vec<Node<'a>> {
    let applies = |rule: &Node<'_>| {
        [("verbs", verb), ("apiGroups", group), ("resources", resource)].iter().all(|(key, it)| covers(*rule, key, it))
    };
    let rules = operator.rules_of(account).filter(applies).filter(|_| !operator.may(account, verb, group, resource));
    rules.flat_map(|rule| rule.get("resourceNames").items()).collect()
}

fn check_setting<'a>(
    operator: &Operator<'a>,
    deployment: Deployment<'_>,
    setting: Setting<'_>,
    findings: &mut Findings,
) {
    let is_name = setting.says(&["name", "id"]) || setting.name.to_lowercase().ends_with("secret");
    let (group, resource) = match () {
        () if !is_name
            || setting.value.is_empty()
            || setting.value.starts_with('-')
            || setting.as_switch().is_some() =>
        {
            return;
        }
        () if setting.says(&["leader"]) => ("coordination.k8s.io", "leases"),
        () if setting.says(&["secret"]) && !setting.says(&["pull"]) => ("", "secrets"),
        () if setting.says(&["configmap"]) => ("", "configmaps"),
        () => return,
    };
    let granted = names(operator, deployment.account(), "get", group, resource);
    let is_olms = operator.rendered.find("Secret", setting.value).is_some_and(|it| it.origin == Origin::Serving);
    let Some(&first) = granted.first().filter(|_| !is_olms && granted.iter().all(|it| it.str() != setting.value))
    else {
        return;
    };
    let told = format!("Deployment `{}` is told of `{}`", deployment.name(), setting.value);
    let Some((before, (variable, after))) =
        setting.value.split_once("$(").and_then(|(a, b)| Some((a, b.split_once(')')?)))
    else {
        let message = format!("{told}, but its account may get only other {resource}");
        findings.add(&UNMATCHED, setting.at, message).related(first, "the rule is limited to these");
        return;
    };
    let with_namespace =
        |name: Node<'a>| Some((name, name.str().strip_prefix(before)?.strip_suffix(after)?.to_owned()));
    if let Some((name, namespace)) =
        granted.iter().copied().find_map(with_namespace).filter(|_| variable.contains("NAMESPACE"))
    {
        let message = format!("{told}, which its account may get only when it is installed in `{namespace}`");
        findings.add(&UNMATCHED, setting.at, message).related(name, "the rule is limited to this name");
    }
}

/// OLM v0 names the roles and the webhook configurations that it makes of a CSV.
fn check_renamed(operator: &Operator<'_>, account: &str, findings: &mut Findings) {
    let is_known = |name: &str| {
        name.starts_with("system:")
            || ["cluster-admin", "admin", "edit", "view"].contains(&name)
            || operator.rendered.find("ClusterRole", name).is_some()
    };
    let package = operator.bundle.package().trim_end_matches("-operator");
    let bound = names(operator, account, "bind", RBAC, "clusterroles");
    let lost = bound.into_iter().find(|name| name.str().starts_with(package) && !is_known(name.str()));
    if let Some(name) = lost.filter(|_| !operator.may(account, "create", RBAC, "clusterroles")) {
        findings
            .add(
                &UNMATCHED,
                name,
                format!("the account `{account}` may bind the ClusterRole `{}`, which nothing creates", name.str()),
            )
            .help("ship the ClusterRole as a file; the roles that OLM makes of the CSV get other names");
    }
    let group = "admissionregistration.k8s.io";
    for (resource, kind) in [
        ("validatingwebhookconfigurations", "ValidatingWebhookConfiguration"),
        ("mutatingwebhookconfigurations", "MutatingWebhookConfiguration"),
    ] {
        let is_olms =
            operator.rendered.of_kind(kind).next().is_some() && !operator.may(account, "create", group, resource);
        if let Some(&name) = names(operator, account, "update", group, resource).first().filter(|_| is_olms) {
            findings
                .add(
                    &UNMATCHED,
                    name,
                    format!(
                        "the account `{account}` may update the {kind} `{}`, but OLM's has another name",
                        name.str()
                    ),
                )
                .severity(Severity::Note)
                .only_on(Platforms::V0)
                .help("nothing needs doing, unless the program waits for a configuration of this name");
            return;
        }
    }
}
