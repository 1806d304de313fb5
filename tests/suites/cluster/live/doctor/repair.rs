//! An upgrade that is stuck on stored versions, and `--repair`.

use std::process::Stdio;
use std::sync::mpsc;

use super::super::proxy::Proxy;
use super::*;
use crate::support::manual::{prompts, shell};

const STORED: &str = "upgrade-stored-version-removed";
const GROUP: &str = "pantry.example.com";
const CRDS_OF_PANTRY: [&str; 2] = ["caddys.pantry.example.com", "urns.pantry.example.com"];
const MESSAGE: &str = "risk of data loss updating \"caddys.pantry.example.com\": new CRD removes version v1 that is \
                       listed as a stored version on the existing CRD";

/// Ships both CRDs with these versions, of which the first is stored.
fn edit(versions: &[&str]) -> String {
    let files = ["Caddy", "Urn"].map(|kind| (format!("manifests/{kind}.yaml"), open_crd(GROUP, kind, versions)));
    let owned = ["Caddy", "Urn"]
        .iter()
        .zip(CRDS_OF_PANTRY)
        .map(|(kind, name)| json!({"name": name, "kind": kind, "version": versions[0]}));
    let kettle = json!({"name": KETTLES, "kind": "Kettle", "version": "v1"});
    let owned: Vec<_> = owned.chain([kettle]).collect();
    json!({"files": files.into_iter().collect::<Value>(), "csv": {"/spec/customresourcedefinitions/owned": owned}})
        .to_string()
}

pub fn all(cluster: &Cluster) {
    let names = [CRDS_OF_PANTRY.as_slice(), &[KETTLES]].concat();
    for (user, role) in [("reader", "olmkit-doctor"), ("nobody", "olmkit-preflight"), ("migrator", "olmkit-repair")] {
        grant(cluster, user, role, &names);
    }
    for kind in ["Caddy", "Urn"] {
        define(cluster, &open_crd(GROUP, kind, &["v1"]));
    }
    for kind in ["Caddy", "Urn"] {
        cluster
            .apply(&records::object(&format!("{GROUP}/v1"), kind, "one", json!({"spec": {"lid": "tin"}})), "tea")
            .unwrap();
    }
    let scene = Scene::new(cluster, &edit(&["v2", "v1"]), &edit(&["v2"]));
    with(cluster, &scene.healthy(), "tea", || {
        assert_eq!(warnings(scene.look().says("`urns.pantry.example.com` (v1)")), ["doctor-old-stored-version"]);
        fails_on(scene.preflight(), STORED, CRDS_OF_PANTRY[1]);
    });
    with(cluster, &scene.failed_plan(MESSAGE), "tea", || {
        scene.it_writes_only_when_told_to();
        scene.a_killed_run_is_finished_by_the_next();
    });
    scene.a_plan_is_watched_to_its_end();
    scene.a_plan_whose_csv_is_gone_is_not_run_again();
}

impl Scene<'_> {
    fn stored(&self) -> [Value; 2] {
        CRDS_OF_PANTRY.map(|crd| stored_versions(self.cluster, crd))
    }

    fn it_writes_only_when_told_to(&self) {
        let [look, repair] = prompts("doctor.md");
        let typed =
            |user, line: &str| Run::of(shell(&self.sandbox, line).env("KUBECONFIG", self.cluster.kubeconfig(user)));
        // OLM names only the first.
        typed("reader", &look).exits(1).says(STORED).says(CRDS_OF_PANTRY[0]).says(CRDS_OF_PANTRY[1]).says("--repair");
        typed("migrator", &repair).exits(2).says("Have InstallPlan `install-next` run again").says("--yes");
        typed("migrator", &format!("{repair} --dry-run")).exits(1).says("back up 1 object");
        let blind = Proxy::failing(self.cluster, "migrator", "/urns?", 403);
        self.doctor(&blind.kubeconfig, &["--repair", "--yes"]).exits(1).says("nothing that is safe");
        assert_eq!((self.stored(), self.phase()), ([json!(["v1", "v2"]), json!(["v1", "v2"])], json!("Failed")));
    }

    /// Kills a repair as it sends its first write to `path`.
    fn kill_at(&self, path: &'static str) {
        let ((reached, arrival), (resume, killed)) = (mpsc::channel(), mpsc::channel::<()>());
        let proxy = Proxy::start(self.cluster, "migrator", move |request, forward| {
            assert!(["GET", "PATCH"].contains(&request.method.as_str()));
            if request.method == "GET" || !request.path.contains(path) {
                return Some(forward(&request));
            }
            reached.send(()).unwrap();
            killed.recv().ok().and(None)
        });
        let mut command = self.sandbox.command(&["doctor", "--repair", "--yes", "--kubeconfig", &proxy.kubeconfig]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let arrived = arrival.recv_timeout(Duration::from_secs(120));
        child.kill().unwrap();
        assert_eq!((arrived, child.wait().unwrap().code()), (Ok(()), None), "{path}");
        drop(resume);
    }

    fn a_killed_run_is_finished_by_the_next(&self) {
        self.kill_at("/urns/one");
        assert_eq!(self.stored(), [json!(["v2"]), json!(["v1", "v2"])]);
        fails_on(self.look(), STORED, CRDS_OF_PANTRY[1]);

        self.kill_at("/installplans/");
        assert_eq!((self.stored(), self.phase()), ([json!(["v2"]), json!(["v2"])], json!("Failed")));
        fails_on(self.look(), "doctor-plan-failed", "no check finds an obstacle now");
        fails_on(self.preflight(), "doctor-plan-failed", "`install-next`");

        self.repair().exits(0).says("is set to run again");
        let status = self.cluster.get(PLAN)["status"].take();
        assert_eq!(status.as_object().unwrap().keys().collect::<Vec<_>>(), ["phase", "plan"]);
        assert_eq!(status["phase"], "Installing");
        self.repair().exits(0).says("is under way");
        for crd in CRDS_OF_PANTRY {
            let [stored] = in_etcd(self.cluster, crd).try_into().unwrap();
            assert_eq!([&stored["apiVersion"], &stored["spec"]["lid"]], ["pantry.example.com/v2", "tin"]);
            assert!(self.sandbox.read(format!("{crd}.backup.json")).contains("tin"));
        }
        crds(self.sandbox.path("kettle/1.1.0")).iter().for_each(|crd| define(self.cluster, crd));
    }

    fn a_plan_is_watched_to_its_end(&self) {
        for (end, code, words) in [("Complete", 0, "is complete"), ("Failed", 1, "fails again")] {
            let run = with(self.cluster, &self.failed_plan(MESSAGE), "tea", || {
                thread::scope(|scope| {
                    scope.spawn(|| {
                        eventually("the plan runs again", || self.phase() == "Installing");
                        patch(self.cluster, &format!("{PLAN}/status"), &json!({"status": {"phase": end}}));
                    });
                    self.doctor(&self.cluster.kubeconfig("migrator"), &["--repair", "--yes", "--wait=120"])
                })
            });
            run.exits(code).says(words);
        }
    }

    fn a_plan_whose_csv_is_gone_is_not_run_again(&self) {
        let mut objects = self.failed_plan(MESSAGE);
        objects.remove(1);
        with(self.cluster, &objects, "tea", || {
            fails_on(self.repair(), "doctor-plan-failed", "has been deleted");
            assert_eq!(self.phase(), "Failed");
        });
    }
}
