//! What a deployment's pods need from the rest of the bundle: an account, and keys.

use super::references;
use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::k8s::Deployment;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::text::closest;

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
        "add the key; mark the reference `optional` only if the program runs without it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let Some(csv) = bundle.csv() else { return };
    on_rendered(context, findings, check_pods);
    for shipped in bundle.of_kind("ServiceAccount").filter(|account| account.api_version() == "v1") {
        let runs_as = |deployment: &Deployment<'_>| deployment.pod().get("serviceAccountName").str() == shipped.name();
        if let Some(deployment) = csv.deployments().find(runs_as) {
            let message = format!("{shipped} is a manifest, and Deployment `{}` runs as it", deployment.name());
            findings
                .add(&ACCOUNT_DUPLICATE, shipped, message)
                .hub_only()
                .fix(fixes::delete_account(bundle, csv, shipped));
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
            let near = closest(account, rendered.of_kind("ServiceAccount").map(Created::name));
            let fix = fixes::add_account(csv, deployment.account_node(), near);
            let draft = findings.add(&ACCOUNT_MISSING, deployment.account_node(), message).fix(fix);
            if let Some(near) = near {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
        check_keys(rendered, deployment, findings);
    }
}

fn check_keys(rendered: &Rendered, deployment: Deployment<'_>, findings: &mut Findings) {
    for source in references::sources(deployment) {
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
