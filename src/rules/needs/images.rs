//! Images that no cluster can pull, as far as their names tell.

use super::Operator;
use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::finding::rule::{Rule, Severity};
use crate::k8s::image::ImageRef;
use crate::yaml::Node;

rules! {
    REGISTRY_CLOSED: "needs-image-registry-closed", Default, Warning,
        "A container's image is in a registry that has closed.",
        "The pod starts only on a cluster that has a copy of the image. Older scaffolds put \
         `gcr.io/kubebuilder/kube-rbac-proxy` into every project. In a release that is being added, it is an error.",
        "use a registry that still has the image, such as `quay.io/brancz/kube-rbac-proxy`", Depends;
    PLACEHOLDER: "needs-image-placeholder", Default, Warning,
        "A container's image is a stand-in that a build step was meant to replace, such as `controller:latest`.",
        "No registry has it, so the pod never starts. In a release that is being added, it is an error.",
        "name the published image, with its registry and version", Depends;
}

pub const ALL: &[&Rule] = RULES;

/// Source: kubernetes-sigs/kubebuilder, discussion 3907, which also names the replacement.
const CLOSED: &str = "gcr.io/kubebuilder/";
const PROXY: &str = "kube-rbac-proxy:";
/// Where the proxy's own project publishes it.
const PROXY_HOME: &str = "quay.io/brancz/";

const STAND_IN_NAMES: [&str; 5] = ["controller", "image", "manager", "operator", "placeholder"];
const STAND_IN_TAGS: [&str; 6] = ["changeme", "placeholder", "replace", "replace_me", "replace_tag", "version"];

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    for deployment in operator.csv.deployments() {
        for image in deployment.containers().map(|container| container.get("image")) {
            let runs = format!("Deployment `{}` runs `{}`", deployment.name(), image.str());
            let draft = if let Some(name) = image.str().strip_prefix(CLOSED) {
                let draft = findings.add(&REGISTRY_CLOSED, image, format!("{runs}, from a registry that has closed"));
                moves(operator, image, name).into_iter().fold(draft, |draft, fix| draft.fix(fix))
            } else if ImageRef::parse(image.str()).is_ok_and(|it| is_stand_in(&it)) {
                findings.add(&PLACEHOLDER, image, format!("{runs}, which is a placeholder"))
            } else {
                continue;
            };
            if operator.context.options.are_new {
                draft.severity(Severity::Error);
            }
        }
    }
}

fn is_stand_in(image: &ImageRef<'_>) -> bool {
    let has_stand_in_tag = image.tag.is_some_and(|tag| STAND_IN_TAGS.contains(&tag.to_lowercase().as_str()));
    image.digest.is_none() && (has_stand_in_tag || (image.host.is_none() && STAND_IN_NAMES.contains(&image.path)))
}

/// With the image's entries in `relatedImages`, and without them for a bundle in which those are generated.
fn moves(operator: &Operator<'_>, image: Node<'_>, name: &str) -> Vec<Fix> {
    // A digest is that of one registry's build.
    if !name.starts_with(PROXY) || name.contains('@') {
        return Vec::new();
    }
    let moved = format!("{PROXY_HOME}{name}");
    let alone = Fix::choice(format!("pull `{moved}` instead")).set(image, moved.as_str());
    let related = operator.csv.spec().get("relatedImages").items().map(|entry| entry.get("image"));
    let whole = related.filter(|it| *it == image).fold(alone.clone(), |fix, it| fix.set(it, moved.as_str()));
    if whole == alone { vec![alone] } else { vec![whole, alone] }
}
