//! A real API server judges what OLM would create, and what each account may then do.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::{CLOUDNATIVE_PG, FLUX, Generated, KEDA, generate, inputs, olm, release};
use crate::services::cluster::Cluster;
use crate::support::project::identity;
use crate::support::{items, text};

#[test]
fn the_server_accepts_every_bundle_and_grants_are_upstreams_in_another_namespace() {
    let cluster = Cluster::start();
    let mut all: Vec<Generated> = inputs().iter().map(|input| generate(input, &["--accept-losses"], "")).collect();
    all.extend([
        release("flux", &FLUX, &[]),
        release("cloudnative-pg", &CLOUDNATIVE_PG, &[]),
        generate("keda/keda-2.20.2.yaml", &[], KEDA),
    ]);
    for (index, generated) in all.iter().enumerate() {
        let (elsewhere, home) = (format!("elsewhere-{index}"), home_of(generated));
        cluster.create_namespace(&elsewhere);
        cluster.create_namespace(home);
        let installed = olm::objects(&generated.bundle, &elsewhere);
        install(&cluster, generated, &installed, &elsewhere);

        let questions = questions(generated, &installed);
        let answers = |namespace: &str| answers(&cluster, generated, &questions, namespace);
        let granted = answers(&elsewhere);
        remove_bindings(&cluster, &installed, &elsewhere);
        // A bundle can do nothing in kube-system, so upstream's one binding there has no counterpart to compare.
        let is_rbac = |object: &&Value| {
            text(&object["apiVersion"]).starts_with("rbac.") && object["metadata"]["namespace"] != "kube-system"
        };
        let upstream: Vec<Value> = generated.input.iter().filter(is_rbac).cloned().collect();
        upstream.iter().for_each(|object| drop(cluster.apply(object, home).unwrap()));
        let expected = answers(home);
        remove_bindings(&cluster, &upstream, home);
        assert!(!expected.is_empty(), "{}", generated.name);
        let differing: Vec<_> = granted.symmetric_difference(&expected).collect();
        assert!(differing.is_empty(), "{}: {differing:#?}", generated.name);
    }
}

fn home_of(generated: &Generated) -> &str {
    let deployment = generated.input.iter().find(|object| object["kind"] == "Deployment").unwrap();
    let mut subjects = generated.input.iter().flat_map(|object| items(&object["subjects"]));
    deployment["metadata"]["namespace"]
        .as_str()
        .or_else(|| subjects.find_map(|subject| subject["namespace"].as_str()))
        .unwrap()
}

fn dry_run(cluster: &Cluster, object: &Value, namespace: &str) -> Result<(), String> {
    let path = format!("{}?dryRun=All&fieldValidation=Strict", cluster.collection(object, namespace)?);
    let (status, body) = cluster.request(Method::POST, &path, object);
    if status < 300 { Ok(()) } else { Err(text(&body["message"]).to_owned()) }
}

/// What the server would call out to is only tried as a dry run.
fn install(cluster: &Cluster, generated: &Generated, objects: &[Value], namespace: &str) {
    let judge = |object: &Value, outcome: Result<(), String>| {
        outcome.unwrap_or_else(|why| panic!("{}: {}: {why}", generated.name, identity(object)))
    };
    let mut crds = Vec::new();
    for object in objects {
        match text(&object["kind"]) {
            // Its CRD belongs to another project.
            "ServiceMonitor" => {}
            "CustomResourceDefinition" => {
                judge(object, dry_run(cluster, object, namespace));
                let mut plain = object.clone();
                plain["spec"]["conversion"] = json!({"strategy": "None"});
                crds.push(cluster.apply(&plain, namespace).unwrap());
            }
            "APIService" | "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => {
                judge(object, dry_run(cluster, object, namespace))
            }
            _ => judge(object, cluster.apply(object, namespace).map(drop)),
        }
    }
    for example in generated.bundle.examples() {
        judge(&example, dry_run(cluster, &example, namespace));
    }
    let path = |crd: &Value| {
        format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{}", text(&crd["metadata"]["name"]))
    };
    crds.iter().for_each(|crd| drop(cluster.request(Method::DELETE, &path(crd), &Value::Null)));
    while crds.iter().any(|crd| cluster.get(&path(crd))["code"] != 404) {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}

fn remove_bindings(cluster: &Cluster, objects: &[Value], namespace: &str) {
    for binding in objects.iter().filter(|object| text(&object["kind"]).ends_with("RoleBinding")) {
        let path =
            format!("{}/{}", cluster.collection(binding, namespace).unwrap(), text(&binding["metadata"]["name"]));
        assert_eq!(cluster.request(Method::DELETE, &path, &Value::Null).0, 200);
    }
}

/// The attributes of a request for each verb, resource and name that any rule on either side mentions.
fn questions(generated: &Generated, installed: &[Value]) -> Vec<Value> {
    let mut questions = BTreeSet::new();
    for rule in generated.input.iter().chain(installed).flat_map(|object| items(&object["rules"])) {
        let words = |key: &str| items(&rule[key]).iter().map(text).map(str::to_owned).collect::<Vec<_>>();
        // The right to this one name stands in for upstream's binding in kube-system.
        let name = words("resourceNames")
            .into_iter()
            .next()
            .filter(|name| name != "extension-apiserver-authentication")
            .unwrap_or_default();
        for verb in words("verbs") {
            questions.extend(
                words("nonResourceURLs").into_iter().map(|path| json!({"verb": verb, "path": path}).to_string()),
            );
            for (group, resource) in words("apiGroups")
                .iter()
                .flat_map(|group| words("resources").into_iter().map(move |resource| (group, resource)))
            {
                let (resource, subresource) = resource.split_once('/').unwrap_or((&resource, ""));
                questions.insert(json!({"verb": verb, "group": group, "resource": resource, "subresource": subresource, "name": name}).to_string());
            }
        }
    }
    questions.iter().map(|question| serde_json::from_str(question).unwrap()).collect()
}

/// What each account of the input may do when it lives in `namespace`: there, and cluster-wide.
fn answers(cluster: &Cluster, generated: &Generated, questions: &[Value], namespace: &str) -> BTreeSet<String> {
    // The authorizer reads bindings from a cache, and sees them in the order written.
    let marker = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": format!("marker-{}", crate::services::free_port())},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
    });
    wait_for_authorizer(cluster, marker, namespace);
    let mut allowed = BTreeSet::new();
    for account in generated
        .input
        .iter()
        .filter(|object| object["kind"] == "ServiceAccount")
        .map(|account| text(&account["metadata"]["name"]))
    {
        let user = format!("system:serviceaccount:{namespace}:{account}");
        for (scope, question) in questions.iter().flat_map(|question| [(namespace, question), ("", question)]) {
            if may(cluster, &user, question, scope) {
                allowed.insert(format!(
                    "{account} {} {question}",
                    if scope.is_empty() { "everywhere" } else { "at home" }
                ));
            }
        }
    }
    allowed
}

fn may(cluster: &Cluster, user: &str, question: &Value, namespace: &str) -> bool {
    let mut spec = json!({"user": user});
    if question["path"].is_string() {
        spec["nonResourceAttributes"] = question.clone();
    } else {
        spec["resourceAttributes"] = question.clone();
        spec["resourceAttributes"]["namespace"] = namespace.into();
    }
    let (status, review) =
        cluster.request(Method::POST, "/apis/authorization.k8s.io/v1/subjectaccessreviews", &json!({"spec": spec}));
    assert_eq!(status, 201, "{review}");
    review["status"]["allowed"] == true
}

/// Writes one more binding of each kind, and waits until it counts.
fn wait_for_authorizer(cluster: &Cluster, mut marker: Value, namespace: &str) {
    for kind in ["ClusterRoleBinding", "RoleBinding"] {
        let user = format!("{}-{kind}", text(&marker["metadata"]["name"]));
        marker["kind"] = kind.into();
        marker["subjects"] = json!([{"kind": "User", "name": user}]);
        cluster.apply(&marker, namespace).unwrap();
        while !may(cluster, &user, &json!({"verb": "get", "resource": "pods"}), namespace) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}
