//! What the API server demands of built-in objects: those that a bundle ships, and those that OLM makes of its CSV.

mod data;
pub mod decode;
mod deployment;
pub mod each_olm;
pub mod field;
mod install;
pub mod metadata;
mod pod;
mod policy;
mod rbac;
pub mod service;
mod shipped;

use super::{Check, Group, Options};
use crate::finding::Findings;
use crate::k8s::Object;

rules! {
    UNPARSABLE: "object-unparsable", Default, Error,
        "A field of a built-in object has the wrong type.",
        "OLM cannot decode the object, and the install fails. YAML reads a bare `8080`, `true` or `no` as a number \
         or a boolean, so these need quotes wherever a string is wanted.",
        "give the field a value of its type";
    UNKNOWN_FIELD: "object-unknown-field", Default, Warning,
        "A built-in object, a CRD or the CSV's install strategy has a field that Kubernetes does not know.",
        "The field is dropped without a word, so whatever it was meant to set keeps its default. The usual causes \
         are a misspelling and wrong indentation.",
        "correct the field's name or indentation, or remove it";
    NAME_MISSING: "object-name-missing", Default, Error,
        "An object has no name.",
        "OLM finds and updates objects by name. With only `generateName`, OLM v0 creates one more object with each \
         release, which is a warning, and OLM v1 fails.",
        "set `metadata.name`";
    NAME_INVALID: "object-name-invalid", Default, Error,
        "The name of an object, or of a deployment in the CSV, does not have the form that its kind demands.",
        "The API server refuses the object, and the install fails.",
        "rename it, and whatever refers to it";
    METADATA_INVALID: "object-metadata-invalid", Default, Error,
        "An object's labels, annotations, finalizers or owner references break the rules for metadata.",
        "The API server refuses the object, and the install fails.",
        "correct the entry; text that does not fit in a label can go in an annotation";
    OBJECT_INVALID: "object-invalid", Default, Error,
        "The API server would refuse a ConfigMap, Secret, PodDisruptionBudget, PriorityClass or NetworkPolicy.",
        "The InstallPlan fails at this object.",
        "correct the field";
    DEPLOYMENT_INVALID: "deployment-invalid", Default, Error,
        "The API server would refuse the Deployment that OLM makes of an entry in the CSV.",
        "The CSV fails after its CRDs and roles are in place, and the operator never starts.",
        "correct the field";
    DEPLOYMENT_REPEATED_KEY: "deployment-repeated-key", Default, Error,
        "A pod repeats an environment variable, a port, a pull secret or a host alias.",
        "A Deployment may, but the CSV's own schema keys these lists, so the InstallPlan fails at the CSV.",
        "keep one of the entries";
    POD_OBSTACLE: "deployment-pod-obstacle", Default, Error,
        "The API server takes the Deployment, but its pods are never made, admitted, started or ready.",
        "The install times out after five minutes, without naming the cause.",
        "correct the field";
    ROLE_INVALID: "rbac-role-invalid", Default, Error,
        "The API server would refuse a role that the bundle ships, or that OLM makes of the CSV's permissions.",
        "The InstallPlan fails at this role. OLM makes a Role of `permissions` in every install mode.",
        "give each rule `verbs`, and either `apiGroups` with `resources` or, in `clusterPermissions`, `nonResourceURLs`";
    BINDING_INVALID: "rbac-binding-invalid", Default, Error,
        "The API server would refuse a RoleBinding or ClusterRoleBinding.",
        "The InstallPlan fails at this binding. OLM applies it as written.",
        "correct the field; rights for the operator's own account belong in the CSV's `clusterPermissions` or `permissions`";
    SERVICE_INVALID: "service-invalid", Default, Error,
        "The API server would refuse a Service.",
        "The InstallPlan fails at this Service.",
        "correct the field";
    SERVICE_PINNED: "service-address-pinned", Default, Warning,
        "A Service asks for a particular cluster IP, or for a node port outside the usual range.",
        "The API server refuses it unless the cluster's own range holds the address or the port.",
        "remove the field, and let the cluster choose", Depends;
}

pub const GROUPS: &[Group] = &[Group { rules: RULES, check: Check::Object(check_file) }, install::GROUP];

fn check_file(object: Object<'_>, _: &Options, findings: &mut Findings) {
    match object.as_csv() {
        Some(csv) => install::check_decoding(csv, findings),
        None => shipped::check(object, findings),
    }
}
