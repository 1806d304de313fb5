//! Editing JSON values of unknown shape. Indexing a `Value` for writing would panic on malformed input.

use serde_json::{Map, Value};

use crate::k8s::Object;

/// The map at a path of keys. It is created if need be, in the place of anything that is no map.
pub fn map_at<'a>(value: &'a mut Value, path: &[&str]) -> &'a mut Map<String, Value> {
    match (value, path) {
        (Value::Object(map), []) => map,
        (Value::Object(map), [key, rest @ ..]) => map_at(map.entry(*key).or_insert(Value::Null), rest),
        (other, _) => {
            *other = Value::Object(Map::new());
            map_at(other, path)
        }
    }
}

pub fn set(value: &mut Value, path: &[&str], key: &str, new: impl Into<Value>) {
    map_at(value, path).insert(key.to_owned(), new.into());
}

/// Sets a list, or removes the key if the list is empty.
pub fn set_list(value: &mut Value, path: &[&str], key: &str, items: Vec<Value>) {
    if items.is_empty() {
        remove(value, &path.iter().map(|key| format!("/{key}")).collect::<String>(), key);
    } else {
        set(value, path, key, items);
    }
}

/// Removes a key of the map at a JSON pointer.
pub fn remove(value: &mut Value, pointer: &str, key: &str) -> Option<Value> {
    value.pointer_mut(pointer)?.as_object_mut()?.remove(key)
}

/// Filters the list or map at `key`, and removes the key if that empties it.
pub fn retain(parent: &mut Value, key: &str, keep: impl Fn(&str, &Value) -> bool) {
    let emptied = match parent.get_mut(key) {
        Some(Value::Array(items)) if !items.is_empty() => {
            items.retain(|item| keep("", item));
            items.is_empty()
        }
        Some(Value::Object(map)) if !map.is_empty() => {
            map.retain(|key, item| keep(key, item));
            map.is_empty()
        }
        _ => false,
    };
    if emptied {
        remove(parent, "", key);
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut<'a>(value: &'a mut Value, key: &str) -> &'a mut [Value] {
    value.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// The string, or `""`.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Calls `visit` with each init container and container of a pod spec.
pub fn each_container(pod: &mut Value, mut visit: impl FnMut(&mut Value)) {
    for key in ["initContainers", "containers"] {
        items_mut(pod, key).iter_mut().for_each(&mut visit);
    }
}

/// An object without its namespace and without what a server sets.
pub fn portable(object: Object<'_>) -> Value {
    const SET_BY_A_SERVER: [&str; 8] = [
        "namespace",
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "managedFields",
        "selfLink",
        "ownerReferences",
    ];
    let mut value = object.to_json();
    remove(&mut value, "", "status");
    retain(&mut value, "metadata", |key, _| !SET_BY_A_SERVER.contains(&key));
    if let Some(metadata) = value.get_mut("metadata") {
        retain(metadata, "annotations", |key, _| key != "kubectl.kubernetes.io/last-applied-configuration");
    }
    let came_from_a_cluster = object.at("metadata.uid").is_set();
    if came_from_a_cluster && object.is("", "Service") && object.at("spec.clusterIP").str() != "None" {
        retain(&mut value, "spec", |key, _| key != "clusterIP" && key != "clusterIPs");
    }
    value
}
