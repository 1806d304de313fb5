//! A rendered object in full, as it stands on the cluster.

use serde_json::{Value, json};

use super::{Created, Origin, Rendered, webhooks};
use crate::k8s::decode;
use crate::olm::install::InstallMode;
use crate::olm::kinds;
use crate::olm::platform::Olm;
use crate::yaml::Part;

/// The annotation that lists the fields of an object which only a cluster can fill in.
pub const LEFT_OPEN: &str = "olmkit/filled-by-cluster";

impl Rendered {
    /// The object with its namespace, OLM's labels and a CRD's conversion. It has no owner references, which need a
    /// uid, and no label that holds a hash or names the Subscription or the ClusterExtension.
    pub fn to_json(&self, created: &Created) -> Value {
        let object = created.object();
        let mut whole = Part::from(*object);
        whole.set("status", Part::default());
        // OLM v0 decodes these kinds into their v1 structures, whatever version is written.
        let built_in = kinds::supported(object.kind()).filter(|kind| decode::shape_of(kind.kind).is_some());
        if let Some(kind) =
            built_in.filter(|it| self.olm() == Olm::V0 && matches!(it.group, "" | crate::k8s::kinds::RBAC))
        {
            whole.set("apiVersion", if kind.group.is_empty() { "v1".to_owned() } else { format!("{}/v1", kind.group) });
        }
        let namespace = created.elsewhere.as_deref().unwrap_or(&self.placement.namespace);
        whole.key("metadata").set("namespace", created.is_namespaced().then_some(namespace));
        for (key, value) in self.labels(created) {
            whole.path("metadata.labels").set(key, value);
        }
        if let Some(hook) = self.conversion_hook(created) {
            whole.key("spec").set("conversion", webhooks::conversion(hook, &self.placement));
            if self.olm() == Olm::V1 {
                let certificate = webhooks::certificate_of(hook, &self.placement);
                whole.path("metadata.annotations").set(webhooks::INJECT_CA, certificate);
            }
        }
        whole.finish(*object).root().to_json()
    }

    /// Like [`Self::to_json`], with [`LEFT_OPEN`] where there is something to list.
    pub fn to_marked_json(&self, created: &Created) -> Value {
        let (mut whole, open) = (self.to_json(created), self.left_open(created));
        if !open.is_empty() {
            json_patch::merge(&mut whole, &json!({"metadata": {"annotations": {LEFT_OPEN: open.join(", ")}}}));
        }
        whole
    }

    fn conversion_hook(&self, created: &Created) -> Option<crate::yaml::Node<'_>> {
        Some(self.csv()?.conversion_of(created.object().as_crd()?.name())?.0)
    }

    /// Sources: operator-lifecycle-manager v0.46, `ExecutePlan` and `pkg/controller/install`; Helm 3, `pkg/action/validate.go`.
    fn labels<'a>(&'a self, created: &'a Created) -> Vec<(&'static str, &'a str)> {
        if self.olm() == Olm::V1 {
            return vec![
                ("app.kubernetes.io/managed-by", "Helm"),
                ("olm.operatorframework.io/owner-kind", "ClusterExtension"),
            ];
        }
        let names_owner = match created.origin {
            Origin::Permissions => created.kind() != "ServiceAccount",
            Origin::Promoted | Origin::Deployment | Origin::Webhook => true,
            Origin::Serving => !created.is_namespaced(),
            Origin::Manifest => {
                !created.is_namespaced()
                    && !matches!(created.kind(), "CustomResourceDefinition" | "ClusterRole" | "ClusterRoleBinding")
            }
            Origin::Condition | Origin::UserRole => false,
        };
        let mut labels = vec![("olm.managed", "true")];
        if let Some(csv) = self.csv().filter(|_| names_owner) {
            labels.extend([("olm.owner", csv.name()), ("olm.owner.kind", "ClusterServiceVersion")]);
            // A role in a watched namespace belongs to the copy of the CSV there.
            let home = self.placement.namespace.as_str();
            labels.push(("olm.owner.namespace", created.elsewhere.as_deref().unwrap_or(home)));
            labels.extend(created.elsewhere.is_some().then_some(("olm.copiedFrom", home)));
        }
        labels
    }

    /// The fields that only a cluster can fill in, or that stand here in another form.
    pub fn left_open(&self, created: &Created) -> Vec<&'static str> {
        let on_v0 = self.olm() == Olm::V0;
        let is_own = |kind: &str| created.origin != Origin::Manifest && created.kind().ends_with(kind);
        let serves = || self.csv().is_some_and(|csv| csv.served_by(Olm::V0, created.name()).next().is_some());
        let is_selective = on_v0 && self.placement.mode != InstallMode::AllNamespaces;
        let fields = [
            ("metadata.name", created.has_generated_name),
            ("data", is_own("Secret")),
            ("metadata.annotations[olmcahash]", is_own("Secret")),
            ("spec.caBundle", is_own("APIService")),
            ("webhooks[0].clientConfig.caBundle", is_own("WebhookConfiguration")),
            ("webhooks[0].namespaceSelector", is_own("WebhookConfiguration") && is_selective),
            ("spec.conversion.webhook.clientConfig.caBundle", self.conversion_hook(created).is_some()),
            ("spec.template.metadata.annotations[olm.operatorGroup]", is_own("Deployment") && on_v0),
            ("spec.template.metadata.annotations[operatorframework.io/properties]", is_own("Deployment") && on_v0),
            ("spec.template.metadata.annotations[olmcahash]", is_own("Deployment") && on_v0 && serves()),
        ];
        fields.into_iter().filter_map(|(field, is_open)| is_open.then_some(field)).collect()
    }
}
