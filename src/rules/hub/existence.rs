//! The images that a CSV names, and whether their registries have them.

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Findings;
use crate::k8s::image::ImageRef;
use crate::olm::Csv;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    MISSING: "image-missing", Images, Error,
        "An image's registry answers that it has no such image.",
        "No cluster can pull it, and the hubs' install tests fail.",
        "push the image, or correct its name";
    UNCONFIRMED: "image-unconfirmed", Images, Warning,
        "An image's registry cannot be reached, or will not say whether it has the image.",
        "Some registries answer so for a repository that does not exist. The hubs pull without a login.",
        "check the image's name, and that it is public or that you are logged in";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// For each image, whether it exists, or the reason that this is unknown.
pub type ImageExistence<'a> = BTreeMap<&'a str, Result<bool, String>>;

/// The images to ask about.
pub fn images(csv: Csv<'_>) -> impl Iterator<Item = &str> {
    mentions(csv).into_iter().map(Node::str)
}

/// Each image once: of the containers, of `RELATED_IMAGE_` variables, of `relatedImages` and of `containerImage`.
pub(super) fn mentions(csv: Csv<'_>) -> Vec<Node<'_>> {
    let containers = || csv.deployments().flat_map(|deployment| deployment.containers());
    let variables = containers().flat_map(|container| container.get("env").items());
    let passed = variables.filter(|it| it.get("name").str().starts_with("RELATED_IMAGE_")).map(|it| it.get("value"));
    let listed = containers().chain(csv.spec().get("relatedImages").items()).map(|it| it.get("image"));
    let mut seen = BTreeSet::new();
    let all = listed.chain(passed).chain([csv.annotations().get("containerImage")]);
    all.filter(|image| ImageRef::parse(image.str()).is_ok() && seen.insert(image.str())).collect()
}

pub fn check(csv: Csv<'_>, facts: &ImageExistence<'_>, findings: &mut Findings) {
    for image in mentions(csv) {
        match facts.get(image.str()) {
            Some(Ok(false)) => {
                findings.add(&MISSING, image, format!("the image `{}` does not exist", image.str()));
            }
            Some(Err(why)) => {
                findings.add(&UNCONFIRMED, image, format!("the image `{}` may not exist", image.str())).note(why);
            }
            Some(Ok(true)) | None => {}
        }
    }
}
