//! The cases that real OLM ran. Each upgrade gets OLM's verdict, and each case that is only a warning offline is
//! tried on a cluster where the fault bites and on one where it does not.

use super::super::proxy::{Proxy, Response};
use super::*;
use crate::services::{table, testdata};

struct Case<'a> {
    cluster: &'a Cluster,
    sandbox: Sandbox,
    name: &'a str,
    /// What real OLM did.
    outcome: &'a str,
    /// Whether it is only a warning offline.
    is_open: bool,
    namespace: &'a str,
    /// Oldest first.
    releases: Vec<String>,
    existing: Vec<Value>,
}

pub fn all(cluster: &Cluster) {
    let rows = table("cases/expected.tsv");
    let is_judged = |case: &Case<'_>| case.is_open || (case.releases.len() > 1 && case.outcome != "catalog-fails");
    let cases: Vec<_> = rows.iter().map(|row| Case::new(cluster, row)).filter(is_judged).collect();
    assert!(cases.iter().any(|case| case.is_open) && cases.iter().any(|case| !case.is_open));
    let defined: Vec<Value> = cases.iter().flat_map(|case| crds(case.newest())).collect();
    grant(cluster, "reader", "olmkit-preflight", &defined.iter().map(name).collect::<Vec<_>>());
    // The server holds back each write to a CRD that is only seconds old, so these wait side by side.
    thread::scope(|scope| cases.iter().for_each(|case| drop(scope.spawn(|| case.set_up()))));
    for case in &cases {
        println!("{}", case.name);
        if case.is_open {
            case.judge();
        } else {
            case.run().exits(i32::from(case.outcome != "ok"));
        }
    }
}

impl<'a> Case<'a> {
    fn new(cluster: &'a Cluster, row: &'a [String]) -> Self {
        let dir = testdata(&format!("cases/{}", row[0]));
        let paths = fs::read_dir(&dir).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
        let mut releases: Vec<_> = paths.map(|path| path.to_string_lossy().into_owned()).collect();
        releases.sort();
        let existing = documents(&fs::read_to_string(format!("{dir}/existing.yaml")).unwrap_or_default());
        Self {
            cluster,
            sandbox: Sandbox::new(),
            name: &row[0],
            outcome: &row[1],
            is_open: row[2] == "warning",
            namespace: &row[3],
            releases,
            existing,
        }
    }

    fn newest(&self) -> &str {
        self.releases.last().unwrap()
    }

    fn set_up(&self) {
        self.cluster.create_namespace(self.namespace);
        // What fails in a case about `skipRange` is the jump from the first release.
        let installed = if self.name.contains("skiprange") { 1 } else { self.releases.len() - 1 };
        self.releases[..installed].iter().for_each(|old| install(self.cluster, old, self.namespace));
        self.existing.iter().for_each(|object| drop(self.cluster.apply(object, self.namespace).unwrap()));
    }

    fn run(&self) -> Run {
        preflight(&self.sandbox, self.newest(), self.namespace, &self.cluster.kubeconfig("reader"))
    }

    fn shipped(&self, kind: &str) -> Value {
        manifests(self.newest()).into_iter().find(|object| text(&object["kind"]).ends_with(kind)).unwrap()
    }

    /// The run fails for want of an object, and passes once that exists.
    fn lacks(&self, rule: &str, mut object: Value, wanted: &Value, namespace: &str) {
        fails_on(self.run(), rule, text(wanted));
        object["metadata"] = json!({"name": wanted});
        self.cluster.apply(&object, namespace).unwrap();
    }

    fn judge(&self) {
        let (cluster, namespace, csv) = (self.cluster, self.namespace, self.shipped("ClusterServiceVersion"));
        match self.name {
            "crb-missing-role" | "rb-meant-for-kube-system" => {
                let binding = self.shipped("RoleBinding");
                let role = json!({"apiVersion": binding["apiVersion"], "kind": binding["roleRef"]["kind"]});
                self.lacks("reference-role-missing", role, &binding["roleRef"]["name"], namespace);
            }
            "crb-subject-missing-account" => {
                let wanted = &self.shipped("RoleBinding")["subjects"][0]["name"];
                self.lacks(
                    "reference-account-missing",
                    yaml("{apiVersion: v1, kind: ServiceAccount}"),
                    wanted,
                    namespace,
                );
            }
            "crd-conversion-service-hard-coded" => {
                let wanted = &crds(self.newest())[0]["spec"]["conversion"]["webhook"]["clientConfig"]["service"];
                cluster.create_namespace(text(&wanted["namespace"]));
                let service = yaml("{apiVersion: v1, kind: Service, spec: {ports: [{port: 443}]}}");
                self.lacks("reference-service-missing", service, &wanted["name"], text(&wanted["namespace"]));
            }
            "pod-priority-class-missing" => {
                let pod = &csv["spec"]["install"]["spec"]["deployments"][0]["spec"]["template"]["spec"];
                let class = yaml("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 5}");
                self.lacks("reference-priority-class-missing", class, &pod["priorityClassName"], "");
            }
            "kind-service-monitor-without-crd" => {
                fails_on(self.run(), "upgrade-kind-not-served", "ServiceMonitor");
                define(cluster, &open_crd("monitoring.coreos.com", "ServiceMonitor", &["v1"]));
            }
            "min-kube-version-too-high" => return self.needs_version(text(&csv["spec"]["minKubeVersion"])),
            "required-api-not-provided" => self.needs_api(&csv["spec"]["customresourcedefinitions"]["required"][0]),
            "service-stops-being-headless" => {
                fails_on(self.run(), "upgrade-service-immutable", "headless");
                delete(cluster, &self.shipped("Service"), namespace);
                cluster.apply(&self.shipped("Service"), namespace).unwrap();
            }
            _ => {
                let pruned = self.name == "schema-field-removed";
                let rule = if pruned { "upgrade-field-removed" } else { "upgrade-existing-cr-invalid" };
                fails_on(self.run(), rule, &format!("`{namespace}/{}`", name(&self.existing[0])));
                self.existing.iter().for_each(|object| delete(cluster, object, namespace));
            }
        }
        let run = self.run().exits(0);
        // What is left is the opinion of the hubs' validator, which no cluster changes.
        assert!(run.findings().iter().all(|finding| text(&finding["message"]).contains("hubs'")), "{}", run.stdout);
    }

    fn needs_version(&self, least: &str) {
        fails_on(self.run(), "upgrade-min-kube-version-raised", least);
        let version = json!({"gitVersion": format!("v{least}-eks-1a2b3c")});
        let proxy = Proxy::start(self.cluster, "reader", move |request, forward| {
            Some(if request.path == "/version" { Response::ok(version.clone()) } else { forward(&request) })
        });
        is_clean(preflight(&self.sandbox, self.newest(), self.namespace, &proxy.kubeconfig));
    }

    /// It stays a warning here, where no catalog rules a provider out. `olm` has the cluster where one does.
    fn needs_api(&self, required: &Value) {
        assert_eq!(self.run().exits(0).findings_of("reference-dependency")[0]["severity"], "warning");
        let group = text(&required["name"]).split_once('.').unwrap().1;
        define(self.cluster, &open_crd(group, text(&required["kind"]), &[text(&required["version"])]));
    }
}
