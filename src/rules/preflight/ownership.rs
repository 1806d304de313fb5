//! Objects that the bundle would write, and that belong to something else.

use super::facts::{Address, ClusterFacts, known, objects};
use super::replaced::written;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::Bundle;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, HELM_HOOK};
use crate::rules::{Check, Group};

rules! {
    DEPLOYMENT_TAKEN: "preflight-deployment-taken", Preflight, Error,
        "Another operator in the namespace has a Deployment of the same name.",
        "OLM v0 writes one over the other. With equal selectors both CSVs succeed and only one image runs; otherwise \
         the later CSV fails.",
        "install one of the two in another namespace, or give the Deployment a name of its own";
    OBJECT_EXISTS: "preflight-object-exists", Preflight, Error,
        "OLM v1 would create an object that exists already and is not the extension's.",
        "OLM v1 takes over nothing by itself, not even a CRD that an earlier install left. It retries for ever.",
        "uninstall what made the object, or hand it over with the label `app.kubernetes.io/managed-by=Helm` and the \
         annotations `meta.helm.sh/release-name=EXTENSION` and `meta.helm.sh/release-namespace=NAMESPACE`; deleting \
         the extension then deletes it, and with a CRD all its objects";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// With which OLM v1 marks the objects of a ClusterExtension: operator-controller v1.10,
/// `internal/operator-controller/labels/labels.go`.
pub const EXTENSION_LABEL: &str = "olm.operatorframework.io/owner-name";

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    if let Some(extensions) = &facts.records.extensions {
        known(extensions, "the ClusterExtensions", findings);
    }
    for created in written(&facts.rendered) {
        match facts.olm() {
            Olm::V0 if created.kind() == "Deployment" => check_deployment(created, bundle, facts, findings),
            Olm::V0 => {}
            Olm::V1 => check_existing(created, bundle, facts, findings),
        }
    }
}

fn check_deployment(created: &Created, bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let owners = facts.counterpart(created, findings).map(|live| live.at("metadata.ownerReferences"));
    let owns = |name: &str| owners.is_some_and(|it| it.items().any(|owner| owner.get("name").str() == name));
    for other in facts.records.others(bundle, &facts.namespace).into_iter().filter(|it| it.namespace == facts.namespace)
    {
        if other.deployments.iter().any(|name| name == created.name()) || owns(&other.name) {
            findings.add(&DEPLOYMENT_TAKEN, created, format!("{} already has {created}", other.title()));
        }
    }
}

/// The release that Helm takes `live` to belong to, if that is in `namespace`.
fn helm_release<'a>(live: Object<'a>, namespace: &str) -> Option<&'a str> {
    let is_helms = live.labels().get("app.kubernetes.io/managed-by").str() == "Helm"
        && live.annotations().get("meta.helm.sh/release-namespace").str() == namespace;
    live.annotations().get("meta.helm.sh/release-name").as_str().filter(|_| is_helms)
}

fn check_existing(created: &Created, bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    // Helm deletes a hook's object before it creates it again.
    let is_hook = created.object().annotations().get(HELM_HOOK).is_set();
    let Some(live) = facts.counterpart(created, findings).filter(|_| !is_hook) else { return };
    let (release, labelled) = (helm_release(live, &facts.namespace), live.labels().get(EXTENSION_LABEL).as_str());
    let extension = facts.records.extension(bundle.package(), &facts.namespace).map(Object::name);
    let is_unknown = matches!(facts.records.extensions, Some(Err(_))) && release.or(labelled).is_some();
    if is_unknown || (extension.is_some() && [release, labelled].contains(&extension)) {
        return;
    }
    let is_extension = |name: &&str| facts.records.extensions.iter().flat_map(objects).any(|it| it.name() == *name);
    let address = Address::of(created, &facts.namespace);
    let whose = match (labelled.or(release).filter(is_extension), release) {
        (Some(other), _) => format!(", and belongs to the ClusterExtension `{other}`"),
        // `olmkit subscription` names the extension for its package.
        (None, Some(name)) if extension.is_none() && name == bundle.package() => return,
        (None, Some(name)) if extension.is_none() => {
            findings
                .add(
                    &OBJECT_EXISTS,
                    created,
                    format!("{address} exists, and only an extension named `{name}` may take it"),
                )
                .severity(Severity::Warning)
                .help(format!("name the ClusterExtension `{name}`, once nothing else manages the object"));
            return;
        }
        _ if live.labels().get("olm.managed").is_set() => ", made by OLM v0".to_owned(),
        _ => String::new(),
    };
    findings.add(&OBJECT_EXISTS, created, format!("{address} exists already{whose}, so OLM v1 refuses the bundle"));
}
