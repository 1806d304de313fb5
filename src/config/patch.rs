//! JSON patches and strategic merge patches, spelt as kustomize spells them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::policy::Mark;
use super::selector::Selector;
use crate::k8s::Object;

/// One change to the upstream manifests, made before anything else.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    /// The objects to change. A strategic merge patch may name its object by `kind` and `metadata.name` instead.
    pub target: Option<Selector>,
    /// A list of JSON patch operations, a strategic merge patch, or either as YAML text.
    pub patch: Option<Value>,
    /// A file that holds the patch.
    pub path: Option<String>,
    pub breaks: Option<Mark>,
}

/// The content of a patch.
pub enum PatchBody {
    Operations(json_patch::Patch),
    Merge(Map<String, Value>),
}

impl PatchBody {
    /// The error says what is wrong with it.
    pub fn new(content: Value) -> Result<Self, String> {
        match content {
            Value::Object(map) => Ok(Self::Merge(map)),
            Value::Array(_) => serde_json::from_value(content).map(Self::Operations).map_err(|error| error.to_string()),
            _ => Err("a patch is a list of operations or a map".to_owned()),
        }
    }

    /// Whether it names `object` itself, as a patch without a target must.
    pub fn names(&self, object: Object<'_>) -> bool {
        let Self::Merge(map) = self else { return false };
        map.get("kind").is_some_and(|kind| kind == object.kind())
            && map.get("metadata").is_some_and(|meta| meta["name"] == object.name())
    }

    /// The changed object, or `None` if the patch deletes it. The error says why it does not apply.
    pub fn apply(&self, object: Object<'_>) -> Result<Option<Value>, String> {
        let mut value = object.to_json();
        match self {
            Self::Operations(operations) => {
                json_patch::patch(&mut value, operations).map_err(|error| error.to_string())?
            }
            Self::Merge(map) if directive(map) == "delete" => return Ok(None),
            Self::Merge(map) => {
                // As in kustomize, these only name the object, and a target makes even that moot.
                let mut map = map.clone();
                map.retain(|key, _| key != "apiVersion" && key != "kind");
                if let Some(Value::Object(metadata)) = map.get_mut("metadata") {
                    metadata.retain(|key, _| key != "name" && key != "namespace");
                }
                let group = object.group();
                let is_built_in = !group.contains('.') || (group.ends_with(".k8s.io") && object.as_crd().is_none());
                merge(&mut value, &Value::Object(map), "", is_built_in)?;
            }
        }
        Ok(Some(value))
    }
}

fn directive(map: &Map<String, Value>) -> &str {
    map.get("$patch").and_then(Value::as_str).unwrap_or_default()
}

/// The keys by which Kubernetes tells the items of a list apart, where it merges the list instead of replacing it.
fn merge_keys(field: &str) -> &'static [&'static str] {
    match field {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" | "secrets" | "webhooks"
        | "matchConditions" | "resourceClaims" | "schedulingGates" => &["name"],
        "volumeMounts" => &["mountPath"],
        "volumeDevices" => &["devicePath"],
        "ports" => &["containerPort", "port"],
        "hostAliases" => &["ip"],
        "topologySpreadConstraints" => &["topologyKey"],
        _ => &[],
    }
}

/// Lists of custom resources have no merge keys, so `keyed` is false for them.
fn merge(target: &mut Value, patch: &Value, field: &str, keyed: bool) -> Result<(), String> {
    match patch {
        Value::Object(changes) => {
            let mut map = match target.take() {
                Value::Object(map) if directive(changes) != "replace" => map,
                _ => Map::new(),
            };
            for (key, change) in changes {
                match change {
                    _ if key == "$patch" && (change == "replace" || change == "merge") => {}
                    _ if key == "$patch"
                        || key == "$retainKeys"
                        || key.starts_with("$setElementOrder/")
                        || key.starts_with("$deleteFrom") =>
                    {
                        return Err(format!(
                            "`{key}: {change}` is not supported; use `$patch: delete` or `$patch: replace`"
                        ));
                    }
                    Value::Null => drop(map.remove(key)),
                    Value::Object(inner) if directive(inner) == "delete" => drop(map.remove(key)),
                    _ => merge(map.entry(key).or_insert(Value::Null), change, key, keyed)?,
                }
            }
            *target = Value::Object(map);
        }
        Value::Array(changes) => {
            let is_marker =
                |item: &Value| item.as_object().is_some_and(|map| map.len() == 1 && directive(map) == "replace");
            if keyed && !merge_keys(field).is_empty() && !changes.iter().any(is_marker) {
                let mut items = if let Value::Array(items) = target.take() { items } else { Vec::new() };
                changes.iter().try_for_each(|change| merge_item(&mut items, change, field))?;
                *target = Value::Array(items);
            } else {
                *target = changes.iter().filter(|item| !is_marker(item)).cloned().collect();
            }
        }
        _ => *target = patch.clone(),
    }
    Ok(())
}

fn merge_item(items: &mut Vec<Value>, change: &Value, field: &str) -> Result<(), String> {
    let keys = merge_keys(field);
    let key = keys
        .iter()
        .find(|key| !change[key].is_null())
        .ok_or_else(|| format!("each item of `{field}` needs a `{}`", keys[0]))?;
    let place = items.iter().position(|item| item[key] == change[key]);
    match (place, change["$patch"] == "delete") {
        (Some(place), true) => drop(items.remove(place)),
        (Some(place), false) => merge(&mut items[place], change, "", true)?,
        (None, true) => {}
        (None, false) => merge(items.push_mut(Value::Null), change, "", true)?,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml::Document;

    fn patched(api_version: &str, spec: Value, patch: Value) -> Result<Value, String> {
        let object = Document::from_json(&json!({"apiVersion": api_version, "kind": "Thing", "spec": spec}), "in.yaml");
        Ok(PatchBody::new(json!({"spec": patch}))?.apply(Object::of(object.root()))?.unwrap()["spec"].take())
    }

    #[test]
    fn keyed_lists_merge_and_others_are_replaced() {
        let spec = json!({"gone": 1, "containers": [{"name": "a", "args": ["x"], "image": "i"}, {"name": "b"}]});
        let patch = json!({"gone": null, "containers": [{"name": "a", "args": ["y"]}, {"name": "b", "$patch": "delete"}, {"name": "c"}]});
        let merged = json!({"containers": [{"name": "a", "args": ["y"], "image": "i"}, {"name": "c"}]});
        assert_eq!(patched("apps/v1", spec.clone(), patch), Ok(merged));
        let only_c = json!({"gone": 1, "containers": [{"name": "c"}]});
        assert_eq!(patched("example.com/v1", spec.clone(), json!({"containers": [{"name": "c"}]})), Ok(only_c.clone()));
        assert_eq!(
            patched("apps/v1", spec.clone(), json!({"containers": [{"$patch": "replace"}, {"name": "c"}]})),
            Ok(only_c)
        );
        assert!(
            patched("apps/v1", spec, json!({"containers": [{"image": "j"}]})).unwrap_err().contains("needs a `name`")
        );
    }
}
