//! The descriptions of a CSV's APIs, from `+operator-sdk:csv` markers in a project's Go types.
//!
//! The result is that of `operator-sdk generate kustomize manifests`. Source: operator-framework/operator-sdk 60559f3e0,
//! internal/generate/clusterserviceversion/bases/definitions, which uses controller-tools v0.18.0.

mod arguments;
mod comments;
mod descriptors;
mod go;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::edit;
use crate::error::Result;
use crate::k8s::crd::version_priority;
use crate::olm::File;
use arguments::{Marked, Marker};
use go::{Declaration, GoPackage};

/// One version of a CRD.
pub struct MarkedVersion {
    /// `PLURAL.GROUP`.
    pub name: String,
    pub group: String,
    pub version: String,
    pub kind: String,
}

/// Gives each of `apis` that has a type in `go` a new entry in `owned`, a CSV's list of its own CRDs. The other entries
/// stay. The files' `relative` paths start at the project's root.
pub fn apply(go: &[File], owned: &mut Vec<Value>, apis: &[MarkedVersion]) -> Result<()> {
    let packages = go::packages(go)?;
    let mut fresh = Vec::new();
    for api in apis {
        let serves =
            |package: &&GoPackage| package.group.as_ref() == Some(&api.group) && package.version == api.version;
        let found = packages.iter().filter(serves).find_map(|package| Some((package, package.types.get(&api.kind)?)));
        let Some((package, declaration)) = found else { continue };
        let (order, mut entry) = describe(api, declaration)?;
        for (section, key) in [("spec", "specDescriptors"), ("status", "statusDescriptors")] {
            edit::set_list(&mut entry, &[], key, descriptors::of(&packages, package, declaration, section)?);
        }
        if let Some(old) = owned.iter().find(|old| is_same_api(old, &entry)) {
            keep_line_breaks(&mut entry, old);
        }
        fresh.push(((order, &api.name, &api.kind, Reverse(version_priority(&api.version))), entry));
    }
    fresh.sort_by(|a, b| a.0.cmp(&b.0));
    // An entry that was written by hand has its index for an order.
    let kept = (0..).zip(std::mem::take(owned)).filter(|(_, old)| !fresh.iter().any(|(_, new)| is_same_api(old, new)));
    let kept: Vec<(i64, Value)> = kept.collect();
    let mut all: Vec<(i64, Value)> = fresh.into_iter().map(|((order, ..), entry)| (order, entry)).chain(kept).collect();
    all.sort_by_key(|&(order, _)| order);
    owned.extend(all.into_iter().map(|(_, entry)| entry));
    Ok(())
}

fn is_same_api(one: &Value, other: &Value) -> bool {
    let group = |entry: &Value| edit::text(&entry["name"]).split_once('.').map(|(_, group)| group.to_owned());
    one["kind"] == other["kind"] && one["version"] == other["version"] && group(one) == group(other)
}

/// An entry but for its descriptors, and its `order`.
fn describe(api: &MarkedVersion, declaration: &Declaration) -> Result<(i64, Value)> {
    let markers = Marker::all(&declaration.comments, Marked::Type)?;
    let name = markers.iter().rev().find_map(|marker| marker.display_name.clone());
    let name = name.unwrap_or_else(|| descriptors::display_name(&api.kind));
    let mut entry = json!({"name": api.name, "version": api.version, "kind": api.kind, "displayName": name});
    descriptors::set_description(&mut entry, &declaration.comments);
    let mut resources: Vec<_> = markers.iter().flat_map(|marker| &marker.resources).collect();
    resources.sort_by_key(|it| (&it.name, &it.kind, Reverse(version_priority(&it.version)), &it.version));
    let resources = resources.iter().map(|it| json!({"name": it.name, "kind": it.kind, "version": it.version}));
    edit::set_list(&mut entry, &[], "resources", resources.collect());
    Ok((markers.iter().rev().find_map(|marker| marker.order).unwrap_or(i64::MAX), entry))
}

/// Older releases of operator-sdk join a comment's lines with spaces, and newer ones keep them. A description that has
/// the same words stays as the base has it, so that the bundle is the same whichever release the project used.
fn keep_line_breaks(new: &mut Value, old: &Value) {
    let [ours, theirs] = [&*new, old].map(|entry| edit::text(&entry["description"]));
    if ours != theirs && !ours.is_empty() && ours.split_whitespace().eq(theirs.split_whitespace()) {
        new["description"] = old["description"].clone();
    }
    for key in ["specDescriptors", "statusDescriptors"] {
        for descriptor in edit::items_mut(new, key) {
            if let Some(before) = edit::items(&old[key]).iter().find(|before| before["path"] == descriptor["path"]) {
                keep_line_breaks(descriptor, before);
            }
        }
    }
}
