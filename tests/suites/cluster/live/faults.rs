//! `preflight` when the cluster answers badly, and on the faults that need no OLM to show.

use std::net::TcpListener;

use super::proxy::{Proxy, Response, in_pages_of};
use super::*;
use crate::support::kettle;

const KETTLES: &str = "kettles.kettle.example.com";
const INVALID: &str = "upgrade-existing-cr-invalid";
/// The installed release, which every object fits.
const FITS: &str = "kettle/1.0.0";
/// A release that only the last object does not fit.
const TIGHTER: &str = "kettle/1.1.0";

struct Scene<'a> {
    cluster: &'a Cluster,
    sandbox: Sandbox,
}

pub fn all(cluster: &Cluster) {
    let scene = Scene { cluster, sandbox: Sandbox::new() };
    kettle::releases(&scene.sandbox, &["", "schema: {/properties/litres/maximum: 8}"]);
    grant(cluster, "reader", "olmkit-preflight", &[KETTLES]);
    cluster.create_namespace("tea");
    scene.a_crd_in_the_bundle_serves_its_kind();
    install(cluster, scene.sandbox.path(FITS), "tea");
    for litres in 1..=9 {
        let kettle = json!({
            "apiVersion": "kettle.example.com/v1", "kind": "Kettle",
            "metadata": {"name": format!("k{litres}")}, "spec": {"litres": litres}, "status": {},
        });
        cluster.apply(&kettle, "tea").unwrap();
    }
    scene.it_only_reads();
    scene.what_is_installed_cannot_change_freely();
    scene.what_the_platform_makes_depends_on_the_platform();
    scene.unrelated_apis_leave_the_verdict_intact();
    scene.what_was_not_read_is_never_green();
    scene.a_list_survives_faults_in_its_middle();
    scene.a_server_that_is_not_there_gives_one_line();
}

impl Scene<'_> {
    fn run(&self, bundle: &str, kubeconfig: &str) -> Run {
        preflight(&self.sandbox, bundle, "tea", kubeconfig)
    }

    fn edited(&self, edit: &str, kubeconfig: &str) -> Run {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &[edit]);
        preflight(&sandbox, "kettle", "tea", kubeconfig)
    }

    #[track_caller]
    fn verdicts_hold(&self, kubeconfig: &str) -> Run {
        fails_on(self.run(TIGHTER, kubeconfig), INVALID, "1 object (`tea/k9`)");
        is_clean(self.run(FITS, kubeconfig))
    }

    fn a_crd_in_the_bundle_serves_its_kind(&self) {
        let reader = self.cluster.kubeconfig("reader");
        let native = |version| {
            format!("csv: {{/spec/nativeAPIs: [{{group: kettle.example.com, version: {version}, kind: Kettle}}]}}")
        };
        is_clean(self.edited(&native("v1"), &reader));
        self.edited(&native("v2"), &reader).exits(1).says("upgrade-native-api-missing").says("kettle.example.com/v2");
    }

    fn it_only_reads(&self) {
        let proxy = Proxy::start(self.cluster, "admin", |request, forward| Some(forward(&request)));
        assert_eq!(self.verdicts_hold(&proxy.kubeconfig).json()["notChecked"], json!([]));
        assert!(proxy.seen().iter().all(|request| request.method == "GET"));
    }

    fn what_is_installed_cannot_change_freely(&self) {
        let reader = self.cluster.kubeconfig("reader");
        let secret = |kind| {
            format!("{{apiVersion: v1, kind: Secret, metadata: {{name: brew}}, type: {kind}, stringData: {{a: b}}}}")
        };
        self.cluster.apply(&yaml(&secret("Opaque")), "tea").unwrap();
        is_clean(self.edited(&format!("files: {{manifests/s.yaml: {}}}", secret("Opaque")), &reader));
        let renamed = "{crd: {/metadata/name: pots.kettle.example.com, /spec/names/plural: pots}, \
            csv: {/spec/customresourcedefinitions/owned/0/name: pots.kettle.example.com}}";
        let relabelled = "deployment: {/spec/selector/matchLabels/app: pot, /spec/template/metadata/labels/app: pot}";
        for (edit, rule, message) in [
            ("crd: {/spec/scope: Cluster}", "upgrade-crd-scope-changed", "Namespaced"),
            (renamed, "upgrade-crd-renamed", KETTLES),
            (relabelled, "upgrade-deployment-selector-changed", "kettle"),
            (
                &format!("files: {{manifests/s.yaml: {}}}", secret("example.com/tea")),
                "upgrade-secret-type-changed",
                "brew",
            ),
            ("schema: {/properties/litres: ~remove}", "upgrade-field-removed", "`spec.litres` from 9 objects"),
        ] {
            fails_on(self.edited(edit, &reader), rule, message);
        }
        is_clean(self.edited("schema: {/properties/blend: ~remove}", &reader));
    }

    fn what_the_platform_makes_depends_on_the_platform(&self) {
        let reader = self.cluster.kubeconfig("reader");
        let bound = |role: &str| {
            let binding = format!(
                "{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {{name: b}}, \
                 roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: '{role}'}}}}"
            );
            self.edited(&format!("files: {{manifests/b.yaml: {binding}}}"), &reader)
        };
        is_clean(bound("system:auth-delegator"));
        fails_on(bound("system:auth-delegater"), "reference-role-missing", "system:auth-delegater");

        let sandboxed = "pod: {/runtimeClassName: sandboxed}";
        fails_on(self.edited(sandboxed, &reader), "reference-runtime-class-missing", "`sandboxed`");
        let class = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandboxed}, handler: sandboxed}";
        self.cluster.apply(&yaml(class), "").unwrap();
        is_clean(self.edited(sandboxed, &reader));

        let served = "{container: {/envFrom: [{secretRef: {name: tls}}]}, files: {manifests/s.yaml: {apiVersion: v1, \
            kind: Service, spec: {selector: {app: kettle}, ports: [{port: 443}]}, \
            metadata: {name: kettle, annotations: {service.beta.openshift.io/serving-cert-secret-name: tls}}}}}";
        fails_on(self.edited(served, &reader), "reference-secret-missing", "`tea/tls`");
        define(self.cluster, &open_crd("operator.openshift.io", "ServiceCA", &["v1"]));
        is_clean(self.edited(served, &reader));
    }

    fn unrelated_apis_leave_the_verdict_intact(&self) {
        let service = yaml(
            "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.cups.example.com},
              spec: {group: cups.example.com, version: v1, groupPriorityMinimum: 10, versionPriority: 10,
                     service: {namespace: tea, name: absent}}}",
        );
        self.cluster.apply(&service, "").unwrap();
        let reader = self.cluster.kubeconfig("reader");
        eventually("the API is stale", || self.run(FITS, &reader).stdout.contains("cups.example.com/v1"));
        self.verdicts_hold(&reader).says("stale");
        let uses_it = "csv: {/spec/nativeAPIs: [{group: cups.example.com, version: v1, kind: Cup}]}";
        self.edited(uses_it, &reader).exits(2).says("whether the cluster serves Cup");

        let without_aggregation = Proxy::start(self.cluster, "reader", |mut request, forward| {
            request.headers.retain(|(name, _)| name != "accept");
            let is_unrelated =
                ["/apis/batch", "/pods", "/apis/monitoring"].iter().any(|api| request.path.contains(api));
            Some(if is_unrelated { Response::fault(400) } else { forward(&request) })
        });
        self.verdicts_hold(&without_aggregation.kubeconfig);
        assert!(without_aggregation.seen().iter().any(|request| request.path == "/apis/kettle.example.com/v1"));
        self.edited(uses_it, &without_aggregation.kubeconfig).exits(2).says("503");
        let uses_batch = "csv: {/spec/nativeAPIs: [{group: batch, version: v1, kind: Job}]}";
        self.edited(uses_batch, &without_aggregation.kubeconfig).exits(2).says("400");
        delete(self.cluster, &service, "");
    }

    fn what_was_not_read_is_never_green(&self) {
        grant(self.cluster, "migrator", "olmkit-preflight", &["others.kettle.example.com"]);
        let limited = self.cluster.kubeconfig("migrator");
        self.run(TIGHTER, &limited).exits(2).says(&format!("cannot list {KETTLES}")).says("403");
        fails_on(self.edited("crd: {/spec/scope: Cluster}", &limited), "upgrade-crd-scope-changed", "");
        self.run(FITS, &self.cluster.kubeconfig("nobody")).exits(2).says("cannot get customresourcedefinitions");
        self.run(FITS, &self.cluster.kubeconfig("stranger")).exits(2).says("credentials");
        for status in [400, 403, 404, 405, 410, 429, 503] {
            let proxy = Proxy::failing(self.cluster, "reader", "/v1/kettles", status);
            let run = self.run(FITS, &proxy.kubeconfig).exits(2);
            assert!(text(&run.json()["notChecked"][0]["why"]).contains(&status.to_string()), "{}", run.stdout);
        }
        for (path, status) in [("/version", 403), ("/deployments/", 503), ("/apis", 503)] {
            self.run(FITS, &Proxy::failing(self.cluster, "reader", path, status).kubeconfig).exits(2).says("injected");
        }
        let broken = Proxy::failing(self.cluster, "reader", "/v1/kettles", 500);
        fails_on(self.run(FITS, &broken.kubeconfig), "upgrade-cr-list-failed", KETTLES);
        for page in [json!({"kind": "Status"}), json!({"items": [], "metadata": {"continue": "again"}})] {
            let proxy = Proxy::start(self.cluster, "reader", move |request, forward| {
                Some(if request.path.contains("/v1/kettles") { Response::ok(page.clone()) } else { forward(&request) })
            });
            self.run(FITS, &proxy.kubeconfig).exits(2).says("not what an API server sends");
        }
    }

    fn a_list_survives_faults_in_its_middle(&self) {
        // By the number of the request for a later page; 0 hangs up.
        let mut script = [200, 429, 429, 200, 410, 503, 200, 0, 401].into_iter();
        let proxy = Proxy::start(self.cluster, "reader", move |request, forward| {
            match request.path.contains("continue=").then(|| script.next()).flatten() {
                Some(0) => None,
                Some(200) | None => Some(forward(&in_pages_of(2, &request))),
                Some(status) => Some(Response::fault(status)),
            }
        });
        let run = self.edited("schema: {/properties/litres/maximum: 0}", &proxy.kubeconfig);
        fails_on(run, INVALID, "9 objects");
        assert_eq!(proxy.seen().iter().filter(|request| request.path.ends_with("kettles?limit=500")).count(), 2);
    }

    fn a_server_that_is_not_there_gives_one_line(&self) {
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let kubeconfig = self.cluster.kubeconfig_for("reader", &format!("https://{}", silent.local_addr().unwrap()));
        let run = self.run(FITS, &kubeconfig).exits(2).says("no answer within 7 s");
        assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1));

        let vanishing = Proxy::start(self.cluster, "reader", {
            let mut left = 4_u32;
            move |request, forward| {
                left = left.checked_sub(1)?;
                Some(forward(&request))
            }
        });
        self.run(FITS, &vanishing.kubeconfig).exits(2);
    }
}
