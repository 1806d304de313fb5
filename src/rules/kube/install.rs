//! The objects that OLM makes of a CSV.

use std::sync::LazyLock;

use k8s_openapi::api::apps::v1::DeploymentSpec;
use k8s_openapi::api::rbac::v1::PolicyRule;

use super::decode::Decoder;
use super::field::Judge;
use super::rbac::{self, Scope};
use super::shape::Shape;
use super::{
    DEPLOYMENT_INVALID, DEPLOYMENT_REPEATED_KEY, NAME_INVALID, POD_OBSTACLE, ROLE_INVALID, deployment, metadata,
};
use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::k8s::schema::Path;
use crate::olm::Csv;
use crate::rules::csv::UNPARSABLE;
use crate::yaml::{Document, Node};

pub fn check(csv: Csv<'_>, findings: &mut Findings) {
    for entry in csv.deployments().filter(|entry| entry.0.is_map()) {
        let subject = format_args!("Deployment `{}`", entry.name());
        check_deployment(entry.0, csv, &mut Judge { subject: &subject, findings });
    }
    for (key, scope) in [("permissions", Scope::Namespace), ("clusterPermissions", Scope::Cluster)] {
        for entry in csv.install().get(key).items() {
            let account = entry.get("serviceAccountName").str();
            let subject = format_args!("the `{key}` of `{account}`");
            check_permissions(entry, scope, &mut Judge { subject: &subject, findings });
        }
    }
}

fn decode(shape: &Shape, entry: Node<'_>, key: &str, judge: &mut Judge<'_>) -> Option<Document> {
    let mut decoder = Decoder { judge, unparsable: &UNPARSABLE, knows_all_fields: true };
    decoder.decode(shape, entry.get(key), &Path::Root.key(key))
}

fn check_deployment(entry: Node<'_>, csv: Csv<'_>, judge: &mut Judge<'_>) {
    static SPEC: LazyLock<Shape> = LazyLock::new(Shape::of::<DeploymentSpec>);
    judge.run(&NAME_INVALID, entry, |entry| {
        entry.get("name").named(Grammar::Subdomain);
    });
    decode(&Shape::Map(Shape::String.into()), entry, "label", judge);
    judge.run(&DEPLOYMENT_INVALID, entry, |entry| metadata::labels(entry.get("label")));
    let respelt = decode(&SPEC, entry, "spec", judge);
    let spec = respelt.as_ref().map_or(entry.get("spec"), Document::root);
    judge.run(&DEPLOYMENT_INVALID, spec, |spec| deployment::check(spec, entry.get("name").str(), csv));
    judge.run(&DEPLOYMENT_REPEATED_KEY, spec, deployment::repeated_keys);
    judge.run(&POD_OBSTACLE, spec, deployment::obstacles);
}

fn check_permissions(entry: Node<'_>, scope: Scope, judge: &mut Judge<'_>) {
    static RULES: LazyLock<Shape> = LazyLock::new(Shape::of::<Vec<PolicyRule>>);
    match decode(&RULES, entry, "rules", judge) {
        Some(respelt) => judge.run(&ROLE_INVALID, respelt.root(), |rules| rbac::rules(rules, scope)),
        None => judge.run(&ROLE_INVALID, entry, |entry| rbac::rules(entry.get("rules"), scope)),
    }
}
