//! Whether a pod or a webhook gains power.

use super::trail::{Difference, ITEM, Trail};
use crate::yaml::Node;

/// Whether the difference at `trail`, which starts at a pod's spec, gives the pod more of its host.
pub fn pod_gains(trail: Trail<'_, '_>) -> bool {
    // What a removed container was denied, nobody gains.
    let container_left = trail.edit == Difference::Removed && trail.steps.len() == 2;
    !container_left && loosens(&mut trail.shape(), trail.old, trail.new)
}

/// Looks inside what was added or removed whole, too.
fn loosens<'a>(shape: &mut Vec<&'a str>, old: Node<'a>, new: Node<'a>) -> bool {
    let is_root = |node: Node<'_>| node.as_int() == Some(0);
    let here = match shape[..] {
        ["hostNetwork" | "hostPID" | "hostIPC"] => new.is_true(),
        ["hostUsers"] => old.as_bool() == Some(false),
        ["volumes", ITEM, "hostPath", ..] | [.., "ports", ITEM, "hostPort"] => !new.is_empty(),
        [.., "volumeMounts", ITEM, "mountPropagation"] => new.str() == "Bidirectional",
        [.., "securityContext", "privileged"] | [.., "windowsOptions", "hostProcess"] => new.is_true(),
        [.., "securityContext", "allowPrivilegeEscalation"] => new.is_true() || old.as_bool() == Some(false),
        [.., "securityContext", "runAsNonRoot" | "readOnlyRootFilesystem"] => old.is_true(),
        [.., "securityContext", "runAsUser" | "runAsGroup"] => is_root(new),
        [.., "securityContext", "procMount"] => new.str() == "Unmasked",
        [.., "securityContext", "sysctls", ITEM] | [.., "capabilities", "add", ITEM] => new.is_set(),
        [.., "capabilities", "drop", ITEM] => old.is_set(),
        [.., "seccompProfile" | "appArmorProfile", "type"] => {
            new.str() == "Unconfined" || (!new.is_set() && old.str() != "Unconfined")
        }
        [.., "seLinuxOptions", "type"] => new.str() == "spc_t",
        _ => false,
    };
    if here || (old.is_set() && new.is_set()) {
        return here;
    }
    let (whole, missing) = if new.is_set() { (new, old) } else { (old, new) };
    whole.entries().chain(whole.items().map(|item| (ITEM, item))).any(|(key, child)| {
        shape.push(key);
        let found = if new.is_set() { loosens(shape, missing, child) } else { loosens(shape, child, missing) };
        shape.pop();
        found
    })
}

/// Whether a container gains a host folder, or may now write to one. `trail` starts at `pod`, the new pod's spec.
pub fn mounts_host(trail: Trail<'_, '_>, pod: Node<'_>) -> bool {
    let gained = match trail.shape()[..] {
        [_, ITEM, "volumeMounts", ITEM] | [_, ITEM, "volumeMounts", ITEM, "name"] => trail.new.is_set(),
        [_, ITEM, "volumeMounts", ITEM, "readOnly"] => trail.old.is_true(),
        _ => false,
    };
    let is_mounted = |volume: Node<'_>| volume.get("name") == trail.steps[3].new.get("name");
    gained && pod.get("volumes").items().any(|volume| volume.get("hostPath").is_set() && is_mounted(volume))
}

/// Whether the difference at `trail`, which starts at a list of webhooks, lets one see or alter more requests.
pub fn webhook_gains(trail: Trail<'_, '_>) -> bool {
    let Some(hook) = trail.steps.first() else { return false };
    let selector_operator = || trail.steps[3].new.get("operator").str();
    match trail.shape()[1..] {
        [] => trail.edit == Difference::Added && hook.new.get("type").str() != "ConversionWebhook",
        ["type"] => trail.new.str() == "MutatingAdmissionWebhook" || trail.old.str() == "ConversionWebhook",
        ["matchPolicy"] => trail.old.str() == "Exact",
        ["rules", ITEM, "scope"] => !matches!(trail.old.str(), "" | "*"),
        ["rules", ITEM, ..] => {
            trail.edit != Difference::Removed && !is_covered(trail.steps[2].new, hook.old.get("rules"))
        }
        ["objectSelector" | "namespaceSelector", "matchExpressions", ITEM, "values", ITEM] => {
            trail.edit == if selector_operator() == "NotIn" { Difference::Removed } else { Difference::Added }
        }
        ["objectSelector" | "namespaceSelector" | "matchConditions", ..] => trail.edit != Difference::Added,
        _ => false,
    }
}

/// Whether each operation on each resource of `rule` was already matched by one of `rules`.
fn is_covered(rule: Node<'_>, rules: Node<'_>) -> bool {
    let lists = |other: Node<'_>, field, wanted: &str| other.get(field).strings().any(|it| it == "*" || it == wanted);
    let has_resource = |other: Node<'_>, wanted: &str| {
        let (resource, sub) = wanted.split_once('/').unwrap_or((wanted, ""));
        other.get("resources").strings().any(|listed| {
            let (listed, listed_sub) = listed.split_once('/').unwrap_or((listed, ""));
            (listed == "*" || listed == resource) && (listed_sub == "*" || listed_sub == sub)
        })
    };
    let alike: Vec<Node<'_>> = rules
        .items()
        .filter(|other| matches!(other.get("scope").str(), "" | "*") || other.get("scope") == rule.get("scope"))
        .filter(|&other| {
            ["apiGroups", "apiVersions"].iter().all(|field| rule.get(field).strings().all(|it| lists(other, field, it)))
        })
        .collect();
    rule.get("operations").strings().all(|operation| {
        let matched =
            |resource| alike.iter().any(|&it| lists(it, "operations", operation) && has_resource(it, resource));
        rule.get("resources").strings().all(matched)
    })
}
