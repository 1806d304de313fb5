//! `preflight --platform olm-v1`, and `doctor` on ClusterExtensions.

use super::records::{self, with};
use super::*;
use crate::support::kettle;

const KETTLES: &str = "kettles.kettle.example.com";
const EXISTS: &str = "preflight-object-exists";

struct Scene<'a>(&'a Cluster);

pub fn all(cluster: &Cluster) {
    cluster.create_namespace("next");
    grant(cluster, "nobody", "olmkit-preflight-v1", &[KETTLES]);
    let scene = Scene(cluster);
    scene.what_exists_must_be_handed_over();
    scene.a_namespace_that_an_object_keeps_must_exist();
    scene.each_object_of_a_list_is_compared();
    with(cluster, &[records::extension("next", "")], "", || {
        scene.schemas_are_compared_with_the_clusters();
        scene.doctor(&[]).exits(0).says("1 ClusterExtension");
    });
    scene.olms_words_name_the_rule();
    scene.a_stored_version_is_migrated();
}

fn handed_to(extension: &str) -> Value {
    let annotations = json!({"meta.helm.sh/release-name": extension, "meta.helm.sh/release-namespace": "next"});
    json!({"metadata": {"labels": {"app.kubernetes.io/managed-by": "Helm"}, "annotations": annotations}})
}

impl Scene<'_> {
    fn preflight(&self, edit: &str) -> Run {
        let (sandbox, kubeconfig) = (Sandbox::new(), self.0.kubeconfig("nobody"));
        kettle::releases(&sandbox, &[edit]);
        sandbox.json(&["preflight", "kettle", "--platform=olm-v1", "-n", "next", "--kubeconfig", &kubeconfig])
    }

    fn doctor(&self, more: &[&str]) -> Run {
        Sandbox::new().json(&[&["doctor", "-n", "next", "--kubeconfig", &self.0.kubeconfig("migrator")], more].concat())
    }

    fn what_exists_must_be_handed_over(&self) {
        let crd = format!("{CRDS}/{KETTLES}");
        fails_on(self.preflight(""), EXISTS, KETTLES);
        patch(self.0, &crd, &handed_to("samovar"));
        assert_eq!(self.preflight("").exits(0).findings_of(EXISTS)[0]["severity"], "warning");
        patch(self.0, &crd, &handed_to("kettle"));
        is_clean(self.preflight(""));
        let account = yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle}}");
        fails_on(with(self.0, &[account], "next", || self.preflight("")), EXISTS, "`next/kettle`");

        let webhook = "csv: {/spec/webhookdefinitions: [{type: ValidatingAdmissionWebhook, containerPort: 443, \
            generateName: v.kettle.example.com, deploymentName: kettle, sideEffects: None, admissionReviewVersions: [v1]}]}";
        fails_on(self.preflight(webhook), "upgrade-kind-not-served", "cert-manager.io");
        is_clean(self.preflight("csv: {/spec/minKubeVersion: 1.99.0}"));
    }

    fn a_namespace_that_an_object_keeps_must_exist(&self) {
        let scaler = |namespace: &str| {
            let kind = "apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler";
            let run = self.preflight(&format!(
                "files: {{manifests/vpa.yaml: {{{kind}, metadata: {{name: kettle, namespace: {namespace}}}}}}}"
            ));
            run.findings_of("v1-namespace-kept").iter().filter(|it| it["severity"] == "error").count()
        };
        assert_eq!([scaler("absent"), scaler("default")], [1, 0]);
    }

    fn each_object_of_a_list_is_compared(&self) {
        let sandbox = Sandbox::new();
        let map = |name: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
        let list = json!({"apiVersion": "v1", "kind": "List", "items": [map("there"), map("absent")]});
        let bundle = kettle::package(&sandbox, &[json!({"files": {"manifests/maps.yaml": list}})]).remove(0);
        let run =
            with(self.0, &[map("there")], "next", || super::drift::diff(self.0, &sandbox, &bundle, "next", "admin"));
        let changes = run.json()["changes"].take();
        let of_list = items(&changes).iter().filter(|it| ["List", "ConfigMap"].contains(&text(&it["kind"])));
        assert_eq!(of_list.map(|it| text(&it["name"])).collect::<Vec<_>>(), ["absent"]);
    }

    fn schemas_are_compared_with_the_clusters(&self) {
        is_clean(self.preflight("schema: {/properties/lid: {type: string}}")).says("installed already");
        let default = "schema: {/properties/blend/default: assam}";
        fails_on(self.preflight(default), "upgrade-default-changed", "since what the cluster has");
        let off = json!({"spec": {"install": {"preflight": {"crdUpgradeSafety": {"enforcement": "None"}}}}});
        patch(self.0, &format!("/apis/{}/v1/clusterextensions/kettle", records::V1), &off);
        is_clean(self.preflight(default));

        let mut dropped = open_crd("next.example.com", "Cosy", &["v1"]);
        dropped["metadata"]["labels"] = json!({"olm.operatorframework.io/owner-name": "kettle"});
        fails_on(with(self.0, &[dropped], "", || self.preflight("")), "v1-crd-deleted", "cosys.next.example.com");
    }

    fn olms_words_name_the_rule(&self) {
        for (message, rule, way_out) in [
            (
                "CustomResourceDefinition 'kettles.kettle.example.com' already exists in namespace '' and cannot be \
                 managed by operator-controller",
                EXISTS,
                "meta.helm.sh/release-name",
            ),
            (
                "validating upgrade for CRD \"kettles.kettle.example.com\": v1: ^.spec.blend: default: default added \
                 when there was none previously : \"assam\"",
                "upgrade-default-changed",
                "crdUpgradeSafety",
            ),
            (r#"v1: ^.spec.size: type: type changed : "integer" -> "string""#, "upgrade-type-changed", "publisher"),
            ("v1: ^.spec.size: maximum: maximum decreased : 100 -> 10", "upgrade-maximum-lowered", "publisher"),
            (r#"v1 -> v2: ^.spec.lid: type: type changed : "string" -> """#, "upgrade-served-versions-differ", "v2"),
            (
                "existingFieldRemoval: removed field : v1.^.spec.note\n\
                 v1: ^.spec.note: type: type changed : \"string\" -> \"\"",
                "upgrade-field-removed",
                "spec.note",
            ),
            ("unsupported bundle: bundle does not support AllNamespaces install mode", "v1-install-mode", "publisher"),
            (r#"failed to create resource: namespaces "tea" not found"#, "v1-namespace-kept", "metadata.namespace"),
            ("something new", "doctor-stuck", "something new"),
        ] {
            let run = with(self.0, &[records::extension("next", message)], "", || self.doctor(&[]));
            fails_on(run.says(way_out), rule, "ClusterExtension `kettle`");
        }
    }

    fn a_stored_version_is_migrated(&self) {
        let crd = "jugs.next.example.com";
        [["v1", "v2"], ["v2", "v1"]].iter().for_each(|it| define(self.0, &open_crd("next.example.com", "Jug", it)));
        grant(self.0, "migrator", "olmkit-repair", &[crd]);
        let message =
            format!("validating upgrade for CRD \"{crd}\": storedVersionRemoval: stored versions removed : [v1]");
        with(self.0, &[records::extension("next", &message)], "", || {
            fails_on(self.doctor(&[]), "upgrade-stored-version-removed", crd);
            self.doctor(&["--repair", "--yes", "--settle=0"]).exits(0);
            assert_eq!(stored_versions(self.0, crd), json!(["v2"]));
            self.doctor(&[]).exits(0).says("waits for OLM's next attempt");
        });
    }
}
