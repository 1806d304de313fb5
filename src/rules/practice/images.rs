//! Advice on images, for clusters that mirror them.

use std::collections::BTreeSet;

use crate::finding::Findings;
use crate::olm::Csv;
use crate::rules::csv::on_csv;
use crate::rules::{Group, Options};
use crate::yaml::Node;

rules! {
    UNLISTED: "practice-related-images", GoodPractices, Warning,
        "An image that the operator runs, or is told of through `RELATED_IMAGE_*`, is not in `relatedImages`.",
        "Mirroring for a disconnected cluster goes by that list.",
        "add the image to `spec.relatedImages`";
    NOT_PINNED: "practice-image-digest", GoodPractices, Warning,
        "An image is named by a tag, not by a digest.",
        "A tag can move after the release, and mirror rules on a disconnected cluster apply only to digests.",
        "name the image by its `@sha256:` digest";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, _: &Options, findings: &mut Findings) {
    let related = csv.spec().get("relatedImages").items().map(|entry| entry.get("image"));
    let used = csv.deployments().flat_map(|deployment| deployment.containers()).flat_map(|container| {
        let variables =
            container.get("env").items().filter(|variable| variable.get("name").str().starts_with("RELATED_IMAGE_"));
        std::iter::once(container.get("image")).chain(variables.map(|variable| variable.get("value")))
    });
    let listed: BTreeSet<&str> = related.clone().map(Node::str).collect();
    if let Some((at, images)) = summary(used.clone().filter(|image| !listed.contains(image.str()))) {
        findings.add(&UNLISTED, at, format!("`relatedImages` lacks {images}"));
    }
    if let Some((at, images)) = summary(used.chain(related).filter(|image| !image.str().contains('@'))) {
        findings.add(&NOT_PINNED, at, format!("no digest pins {images}"));
    }
}

/// The first image, and a phrase for all of them.
fn summary<'a>(images: impl Iterator<Item = Node<'a>>) -> Option<(Node<'a>, String)> {
    let mut images = images.filter(|image| !image.str().is_empty()).peekable();
    let first = *images.peek()?;
    Some(match images.map(Node::str).collect::<BTreeSet<_>>().len() - 1 {
        0 => (first, format!("`{}`", first.str())),
        others => (first, format!("`{}` and {others} more", first.str())),
    })
}
