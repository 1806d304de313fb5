//! The objects that OLM makes of a CSV.

use super::decode::Decoder;
use super::field::{Field, Judge, PORTS};
use super::{
    DEPLOYMENT_INVALID, DEPLOYMENT_REPEATED_KEY, NAME_INVALID, POD_OBSTACLE, ROLE_INVALID, deployment, each_olm,
    metadata, rbac,
};
use crate::finding::Findings;
use crate::k8s::decode::{DEPLOYMENT_SPEC, POLICY_RULES};
use crate::k8s::names::Grammar;
use crate::k8s::schema::Path;
use crate::k8s::served;
use crate::k8s::shape::Shape;
use crate::olm::Csv;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Origin, Rendered};
use crate::olm::rights::{self, GrantScope};
use crate::rules::csv::UNPARSABLE;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    API_SERVICE_INVALID: "api-service-invalid", Default, Error,
        "The API server would refuse the APIService that OLM makes of an owned API service.",
        "The CSV fails after its Deployment is in place.",
        "use a group and a version of the operator's own, such as `metrics.example.com` and `v1`", V0;
}

/// The check reports the rules of the family too.
pub const GROUP: Group =
    Group { rules: RULES, check: Check::Bundle(|context, findings| each_olm::on_rendered(context, findings, check)) };

/// The parts of the CSV that OLM decodes into Kubernetes' structures.
pub fn check_decoding(csv: Csv<'_>, findings: &mut Findings) {
    fn decode(shape: &Shape, entry: Node<'_>, key: &str, judge: &mut Judge<'_>) {
        let mut decoder = Decoder { judge, unparsable: &UNPARSABLE, knows_all_fields: true };
        decoder.decode(shape, entry.get(key), &Path::Root.key(key));
    }
    for entry in csv.deployments() {
        let judge = &mut Judge { subject: &format_args!("Deployment `{}`", entry.name()), findings };
        decode(&Shape::Map(Shape::String.into()), entry.0, "label", judge);
        decode(&DEPLOYMENT_SPEC, entry.0, "spec", judge);
    }
    for (entry, _) in rights::permission_entries(csv) {
        let subject = &permissions_of(&entry.pointer, entry.node.get("serviceAccountName").str());
        decode(&POLICY_RULES, entry.node, "rules", &mut Judge { subject, findings });
    }
}

/// As messages name the entry of the permissions at `pointer`.
fn permissions_of(pointer: &str, account: &str) -> String {
    format!("the `{}` of `{account}`", pointer.rsplit('/').nth(1).unwrap_or_default())
}

/// What the API server says of them. The Service for webhooks has a rule of its own.
fn check(rendered: &Rendered, findings: &mut Findings) {
    let Some(csv) = rendered.csv() else { return };
    for created in rendered.objects.iter().filter(|created| created.origin != Origin::Manifest) {
        match (created.origin, created.kind()) {
            (Origin::Deployment, _) => check_deployment(rendered.olm(), created, csv, findings),
            // OLM v0 promotes only a Role that the server has taken.
            (Origin::Promoted, _) if rendered.olm() == Olm::V0 => {}
            (Origin::Permissions | Origin::Promoted, kind @ ("Role" | "ClusterRole")) => {
                let binding = rendered.find(&format!("{kind}Binding"), created.name());
                let account = binding.map_or("", |binding| binding.object().get("subjects").item(0).get("name").str());
                let scope = if created.is_namespaced() { GrantScope::Namespace } else { GrantScope::Cluster };
                let mut judge = Judge { subject: &permissions_of(&created.pointer, account), findings };
                judge.run(&ROLE_INVALID, *created.object(), |role| rbac::rules(role.get("rules"), scope));
            }
            (_, "APIService") => {
                Judge { subject: created, findings }.run(&API_SERVICE_INVALID, *created.object(), api_service)
            }
            _ => {}
        }
    }
}

fn check_deployment(olm: Olm, created: &Created, csv: Csv<'_>, findings: &mut Findings) {
    let (object, mut judge) = (created.object(), Judge { subject: created, findings });
    judge.run(&NAME_INVALID, object.get("metadata"), |metadata| {
        metadata.get("name").named(Grammar::Subdomain);
    });
    judge.run(&DEPLOYMENT_INVALID, object.get("metadata"), |metadata| metadata::labels(metadata.get("labels")));
    // The CSV's own annotations are judged with the CSV, where OLM v0 creates that.
    let judged = (olm == Olm::V0).then(|| csv.annotations());
    judge.run(&DEPLOYMENT_INVALID, object.get("spec"), |spec| deployment::check(spec, judged));
    judge.run(&POD_OBSTACLE, object.get("spec"), deployment::obstacles);
    if olm == Olm::V0 {
        judge.run(&DEPLOYMENT_REPEATED_KEY, object.get("spec"), deployment::repeated_keys);
    }
}

/// As observed on kube-apiserver 1.34.
fn api_service(api_service: Field<'_>) {
    let spec = api_service.get("spec");
    let (group, version) = (spec.get("group").named(Grammar::Subdomain), spec.get("version").named(Grammar::Label1035));
    let is_built_in = served::is_stable_version(&format!("{}/{}", group.str(), version.str()));
    version.fault_if(is_built_in, "is served by Kubernetes itself, and OLM cannot take that APIService over");
    spec.at("service.port").within(PORTS);
}
