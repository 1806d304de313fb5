//! The CSV's install strategy and images, as OLM judges them before the API server does.

use foldhash::HashMap;

use super::on_csv;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::image::ImageRef;
use crate::olm::Csv;
use crate::rules::{Group, Options, fixes};

rules! {
    STRATEGY: "csv-install-strategy", Default, Error,
        "The install strategy is not `deployment`.",
        "OLM knows no other, and makes no InstallPlan.",
        "set `spec.install.strategy` to `deployment`", V0;
    DUPLICATE: "deployment-name-duplicate", Default, Error,
        "Two deployments have one name.",
        "Each overwrites the other, and the CSV loops for ever without naming the cause. If they are alike nothing \
         is lost, which is a warning.",
        "rename or remove one", V0;
    IMAGE_INVALID: "deployment-image-invalid", Default, Error,
        "A container's image is not an image reference.",
        "The API server takes any text, but the kubelet cannot pull it and the install times out.",
        "write `REGISTRY/REPOSITORY:TAG`, or `@sha256:` and a digest, in lower case";
    RELATED_EMPTY: "bundle-related-image-empty", Default, Warning,
        "An entry of `relatedImages` has no image.",
        "Mirroring tools stumble on it, and operator-sdk refuses the bundle.",
        "set `image`, or remove the entry";
    RELATED_INVALID: "bundle-related-image-invalid", Default, Error,
        "An entry of `relatedImages` is not an image reference.",
        "opm refuses a catalog that holds the bundle.",
        "write `REGISTRY/REPOSITORY:TAG`, or `@sha256:` and a digest, in lower case";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, _: &Options, findings: &mut Findings) {
    let strategy = csv.at("spec.install.strategy");
    if !matches!(strategy.str(), "" | "deployment") {
        findings
            .add(&STRATEGY, strategy, format!("OLM has no install strategy `{}`", strategy.str()))
            .fix(fixes::respell_value(strategy, "deployment"));
    }
    let mut seen = HashMap::default();
    for deployment in csv.deployments() {
        let name = deployment.name();
        if let Some(earlier) = seen.insert(name, deployment.0).filter(|_| !name.is_empty()) {
            let draft = findings
                .add(&DUPLICATE, deployment.0.get("name"), format!("two deployments are named `{name}`"))
                .related(earlier.get("name"), "this is the other");
            if earlier == deployment.0 {
                draft.severity(Severity::Warning).fix(fixes::remove_repeat(earlier, deployment.0, "deployment"));
            }
        }
        for image in deployment.containers().map(|container| container.get("image")).filter(|it| !it.str().is_empty()) {
            if let Err(why) = ImageRef::parse(image.str()) {
                findings.add(
                    &IMAGE_INVALID,
                    image,
                    format!("Deployment `{name}` cannot pull `{}`: {why}", image.str()),
                );
            }
        }
    }
    for image in csv.spec().get("relatedImages").items().map(|entry| entry.get("image")) {
        if image.is_empty() {
            findings.add(&RELATED_EMPTY, image, "a related image has no `image`").hub_only();
        } else if let Err(why) = ImageRef::parse(&image.text()) {
            findings.add(&RELATED_INVALID, image, format!("the related image `{}` is malformed: {why}", image.text()));
        }
    }
}
