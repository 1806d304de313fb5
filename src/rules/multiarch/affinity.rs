//! Whether pods are kept to the nodes that can run their images.

use std::collections::BTreeSet;

use super::ImagePlatforms;
use crate::finding::Findings;
use crate::k8s::image::ImagePlatform;
use crate::olm::Csv;
use crate::rules::{Check, Group};
use crate::text::list;
use crate::yaml::Node;

rules! {
    MISSING: "multiarch-affinity-missing", Multiarch, Warning,
        "A pod has no required node affinity for both `kubernetes.io/os` and `kubernetes.io/arch`.",
        "On a cluster of mixed nodes it may be scheduled where its image cannot run.",
        "add a required node affinity that lists the systems and architectures of the pod's images";
    EXTRA: "multiarch-affinity-extra", Multiarch, Warning,
        "A pod's node affinity allows a platform that one of its images is not built for.",
        "The pod may be scheduled where it cannot start.",
        "take the platform out of the affinity, or build the image for it";
    NARROW: "multiarch-affinity-narrow", Multiarch, Warning,
        "A pod's node affinity leaves out a platform that its images are built for.",
        "On a cluster of such nodes the pod stays Pending although it could run.",
        "add the platform to the affinity";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

const TERMS: &str = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

pub fn check(csv: Csv<'_>, facts: &ImagePlatforms<'_>, findings: &mut Findings) {
    for deployment in csv.deployments() {
        let (name, terms) = (deployment.name(), deployment.pod().at(TERMS));
        let allowed: BTreeSet<ImagePlatform> = terms.items().flat_map(platforms_of).collect();
        if allowed.is_empty() {
            findings.add(&MISSING, terms, format!("the pods of `{name}` have no node affinity for their platforms"));
            continue;
        }
        let images = deployment.containers().map(|container| container.get("image").str());
        let built: Vec<_> = images.filter_map(|image| Some((image, facts.get(image)?.as_ref().ok()?))).collect();
        for (image, platforms) in built.iter().filter(|(_, platforms)| !allowed.is_subset(platforms)) {
            let extra = list(allowed.difference(platforms));
            findings.add(&EXTRA, terms, format!("the affinity of `{name}` allows {extra}, which `{image}` lacks"));
        }
        // A platform is of use only if every container runs on it.
        let shared = built.iter().map(|&(_, platforms)| platforms.clone()).reduce(|ours, theirs| &ours & &theirs);
        if let Some(shared) = shared.filter(|shared| !shared.is_subset(&allowed)) {
            let missed = list(shared.difference(&allowed));
            findings.add(
                &NARROW,
                terms,
                format!("the affinity of `{name}` leaves out {missed}, which its images have"),
            );
        }
    }
}

fn platforms_of(term: Node<'_>) -> Vec<ImagePlatform> {
    let values = |key: &'static str| {
        let is_wanted = move |it: &Node<'_>| it.get("key").str() == key && it.get("operator").str() == "In";
        term.get("matchExpressions").items().filter(is_wanted).flat_map(|it| it.get("values").strings())
    };
    values("kubernetes.io/os")
        .flat_map(|os| values("kubernetes.io/arch").map(|arch| ImagePlatform::new(os, arch)))
        .collect()
}
