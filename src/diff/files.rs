//! What a bundle holds beside the objects that OLM installs.

use std::collections::BTreeSet;

use serde_json::json;

use super::change::{Change, Class};
use super::trail::{Difference, Trail};
use super::{SortedChanges, classify, walk, wording};
use crate::k8s::Object;
use crate::olm::bundle::{EXTRAS_FILE, key};
use crate::olm::{Bundle, File};
use crate::yaml::{Document, Location, Node};

/// The top-level keys by which opm knows the files of `metadata/`.
const METADATA: [&str; 3] = ["annotations", "dependencies", "properties"];

/// Objects that OLM v0 passes over: the extras, and all but the first document of a manifest.
pub fn uninstalled(bundle: &Bundle) -> Vec<Object<'_>> {
    let later = bundle.manifests().flat_map(|(file, _)| file.documents().skip(1));
    later.chain(bundle.file(EXTRAS_FILE).into_iter().flat_map(File::documents)).filter_map(Object::new).collect()
}

pub fn compare_metadata(old: &Bundle, new: &Bundle, ledger: &mut SortedChanges<'_>) {
    for name in METADATA {
        let (before, after) = (holder_of(old, name), holder_of(new, name));
        let Some(nothing) = after.or(before).map(walk::absent_in) else { continue };
        let is_other_key = |shape: &[&str]| shape[0] != name;
        walk::differences(before.unwrap_or(nothing), after.unwrap_or(nothing), &is_other_key, &mut |trail| {
            if trail.shape() != ["annotations", key::CHANNELS] || channels(old) != channels(new) {
                let location = after.map_or_else(|| new.into(), |_| trail.new.location());
                add_metadata(name, trail, location, ledger);
            }
        });
    }
}

fn holder_of<'a>(bundle: &'a Bundle, key: &str) -> Option<Node<'a>> {
    bundle.files_in("metadata").filter_map(File::root).find(|root| !root.get(key).is_empty())
}

fn channels(bundle: &Bundle) -> BTreeSet<String> {
    bundle.channels().into_iter().collect()
}

fn add_metadata(name: &str, trail: Trail<'_, '_>, location: Location, ledger: &mut SortedChanges<'_>) {
    let message = wording::sentence("Metadata", trail);
    let told = Change::new(classify::in_metadata(trail), ("Metadata", name), trail.pointer(), message, location);
    add(Change { old: trail.old.to_json(), new: trail.new.to_json(), ..told }, ledger);
}

/// Compares the entries of `manifests/` and `metadata/` that are neither objects nor metadata, by name and content.
pub fn compare_strays(old: &Bundle, new: &Bundle, ledger: &mut SortedChanges<'_>) {
    let (before, after) = (strays(old), strays(new));
    let named = |files: &[&File], file: &File| files.iter().any(|other| other.relative == file.relative);
    let mut tell = |file: &File, edit: Difference, location: Location| {
        let message = format!("`{}`, which is neither an object nor metadata, {}", file.relative, wording::verb(edit));
        add(Change::new(Class::Notable, ("File", &file.relative), String::new(), message, location), ledger);
    };
    for &file in after.iter().filter(|file| !before.iter().any(|other| same_content(file, other))) {
        tell(file, if named(&before, file) { Difference::Changed } else { Difference::Added }, file.into());
    }
    for &file in before.iter().filter(|file| !named(&after, file)) {
        if !after.iter().any(|other| same_content(file, other)) {
            tell(file, Difference::Removed, new.into());
        }
    }
}

fn strays(bundle: &Bundle) -> Vec<&File> {
    let is_object = |file: &File| !file.name().starts_with('.') && file.root().and_then(Object::new).is_some();
    let is_metadata = |file: &File| file.root().is_some_and(|root| METADATA.iter().any(|key| root.get(key).exists()));
    let manifests = bundle.files_in("manifests").filter(|file| !is_object(file));
    manifests.chain(bundle.files_in("metadata").filter(|file| !is_metadata(file))).collect()
}

fn same_content(a: &File, b: &File) -> bool {
    if a.tree().is_some() && b.tree().is_some() { a.documents().eq(b.documents()) } else { lines(a).eq(lines(b)) }
}

/// Of a file that does not parse, what would count if it did.
fn lines(file: &File) -> impl Iterator<Item = &[u8]> {
    let all = file.bytes().unwrap_or_default().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    all.filter(|line| !line.is_empty() && !line.starts_with(b"#"))
}

/// An ignore rule's `target` sees the change's kind and name as those of an object.
fn add(change: Change, ledger: &mut SortedChanges<'_>) {
    let stand_in = Document::from_json(&json!({"kind": change.kind, "metadata": {"name": change.name}}), "");
    ledger.add_at_path(Object::of(stand_in.root()), change);
}
