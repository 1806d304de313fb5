//! Reading an object into its Go structure, as OLM does before the API server sees it: a wrong type fails, an
//! unknown field is dropped, and the case of a key does not count. That is Go's `encoding/json`.

use std::sync::LazyLock;

use k8s_openapi::api::apps::v1::DeploymentSpec;
use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service, ServiceAccount};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding};
use k8s_openapi::api::scheduling::v1::PriorityClass;
use serde::de::DeserializeOwned;

use super::quantity;
use super::schema::{Path, format};
use super::shape::{Presence, Shape, StructField};
use crate::yaml::{Node, Part, Value};

pub static DEPLOYMENT_SPEC: LazyLock<Shape> = LazyLock::new(Shape::of::<DeploymentSpec>);
pub static POLICY_RULES: LazyLock<Shape> = LazyLock::new(Shape::of::<Vec<PolicyRule>>);

/// The shape of a kind that a bundle may ship and that every cluster serves, CRDs aside.
pub fn shape_of(kind: &str) -> Option<&'static Shape> {
    fn of<T: k8s_openapi::Resource + DeserializeOwned>() -> (&'static str, Shape) {
        (T::KIND, Shape::of::<T>())
    }
    static SHAPES: LazyLock<[(&str, Shape); 11]> = LazyLock::new(|| {
        [
            of::<ClusterRole>(),
            of::<ClusterRoleBinding>(),
            of::<ConfigMap>(),
            of::<NetworkPolicy>(),
            of::<PodDisruptionBudget>(),
            of::<PriorityClass>(),
            of::<Role>(),
            of::<RoleBinding>(),
            of::<Secret>(),
            of::<Service>(),
            of::<ServiceAccount>(),
        ]
    });
    SHAPES.iter().find(|(known, _)| *known == kind).map(|(_, shape)| shape)
}

/// One way in which a value does not fit its structure.
pub enum Mismatch<'s> {
    /// Decoding fails. The text says what the value must be.
    WrongType(&'static str),
    /// The key is none of these fields, or is one of them in another case.
    UnknownKey(&'s str, &'s [StructField]),
    /// A field that is not optional is absent, null, or required and empty.
    Missing(Presence),
}

/// Hears of each mismatch, with the value and the way to it.
pub type Listener<'l> = dyn FnMut(Mismatch<'_>, Node<'_>, &Path<'_>) + 'l;

/// The value that Go ends up with, if that is not `node` as it is. A value of the wrong type is left in place.
pub fn decode<'a>(shape: &Shape, node: Node<'a>, path: &Path<'_>, hear: &mut Listener<'_>) -> Option<Part<'a>> {
    let mut changed: Option<Part<'a>> = None;
    match (shape, node.value()) {
        (Shape::List(item), Value::Seq) => {
            for (index, child) in node.items().enumerate() {
                if let Some(child) = decode(item, child, &path.index(index), hear) {
                    changed.get_or_insert_with(|| node.into()).items()[index] = child;
                }
            }
        }
        (Shape::Map(value), Value::Map) => {
            for (key, child) in node.entries() {
                if let Some(child) = decode(value, child, &path.key(key), hear) {
                    changed.get_or_insert_with(|| node.into()).set(key, child);
                }
            }
        }
        (Shape::Struct(fields), Value::Map) => changed = decode_struct(fields, node, path, hear),
        _ => unmet(shape, node).into_iter().for_each(|wanted| hear(Mismatch::WrongType(wanted), node, path)),
    }
    changed
}

/// Like [`decode`], for a caller that wants only the value.
pub fn decoded<'a>(shape: &Shape, node: Node<'a>) -> Part<'a> {
    decode(shape, node, &Path::Root, &mut |_, _, _| {}).unwrap_or_else(|| node.into())
}

fn decode_struct<'a>(
    fields: &[StructField],
    map: Node<'a>,
    path: &Path<'_>,
    hear: &mut Listener<'_>,
) -> Option<Part<'a>> {
    let mut changed: Option<Part<'a>> = None;
    // The server discards the status of a new object.
    for (key, child) in map.entries().filter(|(key, _)| !(path.is_root() && *key == "status")) {
        let path = &path.key(key);
        let exact = fields.iter().find(|field| field.name == key);
        if exact.is_none() {
            hear(Mismatch::UnknownKey(key, fields), child, path);
            changed.get_or_insert_with(|| map.into()).set(key, Part::default());
        }
        let Some(field) = exact.or_else(|| fields.iter().find(|field| field.name.eq_ignore_ascii_case(key))) else {
            continue;
        };
        let respelt = (exact.is_none() && !map.get(field.name).exists()).then(|| child.into());
        if let Some(value) = decode(&field.shape, child, path, hear).or(respelt) {
            changed.get_or_insert_with(|| map.into()).set(field.name, value);
        }
    }
    for field in fields.iter().filter(|field| field.presence != Presence::Optional) {
        let value = in_any_case(map, field.name);
        if !value.is_set() || (field.presence == Presence::Required && value.as_str() == Some("")) {
            hear(Mismatch::Missing(field.presence), map.get(field.name), &path.key(field.name));
        }
    }
    changed
}

/// The value of `key`, however its letters are cased.
pub fn in_any_case<'a>(map: Node<'a>, key: &str) -> Node<'a> {
    let exact = map.get(key);
    let loose = || map.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value);
    if exact.exists() { exact } else { loose().unwrap_or(exact) }
}

/// What a value of this shape must be, unless `node` is one. Null fits everything.
pub fn unmet(shape: &Shape, node: Node<'_>) -> Option<&'static str> {
    let is_int32 = || node.as_int().is_some_and(|number| i32::try_from(number).is_ok());
    let (fits, wanted) = match shape {
        Shape::Any => return None,
        Shape::Bool => (node.as_bool().is_some(), "a boolean"),
        Shape::Int32 => (is_int32(), "a 32-bit integer"),
        Shape::Int64 => (node.as_int().is_some(), "an integer"),
        Shape::String => (node.as_str().is_some(), "a string"),
        // Go also reads bytes from a list of numbers.
        Shape::Base64 => (node.as_str().and_then(format::base64).is_some() || is_bytes(node), "base64 text"),
        Shape::IntOrString => (node.as_str().is_some() || is_int32(), "a 32-bit integer or a string"),
        Shape::Quantity => (quantity::millis(node).is_some(), "a quantity such as `500m`, `64M` or `64Mi`"),
        Shape::Time => (format::is_date_time(node.str()), "a time such as `2030-01-31T12:00:00Z`"),
        Shape::List(_) => (node.is_seq(), "a list"),
        Shape::Map(_) | Shape::Struct(_) => (node.is_map(), "a map"),
    };
    (node.is_set() && !fits).then_some(wanted)
}

fn is_bytes(node: Node<'_>) -> bool {
    node.is_seq() && node.items().all(|item| !item.is_set() || item.as_int().is_some_and(|n| u8::try_from(n).is_ok()))
}
