//! Manifests that Helm takes for hooks. OLM v1 installs a bundle as a Helm chart, so an annotation that is left over
//! from the project's own chart comes back to life.

use crate::finding::fix::Fix;
use crate::finding::rule::Severity;
use crate::finding::{Draft, Findings};
use crate::k8s::Object;
use crate::olm::render::{Created, HELM_HOOK, Rendered};
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    HOOK: "v1-helm-hook", OlmV1, Error,
        "A manifest has the annotation `helm.sh/hook`, so that OLM v1 does not install it as it does the others.",
        "Helm creates the object only at the events that it names, and OLM reports success without it. It is a \
         warning if the object is there after an install, or is meant for a test.",
        "remove the annotation";
    HOOK_UPGRADE: "v1-helm-hook-upgrade", OlmV1, Error,
        "An upgrade on OLM v1 fails on a Helm hook, or leaves it as it was.",
        "A hook for the install alone is neither created nor updated by an upgrade. A CRD that is a hook for the \
         upgrade cannot be created again, and what was a hook cannot be taken over as a plain object.",
        "remove the annotation `helm.sh/hook`, and give the object a new name if a release had it as a hook", Upgrade;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

const DELETE_POLICY: &str = "helm.sh/hook-delete-policy";

/// The annotation, if the object has it.
fn hook(object: Object<'_>) -> Option<Node<'_>> {
    Some(object.annotations().get(HELM_HOOK)).filter(|events| events.as_str().is_some())
}

fn lists(annotation: Node<'_>, wanted: &[&str]) -> bool {
    annotation.str().split(',').any(|item| wanted.contains(&item.trim().to_lowercase().as_str()))
}

fn with_fix<'f>(draft: Draft<'f>, events: Node<'_>) -> Draft<'f> {
    draft.fix(Fix::safe("make it a plain object, as it is on OLM v0").remove(events))
}

pub(super) fn check(shipped: &Created, findings: &mut Findings) {
    let object = shipped.source();
    let Some(events) = hook(object) else { return };
    let (outcome, severity) = if lists(events, &["test", "test-success"]) {
        ("never creates", Severity::Warning)
    } else if !lists(events, &["pre-install", "post-install"]) {
        ("does not install", Severity::Error)
    } else if lists(object.annotations().get(DELETE_POLICY), &["hook-succeeded"]) && object.as_crd().is_none() {
        ("creates and then deletes", Severity::Error)
    } else {
        ("creates but does not manage", Severity::Warning)
    };
    let message = format!("OLM v1 {outcome} {object}, which is a Helm hook for `{}`", events.str());
    with_fix(findings.add(&HOOK, events, message).severity(severity), events);
}

/// `label` names the old release.
pub(super) fn check_step(old: &Rendered, new: &Rendered, label: &str, findings: &mut Findings) {
    for created in new.objects.iter().filter_map(Created::shipped) {
        let (object, before) =
            (created.source(), old.counterpart(created).and_then(Created::shipped).map(Created::source));
        let was_a_hook = before.and_then(hook).filter(|&events| lists(events, &["pre-install", "post-install"]));
        let Some(events) = hook(object) else {
            if let Some(events) = was_a_hook {
                let message = format!("OLM v1 cannot take over {object}, which was a Helm hook in {label}");
                findings
                    .add(&HOOK_UPGRADE, object, message)
                    .related(events, "Helm does not own what it creates for this");
            }
            continue;
        };
        let is_content = |key: &&str| !matches!(*key, "metadata" | "status");
        let differs = |before: Object<'_>| {
            let keys = object.entries().chain(before.entries()).map(|(key, _)| key);
            keys.filter(is_content).any(|key| object.get(key) != before.get(key))
        };
        let fault = match before {
            Some(_) if lists(events, &["pre-upgrade", "post-upgrade"]) && object.as_crd().is_some() => "fails on",
            _ if lists(events, &["pre-upgrade", "post-upgrade"])
                || !lists(events, &["pre-install", "post-install"]) =>
            {
                continue;
            }
            None => "does not create",
            Some(_) if was_a_hook.is_none() => "deletes",
            Some(before) if differs(before) => "does not update",
            Some(_) => continue,
        };
        let message = format!("the upgrade from {label} {fault} {object}, which is a Helm hook for `{}`", events.str());
        with_fix(findings.add(&HOOK_UPGRADE, events, message), events);
    }
}
