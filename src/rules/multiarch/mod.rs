//! The platforms that a CSV claims, against those that its images are built for.

mod affinity;

use std::collections::{BTreeMap, BTreeSet};

use super::{Check, Group};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::image::ImagePlatform;
use crate::olm::Csv;
use crate::text::{list, quoted_list};
use crate::yaml::Node;

rules! {
    INSPECT_FAILED: "multiarch-inspect-failed", Multiarch, Warning,
        "An image's platforms cannot be read from its registry.",
        "The other rules of this suite pass over that image. If it does not exist, no cluster can pull it either.",
        "check that the image is pushed, and log in to its registry if it is private";
    PLATFORM_UNSUPPORTED: "multiarch-platform-unsupported", Multiarch, Error,
        "The CSV claims a platform that one of its images is not built for.",
        "The console offers the operator on such clusters, and its pods cannot start. A CSV without \
         `operatorframework.io/arch.*` labels claims amd64, and one without `operatorframework.io/os.*` claims linux.",
        "build the image for that platform, or correct the CSV's labels";
    ARCH_LABEL_MISSING: "multiarch-arch-label-missing", Multiarch, Warning,
        "The operator's image is built for an architecture that no label of the CSV names.",
        "OLM hides the operator on clusters of that architecture.",
        "label the CSV `operatorframework.io/arch.NAME: supported` for each, amd64 included";
    OS_LABEL_MISSING: "multiarch-os-label-missing", Multiarch, Warning,
        "The operator's image is built for a system that no label of the CSV names.",
        "OLM hides the operator on clusters of that system.",
        "label the CSV `operatorframework.io/os.NAME: supported` for each, linux included";
    IMAGE_ARCH_MISSING: "multiarch-image-arch-missing", Multiarch, Warning,
        "A sidecar or related image lacks an architecture that the operator has.",
        "The operator starts there, and what needs this image does not.",
        "build the image for each of the operator's architectures";
    IMAGE_OS_MISSING: "multiarch-image-os-missing", Multiarch, Warning,
        "A sidecar or related image lacks a system that the operator has.",
        "The operator starts there, and what needs this image does not.",
        "build the image for each of the operator's systems";
}

pub const GROUPS: &[Group] = &[Group { rules: RULES, check: Check::Elsewhere }, affinity::GROUP];

/// For each image, its platforms or the reason that they are unknown.
pub type ImagePlatforms<'a> = BTreeMap<&'a str, Result<BTreeSet<ImagePlatform>, String>>;

/// One half of a platform.
struct Axis {
    label_prefix: &'static str,
    usual: &'static str,
    of: fn(&ImagePlatform) -> &str,
    label_missing: &'static Rule,
    image_lacks: &'static Rule,
}

const ARCH: Axis = Axis {
    label_prefix: "operatorframework.io/arch.",
    usual: "amd64",
    of: |platform| &platform.architecture,
    label_missing: &ARCH_LABEL_MISSING,
    image_lacks: &IMAGE_ARCH_MISSING,
};

const OS: Axis = Axis {
    label_prefix: "operatorframework.io/os.",
    usual: "linux",
    of: |platform| &platform.os,
    label_missing: &OS_LABEL_MISSING,
    image_lacks: &IMAGE_OS_MISSING,
};

/// An image whose platforms are known.
struct Inspected<'a> {
    image: Node<'a>,
    is_manager: bool,
    platforms: &'a BTreeSet<ImagePlatform>,
}

/// The images that [`check`] needs facts about.
pub fn images(csv: Csv<'_>) -> impl Iterator<Item = &str> {
    mentions(csv).into_iter().map(|(image, _)| image.str())
}

/// Each image once, and whether it is the operator's own.
fn mentions(csv: Csv<'_>) -> Vec<(Node<'_>, bool)> {
    let mut all = Vec::new();
    for deployment in csv.deployments() {
        let containers = deployment.pod().get("containers").items();
        let has_manager = containers.clone().any(|container| container.get("name").str() == "manager");
        let is_manager = |name| if has_manager { name == "manager" } else { name != "kube-rbac-proxy" };
        all.extend(containers.map(|container| (container.get("image"), is_manager(container.get("name").str()))));
        all.extend(deployment.pod().get("initContainers").items().map(|container| (container.get("image"), false)));
    }
    all.extend(csv.spec().get("relatedImages").items().map(|related| (related.get("image"), false)));
    all.sort_by_key(|&(_, is_manager)| !is_manager);
    let mut seen = BTreeSet::from([""]);
    all.retain(|(image, _)| seen.insert(image.str()));
    all
}

pub fn check(csv: Csv<'_>, facts: &ImagePlatforms<'_>, findings: &mut Findings) {
    let mut inspected = Vec::new();
    for (image, is_manager) in mentions(csv) {
        match facts.get(image.str()) {
            Some(Ok(platforms)) => inspected.push(Inspected { image, is_manager, platforms }),
            Some(Err(why)) => {
                findings.add(&INSPECT_FAILED, image, why);
                findings.not_checked(format!("the platforms of {}", image.str()), "its manifest could not be read");
            }
            None => {}
        }
    }
    for os in OS.declared(csv) {
        for architecture in ARCH.declared(csv) {
            check_claim(&ImagePlatform::new(os, architecture), &inspected, findings);
        }
    }
    ARCH.check(csv, &inspected, findings);
    OS.check(csv, &inspected, findings);
    affinity::check(csv, facts, findings);
}

fn check_claim(claimed: &ImagePlatform, inspected: &[Inspected<'_>], findings: &mut Findings) {
    let lacking: Vec<_> = inspected.iter().filter(|it| !it.platforms.contains(claimed)).collect();
    if let Some(first) = lacking.first() {
        let images = quoted_list(lacking.iter().map(|it| it.image.str()));
        findings
            .add(
                &PLATFORM_UNSUPPORTED,
                first.image,
                format!("the CSV claims {claimed}, which is missing from {images}"),
            )
            .label(format!("built for {}", list(first.platforms)));
    }
}

impl Axis {
    fn labels<'a>(&self, csv: Csv<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
        csv.labels().entries().filter_map(|(key, value)| Some((key.strip_prefix(self.label_prefix)?, value.str())))
    }

    fn declared<'a>(&self, csv: Csv<'a>) -> BTreeSet<&'a str> {
        let supported: BTreeSet<_> =
            self.labels(csv).filter(|&(_, value)| value == "supported").map(|(name, _)| name).collect();
        if supported.is_empty() { BTreeSet::from([self.usual]) } else { supported }
    }

    fn check(&self, csv: Csv<'_>, inspected: &[Inspected<'_>], findings: &mut Findings) {
        let mut expected = self.declared(csv);
        expected.extend(inspected.iter().filter(|it| it.is_manager).flat_map(|it| it.platforms).map(self.of));
        let unlabelled: Vec<_> =
            expected.iter().filter(|&&name| self.labels(csv).all(|(labelled, _)| labelled != name)).collect();
        if !unlabelled.is_empty() && expected != BTreeSet::from([self.usual]) {
            let labels = quoted_list(unlabelled.iter().map(|name| format!("{}{name}", self.label_prefix)));
            findings.add(self.label_missing, csv.labels(), format!("the CSV's labels lack {labels}"));
        }
        for other in inspected.iter().filter(|it| !it.is_manager) {
            let offered: BTreeSet<&str> = other.platforms.iter().map(self.of).collect();
            if !expected.is_subset(&offered) {
                let message =
                    format!("`{}` is not built for {}", other.image.str(), list(expected.difference(&offered)));
                findings.add(self.image_lacks, other.image, message);
            }
        }
    }
}
