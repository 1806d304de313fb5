//! The hubs build a bundle's image themselves, with a label for each entry of `metadata/annotations.yaml`.

use super::{ANNOTATIONS_FILE, for_openshift};
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::rules::{BundleContext, Check, Group};

rules! {
    UNUSABLE: "hub-annotations-unusable", Operatorhub, Error,
        "The hub cannot make the image's labels from the bundle's annotations.",
        "It reads them from `metadata/annotations.yaml` alone, and pastes each value between quotes into a \
         Dockerfile. A line break or a lone quote breaks the build.",
        "keep the annotations in `metadata/annotations.yaml`, each on one line and without quotation marks in it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(annotations) = context.bundle.metadata("annotations") else { return };
    let at = annotations.location();
    if !at.path().ends_with(ANNOTATIONS_FILE) {
        findings.add(&UNUSABLE, at, format!("the hub looks for the annotations in `{ANNOTATIONS_FILE}`"));
    }
    // redhat-openshift-ecosystem/operator-pipelines 422dfd6, operatorcert/entrypoints/bundle_dockerfile.py, and
    // operator-test-playbooks 7324dfc, upstream/roles/build_operator_version_bundle/templates/Dockerfile.j2.
    let quotes = [('\'', for_openshift(context.options)), ('"', context.options.has(Suite::Operatorhub))];
    for (key, value) in annotations.entries() {
        let is_lone = |&(quote, is_used): &(char, bool)| is_used && value.str().matches(quote).count() % 2 == 1;
        let what = match quotes.into_iter().find(is_lone) {
            Some((quote, _)) => format!("a lone {quote}"),
            None if value.str().contains('\n') => "a line break".to_owned(),
            None => continue,
        };
        findings.add(&UNUSABLE, value, format!("the annotation `{key}` has {what}, which breaks the hub's Dockerfile"));
    }
}
