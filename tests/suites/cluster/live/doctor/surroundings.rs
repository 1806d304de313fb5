//! What is wrong around a release, what is only worth knowing, and a cluster that answers badly.

use super::super::proxy::Proxy;
use super::*;

pub fn all(cluster: &Cluster) {
    let scene = Scene::new(cluster, "", "");
    scene.groups_and_catalogs();
    scene.resolution();
    scene.what_is_under_way_is_not_stuck();
    scene.the_way_to_olm_v1();
    scene.what_was_not_read_is_never_green();
}

fn failing(mut subscription: Value, kind: &str, message: &str) -> Value {
    subscription["status"]["conditions"] = json!([{"type": kind, "status": "True", "message": message}]);
    subscription
}

impl Scene<'_> {
    fn groups_and_catalogs(&self) {
        let mut objects = self.healthy();
        objects[0]["metadata"]["annotations"]["olm.operatorGroup"] = json!("all");
        objects[0]["status"] = json!({"phase": "Failed", "reason": "TooManyOperatorGroups"});
        objects.push(records::group("added"));
        let run = self.look_with(&objects).says("kubectl delete operatorgroup added -n tea");
        fails_on(run, "preflight-operator-group", "`all` and `added`");

        let mut rival = self.healthy().remove(0);
        rival["metadata"]["name"] = json!("samovar.v1");
        fails_on(self.look_with(&[self.healthy(), vec![rival]].concat()), "preflight-deployment-taken", "`tea/kettle`");

        put(self.cluster, &records::catalog("TRANSIENT_FAILURE"), "default");
        assert_eq!(warnings(self.look_with(&self.healthy())), ["doctor-catalog-unavailable"]);
        fails_on(self.look_with(&[records::subscription("", "", "")]), "doctor-catalog-unavailable", "`default/shelf`");
        put(self.cluster, &records::catalog("READY"), "default");
    }

    fn resolution(&self) {
        let unresolved = |message| failing(records::subscription("", "", ""), "ResolutionFailed", message);
        for (message, rule) in [
            ("no operators found in channel fast of package kettle in the catalog", "doctor-no-release-matches"),
            ("bundle kettle.v1.0.0 requires an operator providing an API with group: tea", "reference-dependency"),
            ("something new", "doctor-stuck"),
        ] {
            fails_on(self.look_with(&[unresolved(message)]).says(message), rule, "");
        }
        let unpacking = failing(records::subscription("", "", ""), "BundleUnpackFailed", "DeadlineExceeded");
        fails_on(self.look_with(&[unpacking]), "doctor-bundle-unpack-failed", "");

        let left = "constraints not satisfiable: shelf/default/stable/kettle.v1.1.0 and @existing/tea//kettle.v1.0.0 \
            originate from package kettle, clusterserviceversion kettle.v1.0.0 exists and is not referenced by a subscription";
        let run = self.look_with(&[self.healthy().remove(0), unresolved(left)]);
        fails_on(run.says("kubectl delete csv kettle.v1.0.0 -n tea"), "doctor-csv-unsubscribed", "");
        // The same message outlasts an upgrade that went well.
        let upgraded = records::csv(self.sandbox.path("kettle/1.1.0"), "Succeeded", "InstallSucceeded", "");
        let after =
            |message| vec![upgraded.clone(), failing(records::subscription(NEW, NEW, ""), "ResolutionFailed", message)];
        self.look_with(&after(left)).exits(0);
        // So does this one, for an operator that requires its own API. In a catalog's channel it is a lasting fault.
        let unordered =
            "2 replacement chains were found in channel \"\" of package \"kettle\": kettle.v1.1.0, kettle.v1.0.0";
        self.look_with(&after(unordered)).exits(0);
        let in_catalog = unordered.replace("\"\"", "\"stable\"");
        fails_on(self.look_with(&after(&in_catalog)), "doctor-stuck", "");
    }

    fn what_is_under_way_is_not_stuck(&self) {
        let mut objects = self.upgrading("", ["Installing", "InstallWaiting", "waiting for deployment kettle"]);
        fails_on(self.look_with(&objects), "doctor-stuck", "`Installing`");
        objects[3]["status"]["conditions"][0]["lastTransitionTime"] = json!(records::time_in(0));
        self.look_with(&objects).exits(0).says("is under way");

        let mut plan = records::plan(self.sandbox.path("kettle/1.1.0"), "an old failure");
        self.look_with(&[self.healthy(), vec![plan.clone()]].concat()).exits(0);
        (plan["spec"]["approved"], plan["status"]) = (json!(false), json!({"phase": "RequiresApproval"}));
        let waiting = [self.healthy().remove(0), records::subscription(OLD, NEW, "install-next"), plan];
        self.look_with(&waiting).exits(0).says("waits for approval");
    }

    fn the_way_to_olm_v1(&self) {
        let note =
            |objects: &[Value], rule| self.look_with(objects).exits(0).findings_of(rule).remove(0)["message"].take();
        let mut objects = self.healthy();
        assert!(text(&note(&objects, "doctor-v1-ready")).contains("`tea/kettle.v1.0.0`"));
        objects[0]["spec"]["installModes"] = json!([{"type": "OwnNamespace", "supported": true}]);
        let property =
            json!({"type": "olm.package.required", "value": {"packageName": "leaves", "versionRange": ">1.0.0"}});
        objects[0]["metadata"]["annotations"]["operatorframework.io/properties"] =
            json!(json!({"properties": [property]}).to_string());
        objects[1]["spec"]["config"] = json!({"nodeSelector": {"pool": "infra"}});
        let blocked = note(&objects, "doctor-v1-blocked");
        assert!(
            ["v1-install-mode", "v1-dependencies", "spec.config"].iter().all(|it| text(&blocked).contains(it)),
            "{blocked}"
        );
    }

    fn what_was_not_read_is_never_green(&self) {
        let without = |path| self.doctor(&Proxy::failing(self.cluster, "reader", path, 403).kubeconfig, &[]);
        with(self.cluster, &self.healthy(), "tea", || {
            for path in [
                "/subscriptions",
                "/installplans",
                "/clusterserviceversions",
                "/operatorgroups",
                "/catalogsources",
                "/clusterextensions",
                "/clustercatalogs",
                "/customresourcedefinitions",
            ] {
                without(path).exits(2).says(&format!("cannot list {}", &path[1..]));
            }
            let proxy = Proxy::start(self.cluster, "admin", |request, forward| Some(forward(&request)));
            self.doctor(&proxy.kubeconfig, &["--namespace", "default"]).exits(0).says("0 Subscriptions");
            self.doctor(&proxy.kubeconfig, &["--namespace", "tee"]).exits(2).says("has no namespace `tee`");
            assert!(proxy.seen().iter().all(|request| request.method == "GET"));
        });
        with(self.cluster, &self.failed_plan("the InstallPlan contains invalid data"), "tea", || {
            fails_on(without("/catalogsources").says("cannot list catalogsources"), "bundle-unsupported-kind", "");
        });
    }
}
