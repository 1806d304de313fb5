//! `migrate` beside faults, kills and other writers.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use super::proxy::{Proxy, Request, Response, in_pages_of};
use super::*;
use crate::support::manual::{prompts, shell};

const OBJECTS: usize = 8;

/// A CRD with the versions `v1` and `v2`, and objects that can be put back in `v1` at will.
pub struct Urns<'a> {
    pub cluster: &'a Cluster,
    pub sandbox: Sandbox,
    pub crd: Value,
}

pub fn all(cluster: &Cluster) {
    let mut urns = Urns::new(cluster, "plain.example.com");
    urns.store_as("v2");
    urns.it_writes_only_when_told_to();
    urns.the_manual_restores_the_backup();
    urns.one_failure_keeps_the_old_version();
    urns.a_changed_crd_is_not_pruned();
    urns.passing_faults_are_survived();
    urns.kills_lose_nothing();
    urns.lost_fields_need_consent();
}

impl<'a> Urns<'a> {
    pub fn new(cluster: &'a Cluster, group: &str) -> Self {
        let urns = Self { cluster, sandbox: Sandbox::new(), crd: open_crd(group, "Urn", &["v1", "v2"]) };
        define(cluster, &urns.crd);
        grant(cluster, "migrator", "olmkit-migrate", &[name(&urns.crd)]);
        for index in 0..OBJECTS {
            let urn = json!({
                "apiVersion": format!("{group}/v1"), "kind": "Urn",
                "metadata": {"name": format!("urn-{index}")}, "spec": {"cups": 0, "lid": "tin"},
            });
            cluster.apply(&urn, Self::namespace(index)).unwrap();
        }
        urns
    }

    fn namespace(index: usize) -> &'static str {
        ["default", "kube-public"][index % 2]
    }

    fn path(&self, index: usize) -> String {
        format!("/apis/{}/v2/namespaces/{}/urns/urn-{index}", text(&self.crd["spec"]["group"]), Self::namespace(index))
    }

    /// How many objects etcd holds in `version`.
    pub fn stored_as(&self, version: &str) -> usize {
        let stored = in_etcd(self.cluster, name(&self.crd));
        assert_eq!(stored.len(), OBJECTS);
        stored.iter().filter(|urn| text(&urn["apiVersion"]).ends_with(version)).count()
    }

    /// Applies the CRD with this storage version, and moves the first object there to see that it is in force.
    pub fn store_as(&self, version: &str) {
        let mut crd = self.crd.clone();
        for listed in crd["spec"]["versions"].as_array_mut().unwrap() {
            listed["storage"] = json!(listed["name"] == version);
        }
        self.cluster.apply(&crd, "").unwrap();
        eventually("the storage version is in force", || {
            self.cluster.request(Method::PATCH, &self.path(0), &json!({}));
            text(&in_etcd(self.cluster, name(&crd))[0]["apiVersion"]).ends_with(version)
        });
    }

    fn unmigrate(&self) {
        self.store_as("v1");
        (0..OBJECTS).for_each(|index| patch(self.cluster, &self.path(index), &json!({})));
        self.store_as("v2");
        assert_eq!((self.stored_as("v1"), self.is_pruned()), (OBJECTS - 1, false));
    }

    pub fn is_pruned(&self) -> bool {
        stored_versions(self.cluster, name(&self.crd)) == json!(["v2"])
    }

    fn command(&self, kubeconfig: &str, more: &[&str]) -> std::process::Command {
        let mut command = self.sandbox.command(&["migrate", name(&self.crd), "--settle=0", "--kubeconfig", kubeconfig]);
        command.args(more);
        command
    }

    pub fn migrate(&self, more: &[&str]) -> Run {
        Run::of(&mut self.command(&self.cluster.kubeconfig("migrator"), more))
    }

    fn through(&self, proxy: &Proxy) -> Run {
        Run::of(&mut self.command(&proxy.kubeconfig, &["--yes"]))
    }

    fn it_writes_only_when_told_to(&self) {
        self.migrate(&["--dry-run", "--yes"]).exits(0).says("Back up 8 objects").says("Remove `v1`");
        self.migrate(&[]).exits(2).says("Back up 8 objects").says("--yes");
        self.migrate(&["--yes", "--backup", "no/such/folder.json"]).exits(2).says("cannot write the backup");
        assert_eq!((self.stored_as("v1"), self.is_pruned(), tree(&self.sandbox.path("")).len()), (7, false, 0));

        self.sandbox.write("urns.json", "an earlier backup");
        self.migrate(&["--yes", "--backup", "urns.json"]).exits(0).says("urns.json.1");
        assert_eq!((self.stored_as("v1"), self.is_pruned()), (0, true));
        assert_eq!(self.sandbox.read("urns.json"), "an earlier backup");
        assert_eq!(fs::metadata(self.sandbox.path("urns.json.1")).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(self.backed_up("urns.json.1", "v1").len(), OBJECTS);
        self.migrate(&[]).exits(0).says("Nothing to migrate");
    }

    fn the_manual_restores_the_backup(&self) {
        let specs = || (0..OBJECTS).map(|index| self.cluster.get(&self.path(index))["spec"].take()).collect::<Vec<_>>();
        let before = specs();
        for index in 0..OBJECTS {
            assert_eq!(self.cluster.request(Method::DELETE, &self.path(index), &Value::Null).0, 200);
        }
        let [.., restore] = prompts::<4>("clusters.md");
        let restore = restore.replace("kettles.kettle.example.com.backup.json", "urns.json.1");
        let restore = restore.replace("kettle.example.com", text(&self.crd["spec"]["group"]));
        Run::of(shell(&self.sandbox, &restore).env("KUBECONFIG", self.cluster.kubeconfig("admin"))).exits(0);
        assert_eq!(specs(), before);
    }

    fn backed_up(&self, file: &str, version: &str) -> Vec<Value> {
        let text_of_file = self.sandbox.read(file);
        let all = text_of_file.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|urn| text(&urn["apiVersion"]).ends_with(version) && urn["spec"]["cups"].is_number()).collect()
    }

    fn one_failure_keeps_the_old_version(&self) {
        self.unmigrate();
        // A 404 for an object that is still listed is no proof that it is gone.
        for status in [403, 404, 409, 422, 500] {
            let proxy = Proxy::failing(self.cluster, "migrator", "/urns/urn-3", status);
            self.through(&proxy).exits(1).says("cannot rewrite `kube-public/urn-3`").says("Rewrote 7 of 8");
            assert_eq!((self.stored_as("v1"), self.is_pruned()), (1, false));
        }
        self.through(&Proxy::failing(self.cluster, "migrator", "/urns?", 403)).exits(2).says("cannot list");
        self.through(&Proxy::failing(self.cluster, "migrator", "/status", 403)).exits(2).says("Rewrote 8 of 8");
        assert!(!self.is_pruned());
    }

    fn a_changed_crd_is_not_pruned(&self) {
        // The last is between the final read of the CRD and the write to its status.
        for (round, moment) in ["/v1/urns?", "/urns/urn-3", "/status"].into_iter().enumerate() {
            let path = format!("{CRDS}/{}", name(&self.crd));
            let proxy = Proxy::start(self.cluster, "migrator", move |request, forward| {
                if request.path.contains(moment) {
                    let headers = [("authorization", "Bearer admin"), ("content-type", "application/merge-patch+json")];
                    let edit = Request {
                        method: "PATCH".to_owned(),
                        path: path.clone(),
                        headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
                        body: json!({"spec": {"names": {"categories": [format!("c{round}")]}}}).to_string().into(),
                    };
                    assert_eq!(forward(&edit).status, 200);
                }
                Some(forward(&request))
            });
            self.through(&proxy).exits(1).says("migrate-crd-changed");
            assert!(!self.is_pruned());
        }
    }

    fn passing_faults_are_survived(&self) {
        self.unmigrate();
        let (mut writes, mut pages) = ([409, 429, 503].into_iter(), [200, 200, 200, 200, 200, 410].into_iter());
        let proxy = Proxy::start(self.cluster, "migrator", move |request, forward| {
            let script = if request.method == "PATCH" { writes.next() } else { None };
            Some(match script.or_else(|| request.path.contains("continue=").then(|| pages.next())?) {
                Some(200) | None => forward(&in_pages_of(3, &request)),
                Some(status) => Response::fault(status),
            })
        });
        Run::of(&mut self.command(&proxy.kubeconfig, &["--yes", "--backup", "paged.json"])).exits(0);
        assert_eq!((self.stored_as("v1"), self.is_pruned()), (0, true));
        assert_eq!(["v1", "v2"].map(|version| self.backed_up("paged.json", version).len()), [OBJECTS; 2]);
    }

    /// Kills a run at its `point / 2`th request: before the server sees it if `point` is even, else just after.
    fn kill_at(&self, point: usize) {
        let ((reached, arrival), (resume, killed)) = (mpsc::channel(), mpsc::channel::<()>());
        let mut requests = 0..;
        let proxy = Proxy::start(self.cluster, "migrator", move |request, forward| {
            if requests.next() != Some(point / 2) {
                return Some(forward(&request));
            }
            if point % 2 == 1 {
                forward(&request);
            }
            reached.send(()).unwrap();
            killed.recv().ok().and(None)
        });
        let mut command = self.command(&proxy.kubeconfig, &["--yes"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let arrived = arrival.recv_timeout(Duration::from_secs(120));
        child.kill().unwrap();
        assert_eq!((arrived, child.wait().unwrap().code()), (Ok(()), None), "point {point}");
        drop(resume);
    }

    /// Adds a cup to some objects in turn until `stop`, and gives the last count that the server acknowledged.
    fn pour(&self, stop: &AtomicBool) -> BTreeMap<usize, Value> {
        let mut acknowledged = BTreeMap::new();
        for index in [1, 4, 6].into_iter().cycle().take_while(|_| !stop.load(Ordering::SeqCst)) {
            let mut urn = self.cluster.get(&self.path(index));
            assert!(acknowledged.get(&index).is_none_or(|cups| *cups == urn["spec"]["cups"]), "a write was lost");
            urn["spec"]["cups"] = json!(urn["spec"]["cups"].as_u64().unwrap() + 1);
            if self.cluster.request(Method::PUT, &self.path(index), &urn).0 == 200 {
                acknowledged.insert(index, urn["spec"]["cups"].take());
            }
        }
        acknowledged
    }

    fn kills_lose_nothing(&self) {
        self.unmigrate();
        let counter = Proxy::start(self.cluster, "migrator", |request, forward| Some(forward(&request)));
        self.through(&counter).exits(0);
        let mut points: Vec<usize> = (0..counter.seen().len() * 2).collect();
        points.sort_by_key(|&point| (point as u64 + 7).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29));
        let (mut after_pruning, mut writes) = (0, 0);
        for &point in &points[..20] {
            self.unmigrate();
            let stop = AtomicBool::new(false);
            let (acknowledged, (is_pruned, left), rerun) = thread::scope(|scope| {
                let writer = scope.spawn(|| self.pour(&stop));
                let runs = scope.spawn(|| {
                    self.kill_at(point);
                    ((self.is_pruned(), self.stored_as("v1")), self.migrate(&["--yes"]))
                });
                let outcome = runs.join();
                stop.store(true, Ordering::SeqCst);
                let (state, rerun) = outcome.unwrap();
                (writer.join().unwrap(), state, rerun)
            });
            assert!(!is_pruned || left == 0, "point {point} pruned with {left} objects left");
            rerun.exits(0);
            assert_eq!((self.stored_as("v1"), self.is_pruned()), (0, true), "point {point}");
            for (index, cups) in &acknowledged {
                assert_eq!(self.cluster.get(&self.path(*index))["spec"], json!({"cups": cups, "lid": "tin"}));
            }
            after_pruning += usize::from(is_pruned);
            writes += acknowledged.len();
        }
        assert!((1..20).contains(&after_pruning) && writes > 0, "{after_pruning} kills came after pruning");
    }

    fn lost_fields_need_consent(&mut self) {
        self.unmigrate();
        let narrow = yaml("{type: object, properties: {spec: {type: object, properties: {cups: {type: integer}}}}}");
        self.crd["spec"]["versions"][1]["schema"]["openAPIV3Schema"] = narrow;
        self.crd["spec"]["versions"][0]["served"] = json!(false);
        self.store_as("v2");
        self.migrate(&["--yes"]).exits(1).says("migrate-fields-lost").says("`v1` is not served");

        self.crd["spec"]["versions"][0]["served"] = json!(true);
        eventually("`v1` is served, and the first object has lost its lid", || {
            self.store_as("v2");
            self.migrate(&["--dry-run"]).stdout.contains("`spec.lid` from 7 objects")
        });
        self.migrate(&["--yes"]).exits(1).says("`kube-public/urn-3`").says("Nothing was changed");
        assert_eq!((self.stored_as("v1"), self.is_pruned()), (7, false));
        self.migrate(&["--yes", "--allow-field-loss", "--backup", "lids.json"]).exits(0).says("spec.lid");
        assert_eq!((self.stored_as("v1"), self.is_pruned()), (0, true));
        assert_eq!(self.backed_up("lids.json", "v1").iter().filter(|urn| urn["spec"]["lid"] == "tin").count(), 7);
    }
}
