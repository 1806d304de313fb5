//! What a deployment's pods need from the rest of the bundle: an account, keys, and on OpenShift a constraint.

use super::references;
use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::finding::rule::Suite;
use crate::k8s::{Deployment, Object};
use crate::olm::openshift::Release;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::olm::{Bundle, Csv};
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::{BundleContext, Check, Group};
use crate::text::{closest, quoted_list};
use crate::yaml::Node;

rules! {
    ACCOUNT_MISSING: "deployment-account-missing", Default, Error,
        "A deployment runs as an account that the bundle does not create.",
        "OLM creates only the accounts named in `permissions` or `clusterPermissions`, and those shipped as \
         manifests. No pod starts, and the install times out after five minutes.",
        "add the account to the CSV's `permissions`; `rules: []` is enough";
    ACCOUNT_IGNORED: "deployment-account-ignored", Default, Error,
        "A deployment that serves a webhook or an API service names its account only in the old field `serviceAccount`.",
        "OLM v0 sets `serviceAccountName` to `default` there, so the operator runs without its permissions.",
        "write `serviceAccountName`", V0;
    ACCOUNT_DUPLICATE: "bundle-service-account-duplicate", Default, Warning,
        "The bundle ships the ServiceAccount that a deployment runs as.",
        "OLM installs it, but operator-sdk refuses the bundle.",
        "remove the manifest and name the account in the CSV's `permissions`";
    KEY_MISSING: "deployment-key-missing", Default, Error,
        "A pod needs a key that the bundle's own ConfigMap or Secret lacks.",
        "The pod never starts, and the install times out.",
        "add the key, or mark the reference `optional`";
    FIXED_ID: "openshift-fixed-id", Default, Warning,
        "A pod fixes its user or file system group, and its account may use no security context constraint.",
        "OpenShift's default constraint assigns IDs from the namespace's range and refuses a pod with others. It is \
         checked with `--openshift-version` and in the `community` suite.",
        "remove the ID, or grant the account `use` of a constraint such as `nonroot-v2`";
    SECCOMP: "openshift-seccomp", Default, Warning,
        "A pod sets a seccomp profile that the constraints open to it refuse.",
        "The constraints of OpenShift 4.10 and earlier, and their namesakes without `-v2` since, allow no profile; \
         the `-v2` ones allow only `RuntimeDefault`. It is checked with `--openshift-version` and in the `community` \
         suite.",
        "use `RuntimeDefault` with a `-v2` constraint, or remove the profile";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const FIRST_WITH_SECCOMP: Release = Release::four(11);
const WITHOUT_SECCOMP: [&str; 6] = ["anyuid", "hostaccess", "hostmount-anyuid", "hostnetwork", "nonroot", "restricted"];

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let (bundle, options) = (context.bundle, context.options);
    let Some(csv) = bundle.csv() else { return };
    on_rendered(context, findings, check_pods);
    for deployment in csv.deployments() {
        if options.openshift.is_some() || options.has(Suite::Community) {
            check_constraints(context, csv, deployment, findings);
        }
    }
    for shipped in bundle.of_kind("ServiceAccount").filter(|account| account.api_version() == "v1") {
        let runs_as = |deployment: &Deployment<'_>| deployment.pod().get("serviceAccountName").str() == shipped.name();
        if let Some(deployment) = csv.deployments().find(runs_as) {
            let message = format!("{shipped} is a manifest, and Deployment `{}` runs as it", deployment.name());
            findings.add(&ACCOUNT_DUPLICATE, shipped, message).hub_only();
        }
    }
}

fn check_pods(rendered: &Rendered, findings: &mut Findings) {
    let Some(csv) = rendered.csv() else { return };
    for deployment in rendered.objects.iter().filter_map(Created::as_deployment) {
        let (name, account) = (deployment.name(), deployment.account());
        let written = csv.deployments().filter(|entry| entry.name() == name).last();
        if let Some(meant) = written.filter(|entry| entry.account() != account && account == "default") {
            let message = format!("Deployment `{name}` runs as `default`, and not as `{}`", meant.account());
            let fix = Fix::safe("write `serviceAccountName`").rename_key(meant.account_node(), "serviceAccountName");
            findings.add(&ACCOUNT_IGNORED, meant.account_node(), message).fix(fix);
        }
        if account != "default"
            && rendered.find("ServiceAccount", account).is_none_or(|it| it.lifetime == Lifetime::Never)
        {
            let message =
                format!("Deployment `{name}` runs as the account `{account}`, which the bundle does not create");
            let draft = findings.add(&ACCOUNT_MISSING, deployment.account_node(), message);
            if let Some(near) = closest(account, rendered.of_kind("ServiceAccount").map(Created::name)) {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
        check_keys(rendered, deployment, findings);
    }
}

fn check_keys(rendered: &Rendered, deployment: Deployment<'_>, findings: &mut Findings) {
    for source in references::sources(deployment, true) {
        let shipped = rendered.find(source.kind, source.name.str()).filter(|it| it.origin == Origin::Manifest);
        let Some(object) = shipped.map(Created::object) else { continue };
        let data = ["data", "binaryData", "stringData"].map(|field| object.get(field));
        // An empty one is a shell for the cluster to fill, as with an injected CA bundle or a token.
        if data.iter().all(|map| map.is_empty()) {
            continue;
        }
        for key in source.keys().filter(|key| !data.iter().any(|map| map.get(key.str()).exists())) {
            let message =
                format!("Deployment `{}` needs the key `{}`, which {object} lacks", deployment.name(), key.str());
            findings.add(&KEY_MISSING, key, message).related(object, "it is shipped here");
        }
    }
}

fn check_constraints(context: &BundleContext<'_>, csv: Csv<'_>, deployment: Deployment<'_>, findings: &mut Findings) {
    let name = deployment.name();
    let contexts =
        || std::iter::once(deployment.pod()).chain(deployment.containers()).map(|it| it.get("securityContext"));
    let fixed =
        contexts().flat_map(Node::entries).find(|(key, id)| matches!(*key, "runAsUser" | "fsGroup") && id.is_set());
    let profiles = || contexts().map(|context| context.at("seccompProfile.type")).filter(|profile| profile.is_set());
    let granted = granted_constraints(context.bundle, csv, deployment.account());
    if let Some((key, id)) = fixed.filter(|_| granted.is_empty()) {
        findings.add(
            &FIXED_ID,
            id,
            format!("Deployment `{name}` sets `{key}: {id}`, which OpenShift's default constraint refuses"),
        );
    }
    if !granted.iter().all(|constraint| WITHOUT_SECCOMP.contains(constraint) || constraint.ends_with("-v2")) {
        return;
    }
    let old_target = context.options.openshift.as_ref().map(Release::of).filter(|&target| target < FIRST_WITH_SECCOMP);
    let needs_old = fixed.is_some() && !granted.is_empty() && granted.iter().all(|it| WITHOUT_SECCOMP.contains(it));
    let refused = profiles().find_map(|profile| match old_target {
        Some(target) => Some((profile, format!("the constraints of OpenShift {target}"))),
        None if needs_old => Some((profile, format!("the constraint {}", quoted_list(&granted)))),
        None => (profile.str() != "RuntimeDefault").then(|| (profile, "OpenShift's default constraint".to_owned())),
    });
    if let Some((profile, by)) = refused {
        let message =
            format!("Deployment `{name}` has the seccomp profile `{}`, which is refused by {by}", profile.str());
        findings.add(&SECCOMP, profile, message);
    }
}

/// The names of the security context constraints that `account` may use; `*` stands for all.
fn granted_constraints<'a>(bundle: &'a Bundle, csv: Csv<'a>, account: &str) -> Vec<&'a str> {
    let binds =
        |object: &Object<'_>| object.get("subjects").items().any(|subject| subject.get("name").str() == account);
    let roles: Vec<Node<'_>> = bundle.objects().filter(binds).map(|binding| binding.get("roleRef")).collect();
    let shipped = roles.iter().filter_map(|role| bundle.find(role.get("kind").str(), role.get("name").str()));
    let entries = csv.all_permissions().filter(|entry| entry.get("serviceAccountName").str() == account);
    let covers = |rule: &Node<'_>| {
        [("apiGroups", "security.openshift.io"), ("resources", "securitycontextconstraints"), ("verbs", "use")]
            .iter()
            .all(|(key, wanted)| rule.get(key).strings().any(|item| item == "*" || item == *wanted))
    };
    let rules = entries.chain(shipped.map(Object::node)).flat_map(|holder| holder.get("rules").items()).filter(covers);
    let by_rule = rules
        .map(|rule| rule.get("resourceNames"))
        .flat_map(|names| names.strings().chain(names.is_empty().then_some("*")));
    let by_role = roles.iter().filter_map(|role| match role.get("name").str() {
        "cluster-admin" => Some("*"),
        name => name.strip_prefix("system:openshift:scc:"),
    });
    by_rule.chain(by_role).collect()
}
