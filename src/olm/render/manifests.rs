//! The files of `manifests/` other than the CSV.
//!
//! Sources: operator-lifecycle-manager v0.46, `ExecutePlan` in `pkg/controller/operators/catalog/operator.go`;
//! operator-controller v1.10, `BundleAdditionalResourcesGenerator` in
//! `internal/operator-controller/rukpak/render/registryv1/generators/generators.go`.

use super::{Created, Lifetime, Origin};
use crate::k8s::schema::Path;
use crate::k8s::{Object, decode, kinds};
use crate::olm::install::Placement;
use crate::olm::platform::Olm;
use crate::yaml::Document;

/// The annotation that makes Helm, and so OLM v1, take a manifest for a hook.
pub const HELM_HOOK: &str = "helm.sh/hook";

/// With the value `keep`, Helm does not delete the object.
const HELM_RESOURCE_POLICY: &str = "helm.sh/resource-policy";

pub(super) fn manifest(source: Document, placement: &Placement) -> Created {
    let object = Object::of(source.root());
    let shape = decode::shape_of(object.kind());
    let decoded = shape.and_then(|shape| decode::decode(shape, *object, &Path::Root, &mut |_, _, _| {}));
    let document = decoded.map_or_else(|| source.clone(), |part| part.finish(*object));
    let has_generated_name = object.name().is_empty() && !object.at("metadata.generateName").is_empty();
    let (lifetime, elsewhere) = match placement.olm {
        Olm::V0 => (lifetime_on_v0(object.kind()), None),
        Olm::V1 => (lifetime_on_v1(object), namespace_on_v1(object).filter(|name| *name != placement.namespace)),
    };
    Created { lifetime, elsewhere, has_generated_name, ..Created::new(document, source.clone(), Origin::Manifest) }
}

/// OLM v0 makes the CSV the owner of what is in its namespace, but for accounts and RBAC.
fn lifetime_on_v0(kind: &str) -> Lifetime {
    let is_owned = kinds::is_namespaced(kind) && !matches!(kind, "Role" | "RoleBinding" | "ServiceAccount");
    if is_owned { Lifetime::Release } else { Lifetime::Lasting }
}

fn lifetime_on_v1(object: Object<'_>) -> Lifetime {
    let annotation = |key| object.annotations().get(key);
    let runs = |event: &str| {
        matches!(event.trim().to_lowercase().as_str(), "pre-install" | "post-install" | "pre-upgrade" | "post-upgrade")
    };
    match annotation(HELM_HOOK).as_str() {
        Some(events) if !events.split(',').any(runs) => Lifetime::Never,
        None if annotation(HELM_RESOURCE_POLICY).str().trim() != "keep" => Lifetime::Release,
        _ => Lifetime::Lasting,
    }
}

/// operator-registry's table has this kind as cluster-scoped, so OLM v1 leaves its namespace as it is written.
fn namespace_on_v1(object: Object<'_>) -> Option<String> {
    (object.kind() == "VerticalPodAutoscaler" && !object.namespace().is_empty()).then(|| object.namespace().to_owned())
}
