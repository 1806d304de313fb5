//! The kinds and identities of a bundle's objects.

use foldhash::HashMap;

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::{Object, removals};
use crate::olm::kinds;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::text::closest;

rules! {
    UNSUPPORTED_KIND: "bundle-unsupported-kind", Default, Error,
        "An object is of a kind that OLM does not install.",
        "The InstallPlan fails, with a message that names no object. That holds for PodMonitor too, although \
         operator-sdk accepts it.",
        "have the operator create it, or ship it beside the bundle", V0;
    WRONG_GROUP: "bundle-kind-wrong-group", Default, Error,
        "An object has the name of a supported kind, but belongs to another API group.",
        "OLM goes by the kind alone. It takes a ConfigMap, Secret, ServiceAccount or RBAC object for the built-in \
         one, which is a warning; the others fail or become something else.",
        "correct `apiVersion`, or have the operator create the object", V0;
    NAMESPACE_SET: "object-namespace-set", Default, Warning,
        "An object names a namespace.",
        "OLM puts it in the install namespace whatever it says, and operator-sdk refuses the bundle.",
        "remove `metadata.namespace`; an object that is meant for another namespace cannot be in a bundle";
    DUPLICATE: "bundle-object-duplicate", Default, Error,
        "Two objects have the same kind and name.",
        "Both land in one place, so one overwrites the other. If they are alike nothing is lost, which is a warning.",
        "rename or remove one", V0;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let mut seen = HashMap::default();
    // CSVs and CRDs have rules of their own for all of this.
    for object in context.bundle.objects().filter(|object| object.as_csv().is_none() && object.as_crd().is_none()) {
        check_kind(object, findings);
        let namespace = object.at("metadata.namespace");
        if !namespace.is_empty() {
            let message = format!("{object} names the namespace `{}`, which is overwritten", namespace.text());
            findings
                .add(&NAMESPACE_SET, namespace, message)
                .hub_only()
                .fix(fixes::remove(namespace, &format!("the namespace of {object}")));
        }
        if let Some(earlier) = seen.insert((object.kind(), object.name()), object).filter(|_| !object.name().is_empty())
        {
            let draft = findings
                .add(&DUPLICATE, object, format!("{object} is in the bundle twice"))
                .related(earlier, "this is the other");
            if alike(earlier, object) {
                let is_copy = earlier.node() == object.node();
                draft.severity(Severity::Warning).fix(fixes::delete_manifest(context.bundle, object, is_copy));
            }
        }
    }
}

/// Whether both have the same effect, their metadata aside.
fn alike(a: Object<'_>, b: Object<'_>) -> bool {
    let mut keys = a.entries().chain(b.entries()).map(|(key, _)| key);
    keys.all(|key| matches!(key, "apiVersion" | "metadata" | "status") || a.get(key) == b.get(key))
}

fn check_kind(object: Object<'_>, findings: &mut Findings) {
    let Some(supported) = kinds::supported(object.kind()) else {
        if object.is("operators.coreos.com", "Subscription") {
            let draft =
                findings.add(&UNSUPPORTED_KIND, object.get("kind"), format!("{object} is no kind for a bundle"));
            draft.help("require the package in `metadata/dependencies.yaml`").hub_only();
            return;
        }
        let draft = findings.add(&UNSUPPORTED_KIND, object.get("kind"), format!("OLM cannot install {object}"));
        let near = closest(object.kind(), kinds::SUPPORTED.iter().map(|supported| supported.kind));
        match (object.kind(), near) {
            ("Deployment", _) => draft.help("move it to the CSV's `spec.install.spec.deployments`"),
            ("List", _) => draft.help("give each item a file of its own"),
            ("PodMonitor", _) => draft.help("use a Service and a ServiceMonitor"),
            (kind, _) if kind.ends_with("WebhookConfiguration") => {
                draft.help("use the CSV's `spec.webhookdefinitions`")
            }
            (_, Some(near)) => draft.help(format!("did you mean `{near}`?")),
            (_, None) => draft,
        };
        return;
    };
    if object.group() != supported.group && removals::find(object.api_version(), object.kind()).is_none() {
        let group =
            if supported.group.is_empty() { "the core group".to_owned() } else { format!("`{}`", supported.group) };
        let message = format!("{object} is of `{}`, but OLM knows that kind in {group}", object.api_version());
        let draft = findings.add(&WRONG_GROUP, object.get("apiVersion"), message);
        if supported.group == crate::k8s::kinds::RBAC
            || matches!(supported.kind, "ConfigMap" | "Secret" | "ServiceAccount")
        {
            draft.severity(Severity::Warning);
        }
    }
}
