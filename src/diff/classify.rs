//! The class of one difference. What is not known to be anything else is notable.

use super::change::Class;
use super::ignore::DEPLOYMENT_DEPTH;
use super::trail::{Difference, ITEM, Trail};
use super::{grants, reach};
use crate::k8s::change::immutable;
use crate::k8s::{Crd, Deployment, Object};
use crate::olm::bundle::key;
use crate::olm::csv::EXAMPLES;
use crate::olm::rights::Grants;

/// Annotations that only a console, a hub or a build tool reads.
const DISPLAY_ANNOTATIONS: &[&str] = &[
    EXAMPLES,
    "alm-examples-metadata",
    "capabilities",
    "categories",
    "certified",
    "controller-gen.kubebuilder.io/version",
    "description",
    "operatorhub.io/ui-metadata-max-k8s-version",
    "operators.operatorframework.io.metrics.builder",
    "operators.operatorframework.io.metrics.mediatype.v1",
    "operators.operatorframework.io.metrics.project_layout",
    "operators.operatorframework.io/builder",
    "operators.operatorframework.io/internal-objects",
    "operators.operatorframework.io/project_layout",
    "repository",
    "support",
];

/// Two states of one object, among the grants of their bundles.
pub struct ObjectStates<'p, 'a> {
    pub old: Object<'a>,
    pub new: Object<'a>,
    pub grants: (&'p Grants<'a>, &'p Grants<'a>),
}

impl<'a> ObjectStates<'_, 'a> {
    pub fn class(&self, trail: Trail<'_, 'a>) -> Class {
        match (self.new.kind(), &trail.shape()[..]) {
            _ if is_immutable(self.old, self.new, trail) => Class::Breaking,
            // OLM puts every object in the install namespace.
            (_, ["metadata", "namespace"]) => Class::Cosmetic,
            (_, ["metadata", "annotations", name]) if DISPLAY_ANNOTATIONS.contains(name) => Class::Cosmetic,
            ("ClusterServiceVersion", _) => self.in_csv(trail),
            ("ClusterRole", ["aggregationRule", ..]) if trail.edit != Difference::Removed => Class::Privilege,
            ("Deployment" | "DaemonSet" | "StatefulSet" | "Job", _) => {
                self.in_workload(Deployment(*self.old), Deployment(*self.new), trail)
            }
            ("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration", ["webhooks", ..]) => {
                privilege_if(reach::webhook_gains(trail.after(1)))
            }
            _ => self.old.as_crd().zip(self.new.as_crd()).map_or(Class::Notable, |(old, new)| in_crd(old, new, trail)),
        }
    }

    fn in_csv(&self, trail: Trail<'_, 'a>) -> Class {
        let shape = trail.shape();
        let Some(rest) = shape.strip_prefix(&["spec"]) else { return Class::Notable };
        match rest {
            ["description" | "displayName" | "icon" | "keywords" | "links", ..]
            | ["maintainers" | "maturity" | "provider", ..] => Class::Cosmetic,
            ["installModes", ITEM, ..] => {
                let mode = trail.steps[2].old;
                let is_kept = self.new.as_csv().is_some_and(|csv| csv.supports(mode.get("type").str()));
                breaking_if(mode.get("supported").is_true() && !is_kept)
            }
            ["customresourcedefinitions" | "apiservicedefinitions", _, ITEM, field, ..]
                if matches!(*field, "description" | "displayName" | "resources") || field.ends_with("Descriptors") =>
            {
                Class::Cosmetic
            }
            // Whether a version is still served is told at its CRD.
            ["customresourcedefinitions", "owned", ITEM] if trail.edit == Difference::Removed => {
                breaking_if(trail.steps[2].new.items().all(|entry| entry.get("name") != trail.old.get("name")))
            }
            ["apiservicedefinitions", "owned", ITEM] => breaking_if(trail.edit == Difference::Removed),
            ["apiservicedefinitions", "owned", ITEM, "group" | "version" | "kind"] => Class::Breaking,
            ["webhookdefinitions", ..] => privilege_if(reach::webhook_gains(trail.after(2))),
            ["install", "spec", "deployments", ITEM, ..] => {
                let entry = &trail.steps[DEPLOYMENT_DEPTH - 1];
                self.in_workload(Deployment(entry.old), Deployment(entry.new), trail.after(DEPLOYMENT_DEPTH))
            }
            _ => Class::Notable,
        }
    }

    fn in_workload(&self, old: Deployment<'a>, new: Deployment<'a>, trail: Trail<'_, 'a>) -> Class {
        match trail.shape()[..] {
            [] => privilege_if(trail.edit == Difference::Added && starts_privileged(new)),
            ["spec", "selector", ..] => breaking_if(immutable::selector(old, new).is_some()),
            ["spec", "template", "spec", "serviceAccountName" | "serviceAccount"] => {
                privilege_if(grants::is_wider(self.grants, old.account(), new.account()))
            }
            // A container without a setting of its own has the pod's.
            ["spec", "template", "spec", _, ITEM, "securityContext", field]
                if trail.edit == Difference::Removed && new.pod().get("securityContext").get(field) == trail.old =>
            {
                Class::Notable
            }
            ["spec", "template", "spec", ..] => {
                privilege_if(reach::pod_gains(trail.after(3)) || reach::mounts_host(trail.after(3), new.pod()))
            }
            _ => Class::Notable,
        }
    }
}

/// The class of an object that only one side has.
pub fn of_whole(object: Object<'_>, edit: Difference) -> Class {
    match (object.kind(), edit) {
        ("CustomResourceDefinition" | "ClusterServiceVersion", Difference::Removed) => Class::Breaking,
        (_, Difference::Added) => {
            let Some(csv) = object.as_csv() else { return privilege_if(starts_privileged(Deployment(*object))) };
            let admits = csv.webhooks().items().any(|hook| hook.get("type").str() != "ConversionWebhook");
            privilege_if(admits || csv.deployments().any(starts_privileged))
        }
        _ => Class::Notable,
    }
}

/// The class of a difference in `metadata/`.
pub fn in_metadata(trail: Trail<'_, '_>) -> Class {
    match trail.shape()[..] {
        ["annotations", key::PACKAGE] => breaking_if(trail.edit == Difference::Changed),
        ["annotations", name] if DISPLAY_ANNOTATIONS.contains(&name) => Class::Cosmetic,
        _ => Class::Notable,
    }
}

fn starts_privileged(workload: Deployment<'_>) -> bool {
    let pod = workload.pod();
    reach::pod_gains(Trail { steps: &[], old: super::walk::absent_in(pod), new: pod, edit: Difference::Added })
}

fn is_immutable(old: Object<'_>, new: Object<'_>, trail: Trail<'_, '_>) -> bool {
    immutable::changes(old, new).iter().filter(|refusal| refusal.refused).any(|refusal| {
        refusal
            .pointer
            .split('/')
            .skip(1)
            .zip(trail.steps)
            .all(|(token, step)| token == step.key() || step.key() == ITEM)
    })
}

fn in_crd(old: Crd<'_>, new: Crd<'_>, trail: Trail<'_, '_>) -> Class {
    let lost = |name: &str| {
        old.find_version(name).is_some_and(|was| new.find_version(name).is_none_or(|is| was.served && !is.served))
    };
    match trail.shape()[..] {
        ["spec", "group"] | ["spec", "names", "kind" | "plural"] => Class::Breaking,
        ["spec", "version"] => breaking_if(lost(trail.old.str())),
        ["spec", "versions", ITEM] | ["spec", "versions", ITEM, "served"] => {
            breaking_if(lost(trail.steps[2].old.get("name").str()))
        }
        ["spec", "preserveUnknownFields"] => breaking_if(trail.old.is_true()),
        ["spec", "versions", ITEM, "subresources", _] => {
            breaking_if(trail.edit == Difference::Removed && !new.is_v1beta1())
        }
        ["spec", "versions", ITEM, "deprecationWarning"] | [.., "additionalPrinterColumns", ITEM, "description"] => {
            Class::Cosmetic
        }
        _ => Class::Notable,
    }
}

fn breaking_if(holds: bool) -> Class {
    if holds { Class::Breaking } else { Class::Notable }
}

fn privilege_if(holds: bool) -> Class {
    if holds { Class::Privilege } else { Class::Notable }
}
