//! The changes that every release makes, which a person wants to read as one.

use super::change::{Change, Class};
use crate::olm::Bundle;

/// Marks the changes that only repeat the new version or the new image of a container.
pub fn mark(changes: &mut [Change], old: &Bundle, new: &Bundle) {
    let (from, to) = (old.label(), new.label());
    if old.version().is_none() || new.version().is_none() || from == to {
        return;
    }
    let of_containers = changes.iter().filter(|it| it.path.contains("/template/spec/") && it.path.ends_with("/image"));
    let images: Vec<_> = of_containers.map(|change| (change.old.clone(), change.new.clone())).collect();
    for change in changes.iter_mut().filter(|change| change.class == Class::Notable) {
        let repeats_version = || change.old.as_str().is_some_and(|text| change.new == text.replace(&from, &to));
        let repeats_image = || images.iter().any(|(old, new)| change.old == *old && change.new == *new);
        change.is_routine = match change.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["metadata", "name"] | ["spec", "version"] => change.kind == "ClusterServiceVersion",
            ["spec", "replaces"] => change.new == old.name(),
            ["metadata", "annotations", "containerImage"] | ["spec", "relatedImages", _, "image"] => repeats_image(),
            [.., "annotations" | "label" | "labels", _] => repeats_version(),
            _ => false,
        };
    }
}
