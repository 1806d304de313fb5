//! The manifests beside the CSV and the CRDs.

use std::sync::LazyLock;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::decode::Decoder;
use super::field::{Field, Judge};
use super::rbac;
use super::{
    BINDING_INVALID, METADATA_INVALID, NAME_INVALID, NAME_MISSING, OBJECT_INVALID, ROLE_INVALID, SERVICE_INVALID,
    SERVICE_PINNED, UNPARSABLE, data, metadata, policy, service,
};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::k8s::decode::shape_of;
use crate::k8s::names::Grammar;
use crate::k8s::schema::Path;
use crate::k8s::shape::Shape;
use crate::olm::kinds;
use crate::olm::platform::Platforms;
use crate::olm::rights::GrantScope;
use crate::yaml::Document;

type KindCheck = fn(Field<'_>);

/// The server's own checks of a kind that every cluster serves, and the rule that reports them.
fn validation_of(kind: &str) -> Option<(&'static Rule, KindCheck)> {
    Some(match kind {
        "ClusterRole" => (&ROLE_INVALID, |role| rbac::role(role, GrantScope::Cluster)),
        "ClusterRoleBinding" => (&BINDING_INVALID, |binding| rbac::binding(binding, GrantScope::Cluster)),
        "ConfigMap" => (&OBJECT_INVALID, data::config_map),
        "NetworkPolicy" => (&OBJECT_INVALID, policy::network_policy),
        "PodDisruptionBudget" => (&OBJECT_INVALID, policy::disruption_budget),
        "PriorityClass" => (&OBJECT_INVALID, policy::priority_class),
        "Role" => (&ROLE_INVALID, |role| rbac::role(role, GrantScope::Namespace)),
        "RoleBinding" => (&BINDING_INVALID, |binding| rbac::binding(binding, GrantScope::Namespace)),
        "Secret" => (&OBJECT_INVALID, data::secret),
        "Service" => (&SERVICE_INVALID, service::check),
        "ServiceAccount" => (&OBJECT_INVALID, |_| {}),
        _ => return None,
    })
}

pub fn check(object: Object<'_>, findings: &mut Findings) {
    static METADATA: LazyLock<Shape> = LazyLock::new(Shape::of::<ObjectMeta>);
    let Some(supported) = kinds::supported(object.kind()).filter(|_| object.as_crd().is_none()) else { return };
    let built_in =
        shape_of(object.kind()).zip(validation_of(object.kind())).filter(|_| supported.group == object.group());
    let judge = &mut Judge { subject: &object, findings };
    let mut decoder = Decoder { judge, unparsable: &UNPARSABLE, knows_all_fields: true };
    let respelt = built_in.and_then(|(shape, _)| decoder.decode(shape, object.node(), &Path::Root));
    if built_in.is_none() {
        decoder.decode(&METADATA, object.get("metadata"), &Path::Root.key("metadata"));
    }
    let root = respelt.as_ref().map_or(object.node(), Document::root);
    if root.at("metadata.name").is_empty() {
        let draft = judge.findings.add(&NAME_MISSING, object, format!("a {} has no `metadata.name`", object.kind()));
        // OLM v0 only creates, and so makes one more such object with each release. Helm must know the name.
        if !root.at("metadata.generateName").is_empty() {
            draft.blocks(Platforms::V1).note("OLM v0 creates it anew, under another name, with each release");
        }
    }
    judge.run(&NAME_INVALID, root, |root| name(root.at("metadata.name"), supported));
    judge.run(&METADATA_INVALID, root, |root| metadata::check(root.get("metadata")));
    metadata::check_exported(&METADATA_INVALID, root, judge);
    if let Some((_, (rule, validate))) = built_in {
        if object.kind() != "PodDisruptionBudget" {
            judge.run(&METADATA_INVALID, root, |root| metadata::finalizer_domains(root.get("metadata")));
        }
        judge.run(rule, root, validate);
        if object.kind() == "Service" {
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
