//! `preflight` where OLM's resources exist. The CRDs here only hold them; no controller acts on them.

use super::proxy::Proxy;
use super::*;
use crate::support::kettle;

const OLM: &str = "operators.coreos.com";

struct Scene<'a>(&'a Cluster);

fn object(version: &str, kind: &str, name: &str, rest: &str) -> Value {
    let mut object = yaml(rest);
    (object["apiVersion"], object["kind"]) = (json!(format!("{OLM}/{version}")), json!(kind));
    object["metadata"]["name"] = json!(name);
    object
}

fn group(name: &str, spec: &str) -> Value {
    object("v1", "OperatorGroup", name, &format!("spec: {spec}"))
}

fn csv(name: &str, role: &str, api: &str) -> Value {
    let spec = format!("spec: {{version: 0.9.0, customresourcedefinitions: {{{role}: [{api}]}}}}");
    object("v1alpha1", "ClusterServiceVersion", name, &spec)
}

const KETTLE: &str = "{name: kettles.kettle.example.com, version: v1, kind: Kettle}";
const LEAF: &str = "{name: leaves.tea.example.com, version: v1, kind: Leaf}";

pub fn all(cluster: &Cluster) {
    records::define_kinds(cluster);
    define(cluster, &open_crd("packages.operators.coreos.com", "PackageManifest", &["v1"]));
    cluster.create_namespace("coffee");
    let scene = Scene(cluster);
    scene.the_group_decides_the_install_mode();
    cluster.apply(&group("all", "{}"), "tea").unwrap();
    scene.an_api_has_one_owner();
    scene.the_installed_release_has_a_say();
    scene.a_deployment_has_one_operator();
    scene.requirements_are_met_by_operators_or_catalogs();
    let denied = Proxy::failing(cluster, "reader", "/clusterserviceversions", 403);
    scene.run_as("", &denied.kubeconfig).exits(2).says("cannot list clusterserviceversions");
}

impl Scene<'_> {
    fn run_as(&self, edit: &str, kubeconfig: &str) -> Run {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &[edit]);
        preflight(&sandbox, "kettle", "tea", kubeconfig)
    }

    fn run(&self, edit: &str) -> Run {
        self.run_as(edit, &self.0.kubeconfig("reader"))
    }

    /// What `run` gives while these objects exist, each in its namespace.
    fn with<T>(&self, objects: &[(Value, &str)], run: impl FnOnce() -> T) -> T {
        objects.iter().for_each(|(object, namespace)| drop(self.0.apply(object, namespace).unwrap()));
        let outcome = run();
        objects.iter().for_each(|(object, namespace)| delete(self.0, object, namespace));
        outcome
    }

    fn the_group_decides_the_install_mode(&self) {
        assert_eq!(self.run("").exits(0).findings_of("preflight-operator-group")[0]["severity"], "warning");
        let under = |spec: &str, edit: &str| self.with(&[(group("g", spec), "tea")], || self.run(edit));
        is_clean(under("{}", ""));
        is_clean(under("{targetNamespaces: [tea]}", "csv: {/spec/installModes/0/supported: true}"));
        for (targets, mode) in
            [("[tea]", "OwnNamespace"), ("[coffee]", "SingleNamespace"), ("[a, b]", "MultiNamespace")]
        {
            fails_on(under(&format!("{{targetNamespaces: {targets}}}"), ""), "upgrade-install-mode-dropped", mode);
        }
        under("{selector: {matchLabels: {a: b}}}", "").exits(2).says("the install mode");
        under("{serviceAccountName: installer}", "").exits(2).says("`installer`");
        let two = self.with(&[(group("a", "{}"), "tea"), (group("b", "{}"), "tea")], || self.run(""));
        fails_on(two, "preflight-operator-group", "`a` and `b`");

        let beside = |targets: &str| {
            let objects = [
                (group("g", "{targetNamespaces: [tea]}"), "tea"),
                (group("g", &format!("{{targetNamespaces: {targets}}}")), "coffee"),
                (csv("samovar.v1", "owned", KETTLE), "coffee"),
            ];
            self.with(&objects, || self.run("csv: {/spec/installModes/0/supported: true}"))
        };
        is_clean(beside("[coffee]"));
        fails_on(beside("[coffee, tea]"), "upgrade-owned-api-conflict", "`coffee/samovar.v1`");
    }

    fn an_api_has_one_owner(&self) {
        let mut rival = csv("samovar.v1", "owned", KETTLE);
        fails_on(self.with(&[(rival.clone(), "tea")], || self.run("")), "upgrade-owned-api-conflict", "samovar.v1");
        let subscription =
            object("v1alpha1", "Subscription", "s", "{spec: {name: kettle}, status: {installedCSV: samovar.v1}}");
        is_clean(self.with(&[(rival.clone(), "tea"), (subscription, "tea")], || self.run("")))
            .says("replacing `samovar.v1`");
        rival["metadata"]["labels"] = json!({"olm.copiedFrom": "elsewhere"});
        is_clean(self.with(&[(rival, "coffee")], || self.run("")));

        let user = csv("cafe.v1", "required", &KETTLE.replace("v1", "v1beta1"));
        let run = self.with(&[(user, "coffee")], || self.run(""));
        fails_on(run, "upgrade-owned-version-not-served", "`coffee/cafe.v1`");
    }

    fn a_deployment_has_one_operator(&self) {
        let beside = |deployment: &str, namespace| {
            let mut rival = csv("samovar.v1", "owned", LEAF);
            rival["spec"]["install"] = json!({"spec": {"deployments": [{"name": deployment}]}});
            self.with(&[(rival, namespace)], || self.run(""))
        };
        fails_on(beside("kettle", "tea"), "preflight-deployment-taken", "`tea/samovar.v1`");
        is_clean(beside("samovar", "tea"));
        is_clean(beside("kettle", "coffee"));
    }

    fn the_installed_release_has_a_say(&self) {
        self.with(&[(csv("kettle.v0.9.0", "owned", LEAF), "tea")], || {
            let sandbox = Sandbox::new();
            kettle::releases(&sandbox, &[""]);
            let reader = self.0.kubeconfig("reader");
            is_clean(sandbox.json(&["preflight", "kettle", "--kubeconfig", &reader])).says("namespace `tea`");

            let under = |rest: &str| {
                self.with(&[(object("v2", "OperatorCondition", "kettle.v0.9.0", rest), "tea")], || self.run(""))
            };
            let busy =
                "status: {conditions: [{type: Upgradeable, status: 'False', observedGeneration: 1, message: boiling}]}";
            fails_on(under(busy), "upgrade-not-upgradeable", "boiling");
            is_clean(under(&busy.replace("False", "True")));
            is_clean(under(&format!("{busy}\nspec: {{overrides: [{{type: Upgradeable, status: 'True'}}]}}")));

            let run = self.with(&[(csv("cafe.v1", "required", LEAF), "tea")], || self.run(""));
            fails_on(run, "upgrade-owned-api-dropped", "Leaf");

            let owner =
                "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, name: kettle.v0.9.0, uid: u}";
            let map = yaml(&format!(
                "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: old, ownerReferences: [{owner}]}}}}"
            ));
            let run = self.with(&[(map, "tea")], || self.run("container: {/envFrom: [{configMapRef: {name: old}}]}"));
            fails_on(run, "reference-config-map-missing", "deleted together");

            let account = format!(
                "{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: kettle, ownerReferences: [{owner}]}}}}"
            );
            let shipped = "{csv: {/spec/install/spec/permissions: [], /spec/install/spec/clusterPermissions: []}, \
                files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle}}}}";
            self.with(&[(yaml(&account), "tea")], || {
                fails_on(self.run(shipped), "upgrade-account-lost", "`kettle`");
                is_clean(self.run(""));
            });
        });
    }

    fn requirements_are_met_by_operators_or_catalogs(&self) {
        let (sandbox, namespace) = (Sandbox::new(), "parts");
        let bundle =
            kettle::releases(&sandbox, &[&format!("csv: {{/spec/customresourcedefinitions/required: [{LEAF}]}}")]);
        let required = &json!([yaml(LEAF)]);
        self.0.create_namespace(namespace);
        let mut leaves = open_crd("tea.example.com", "Leaf", &["v1"]);
        (leaves["metadata"]["name"], leaves["spec"]["names"]["plural"]) =
            (json!("leaves.tea.example.com"), json!("leaves"));
        define(self.0, &leaves);
        let listed = |package: &str, owned: &Value| {
            let channel = json!({"currentCSVDesc": {"customresourcedefinitions": {"owned": owned}}});
            let manifest = json!({
                "apiVersion": "packages.operators.coreos.com/v1", "kind": "PackageManifest",
                "metadata": {"name": package}, "status": {"channels": [channel]},
            });
            (manifest, namespace)
        };
        let run = || preflight(&sandbox, &bundle[0], namespace, &self.0.kubeconfig("reader"));
        let stays_open =
            |run: Run| assert_eq!(run.exits(0).findings_of("reference-dependency")[0]["severity"], "warning");
        self.0.apply(&group("all", "{}"), namespace).unwrap();
        stays_open(run());
        self.with(&[listed("kettle", &json!([]))], || {
            fails_on(run(), "reference-dependency", "no catalog offers");
            stays_open(self.with(&[listed("parts", required)], run));
            is_clean(self.with(&[(csv("parts.v1", "owned", &required[0].to_string()), namespace)], run));
        });

        let mut leaves = csv("leaves.v0.9.0", "owned", LEAF);
        leaves["metadata"]["labels"] = json!({"operators.coreos.com/leaves.tea": ""});
        let needs = |range: &str| {
            let dependency = format!("{{type: olm.package, value: {{packageName: leaves, version: '{range}'}}}}");
            self.run(&format!("files: {{metadata/dependencies.yaml: {{dependencies: [{dependency}]}}}}"))
        };
        self.with(&[(leaves, "tea")], || {
            is_clean(needs(">=0.9.0"));
            stays_open(needs(">=1.0.0"));
        });
    }
}
