//! The manifests beside the CSV and the CRDs.

use std::sync::LazyLock;

use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service, ServiceAccount};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding};
use k8s_openapi::api::scheduling::v1::PriorityClass;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::de::DeserializeOwned;

use super::decode::Decoder;
use super::field::{Field, Judge};
use super::rbac::{self, Scope};
use super::shape::Shape;
use super::{
    BINDING_INVALID, METADATA_INVALID, NAME_INVALID, NAME_MISSING, OBJECT_INVALID, ROLE_INVALID, SERVICE_INVALID,
    SERVICE_PINNED, UNPARSABLE, data, metadata, policy, service,
};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::k8s::names::Grammar;
use crate::k8s::schema::Path;
use crate::olm::kinds;
use crate::yaml::Document;

/// A kind that every cluster serves.
struct BuiltIn {
    kind: &'static str,
    shape: Shape,
    rule: &'static Rule,
    check: fn(Field<'_>),
}

static BUILT_IN: LazyLock<[BuiltIn; 11]> = LazyLock::new(|| {
    fn of<T: k8s_openapi::Resource + DeserializeOwned>(rule: &'static Rule, check: fn(Field<'_>)) -> BuiltIn {
        BuiltIn { kind: T::KIND, shape: Shape::of::<T>(), rule, check }
    }
    [
        of::<ClusterRole>(&ROLE_INVALID, |role| rbac::role(role, Scope::Cluster)),
        of::<ClusterRoleBinding>(&BINDING_INVALID, |binding| rbac::binding(binding, Scope::Cluster)),
        of::<ConfigMap>(&OBJECT_INVALID, data::config_map),
        of::<NetworkPolicy>(&OBJECT_INVALID, policy::network_policy),
        of::<PodDisruptionBudget>(&OBJECT_INVALID, policy::disruption_budget),
        of::<PriorityClass>(&OBJECT_INVALID, policy::priority_class),
        of::<Role>(&ROLE_INVALID, |role| rbac::role(role, Scope::Namespace)),
        of::<RoleBinding>(&BINDING_INVALID, |binding| rbac::binding(binding, Scope::Namespace)),
        of::<Secret>(&OBJECT_INVALID, data::secret),
        of::<Service>(&SERVICE_INVALID, service::check),
        of::<ServiceAccount>(&OBJECT_INVALID, |_| {}),
    ]
});

pub fn check(object: Object<'_>, findings: &mut Findings) {
    static METADATA: LazyLock<Shape> = LazyLock::new(Shape::of::<ObjectMeta>);
    let Some(supported) = kinds::supported(object.kind()).filter(|_| object.as_crd().is_none()) else { return };
    let built_in = BUILT_IN.iter().find(|known| known.kind == object.kind() && supported.group == object.group());
    let judge = &mut Judge { subject: &object, findings };
    let mut decoder = Decoder { judge, unparsable: &UNPARSABLE, knows_all_fields: true };
    let respelt = built_in.and_then(|known| decoder.decode(&known.shape, object.node(), &Path::Root));
    if built_in.is_none() {
        decoder.decode(&METADATA, object.get("metadata"), &Path::Root.key("metadata"));
    }
    let root = respelt.as_ref().map_or(object.node(), Document::root);
    if root.at("metadata.name").is_empty() {
        judge.findings.add(&NAME_MISSING, object, format!("a {} has no `metadata.name`", object.kind()));
    }
    judge.run(&NAME_INVALID, root, |root| name(root.at("metadata.name"), supported));
    judge.run(&METADATA_INVALID, root, |root| metadata::check(root.get("metadata")));
    if let Some(known) = built_in {
        if known.kind != "PodDisruptionBudget" {
            judge.run(&METADATA_INVALID, root, |root| metadata::finalizer_domains(root.get("metadata")));
        }
        judge.run(known.rule, root, known.check);
        if known.kind == "Service" {
            judge.run(&SERVICE_PINNED, root, service::pinned);
        }
    }
}

fn name(name: Field<'_>, of: &kinds::Supported) {
    if of.group == crate::k8s::kinds::RBAC || of.kind == "PodDisruptionBudget" {
        rbac::name(name);
    } else {
        name.named(if of.kind == "Service" { Grammar::Label1035 } else { Grammar::Subdomain });
    }
}
