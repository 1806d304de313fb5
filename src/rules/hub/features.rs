//! The annotations by which a CSV claims features of OpenShift, such as working without the internet.
//!
//! From redhat-openshift-ecosystem/openshift-preflight 703ac27: internal/csv/csv.go, and required_annotations.go and
//! restricted_network_aware.go in internal/policy/operator/.

use std::collections::BTreeSet;

use super::existence::mentions;
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::k8s::image::ImageRef;
use crate::olm::Csv;
use crate::rules::csv::on_csv;
use crate::rules::{Group, Options};
use crate::text::{closest, quoted_list};
use crate::yaml::Node;

rules! {
    UNKNOWN: "hub-feature-unknown", Operatorhub, Warning,
        "An annotation under `features.operators.openshift.io/` names no feature that OpenShift knows.",
        "The console's filters pass over it, so the claim is lost.",
        "correct the key";
    VALUE: "hub-feature-value", Operatorhub, Warning,
        "A feature's annotation is neither `\"true\"` nor `\"false\"`.",
        "Any other value claims nothing. The certified catalog refuses it.",
        "write `\"true\"` or `\"false\"`, in lower case and in quotes";
    DISCONNECTED: "hub-disconnected-images", Operatorhub, Warning,
        "The CSV claims to work disconnected, but an image has no digest or is not in `relatedImages`.",
        "Mirroring copies only the related images and redirects only digests, so the pull fails on such a cluster.",
        "name each image by its digest and list it in `spec.relatedImages`; in olmkit.yaml, set `images.pin: true`";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

pub const PREFIX: &str = "features.operators.openshift.io/";

/// The certified catalog wants an answer for each of these.
pub const REQUIRED: [&str; 7] = [
    "disconnected",
    "fips-compliant",
    "proxy-aware",
    "tls-profiles",
    "token-auth-aws",
    "token-auth-azure",
    "token-auth-gcp",
];

const OPTIONAL: [&str; 3] = ["cnf", "cni", "csi"];

/// A JSON list of features, which came before the annotations.
const OLD_LIST: &str = "operators.openshift.io/infrastructure-features";

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    let features = || REQUIRED.into_iter().chain(OPTIONAL);
    for (key, value) in csv.annotations().entries() {
        let Some((group, name)) = key.split_once('/') else { continue };
        let is_known = features().any(|known| known == name);
        if key.starts_with(PREFIX) && is_known {
            if !["true", "false"].contains(&&*value.text()) {
                let severity = if options.has(Suite::Certified) { Severity::Error } else { Severity::Warning };
                findings.add(&VALUE, value, format!("the feature `{name}` is {value}")).severity(severity);
            }
        } else if closest(group, [PREFIX.trim_end_matches('/')]).is_some() {
            let help = closest(name, features()).map_or_else(
                || format!("the features are {}", quoted_list(features())),
                |near| format!("did you mean `{PREFIX}{near}`?"),
            );
            findings
                .add(&UNKNOWN, value.key_location(), format!("`{key}` is no feature that OpenShift knows"))
                .help(help);
        }
    }
    // The certified catalog refuses such images whatever is claimed, under a rule of its own.
    if let Some(claim) = disconnected_claim(csv).filter(|_| !options.has(Suite::Certified)) {
        for (images, what) in unmirrored(csv) {
            let names = quoted_list(images.iter().map(|image| image.str()));
            let message = format!("the CSV claims to work disconnected, but {what} {names}");
            findings.add(&DISCONNECTED, images[0], message).related(claim, "the claim");
        }
    }
}

fn disconnected_claim(csv: Csv<'_>) -> Option<Node<'_>> {
    let (claim, list) = (csv.annotations().get(&format!("{PREFIX}disconnected")), csv.annotations().get(OLD_LIST));
    let listed: Vec<String> = serde_json::from_str(list.str()).unwrap_or_default();
    let is_listed = listed.iter().any(|feature| feature.eq_ignore_ascii_case("disconnected"));
    (claim.text() == "true").then_some(claim).or(is_listed.then_some(list))
}

/// The images that a mirror would not serve, in groups that are not empty, each with words that lead up to its names.
pub fn unmirrored(csv: Csv<'_>) -> impl Iterator<Item = (Vec<Node<'_>>, &'static str)> {
    let related: BTreeSet<&str> = csv.spec().get("relatedImages").items().map(|it| it.get("image").str()).collect();
    let is_unpinned = |image: &Node<'_>| ImageRef::parse(image.str()).is_ok_and(|image| image.digest.is_none());
    let unlisted = mentions(csv).into_iter().filter(|image| !related.contains(image.str()));
    let unpinned = mentions(csv).into_iter().filter(is_unpinned);
    [(unpinned.collect::<Vec<_>>(), "it has no digest for"), (unlisted.collect(), "`relatedImages` lacks")]
        .into_iter()
        .filter(|(images, _)| !images.is_empty())
}
