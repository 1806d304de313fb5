//! From OLM's messages to rules, for when the bundle itself cannot be had or shows nothing.
//!
//! The words were observed on operator-lifecycle-manager v0.46 and operator-controller v1.10 with Kubernetes 1.34, or
//! read in the former's `pkg/controller/registry/resolver/resolver.go` and the latter's
//! `internal/operator-controller/rukpak/render/registryv1/validators/validator.go`.

use crate::finding::rule::Rule;
use crate::olm::platform::Olm;

/// The parts that a line must all hold, and the rule that names its cause. The first that fits counts.
type Symptom = (&'static [&'static str], &'static str);

const V0: &[Symptom] = &[
    (&["risk of data loss"], "upgrade-stored-version-removed"),
    (&["updated validation is too restrictive"], "upgrade-existing-cr-invalid"),
    (&["error validating existing CRs"], "upgrade-cr-list-failed"),
    (&["api-server resource not found"], "upgrade-kind-not-served"),
    (&["InstallPlan contains invalid data"], "bundle-unsupported-kind"),
    (&["error parsing step manifest"], "object-unparsable"),
    (&["error creating csv", "is invalid"], "csv-unparsable"),
    (&["TooManyOperatorGroups"], "preflight-operator-group"),
    (&["NoOperatorGroup"], "preflight-operator-group"),
    (&["operator group", "managing this namespace"], "preflight-operator-group"),
    (&["UnsupportedOperatorGroup"], "upgrade-install-mode-dropped"),
    (&["OwnerConflict"], "upgrade-owned-api-conflict"),
    (&["pre-existing CRD owners"], "upgrade-owned-api-conflict"),
    (&["OperatorConditionNotUpgradeable"], "upgrade-not-upgradeable"),
    (&["minKubeVersion", "not met"], "upgrade-min-kube-version-raised"),
    (&["Native API does not exist"], "upgrade-native-api-missing"),
    (&["CRD version not served"], "upgrade-owned-version-not-served"),
    (&["CRD is not present"], "reference-dependency"),
    (&["repeated WebhookDescription name"], "webhook-name-duplicate"),
    (&["webhook rules cannot include"], "webhook-rule-forbidden"),
    (&["CSVs with conversion webhooks"], "csv-conversion-install-mode"),
    (&["no PriorityClass with name"], "reference-priority-class-missing"),
    (&["error looking up service account"], "deployment-account-missing"),
    (&["failed to populate resolver cache"], "doctor-catalog-unavailable"),
    (&["error using catalogsource"], "doctor-catalog-unavailable"),
    (&["no operators found from catalog"], "doctor-catalog-unavailable"),
    (&["no operators found"], "doctor-no-release-matches"),
    (&["is not referenced by a subscription", "originate from package"], "doctor-csv-unsubscribed"),
    (&["constraints not satisfiable", " provide "], "upgrade-owned-api-conflict"),
    (&["requires an operator"], "reference-dependency"),
    (&["is not referenced by a subscription"], "doctor-csv-unsubscribed"),
];

const V1: &[Symptom] = &[
    (&["stored versions removed"], "upgrade-stored-version-removed"),
    (&["scope: scope changed"], "upgrade-crd-scope-changed"),
    (&["existingFieldRemoval"], "upgrade-field-removed"),
    (&[": unhandled: "], "upgrade-schema-unclassified"),
    (&[": oneOf: "], "upgrade-schema-unclassified"),
    (&[": ^", ": type: "], "upgrade-type-changed"),
    (&[": ^", ": required: "], "upgrade-required-added"),
    (&[": ^", ": enum: "], "upgrade-enum-narrowed"),
    (&[": ^", ": default: "], "upgrade-default-changed"),
    (&[": ^", ": pattern: "], "upgrade-pattern-changed"),
    (&[": ^", ": nullable: "], "upgrade-nullable-changed"),
    (&[": ^", ": min"], "upgrade-minimum-raised"),
    (&[": ^", ": max"], "upgrade-maximum-lowered"),
    (&["ServiceAccount 'default' already exists"], "v1-object-exists"),
    (&["Certificate.cert-manager.io", "spec.commonName"], "v1-certificate-name-too-long"),
    (&["with kind Deployment: The order in patch list"], "v1-env-repeated"),
    (&["service.port: Invalid value: 0"], "v1-webhook-port"),
    (&["already exists in namespace", "cannot be managed"], "preflight-object-exists"),
    (&["cannot be imported into the current release"], "preflight-object-exists"),
    (&["has a dependency declared via property"], "v1-dependencies"),
    (&["apiServiceDefin"], "v1-api-services"),
    (&["does not support AllNamespaces"], "v1-install-mode"),
    (&["do not support targeting"], "v1-install-mode"),
    (&["subdirectories are not allowed"], "v1-load"),
    (&["error parsing objects in"], "v1-load"),
    (&["no ClusterServiceVersion found"], "v1-load"),
    (&["failed to unmarshal", "properties"], "v1-properties-unparsable"),
    (&["unsupported resource"], "v1-unsupported-kind"),
    (&["duplicate strategy deployment spec"], "v1-deployment-duplicate"),
    (&["invalid cluster service version strategy deployment name"], "v1-deployment-name"),
    (&["owned custom resource definition", "not found in bundle"], "v1-owned-crd-missing"),
    (&["duplicate custom resource definition"], "v1-crd-duplicate"),
    (&["references non-existent deployment"], "v1-webhook-deployment"),
    (&["duplicate webhook"], "v1-webhook-duplicate"),
    (&["webhook of type", "has invalid name"], "v1-webhook-name"),
    (&["contains forbidden rule"], "v1-webhook-rule"),
    (&["conversion webhooks are only supported"], "v1-conversion-install-mode"),
    (&["not owned bundle"], "v1-conversion-crd-not-owned"),
    (&["reference same custom resource definition"], "v1-conversion-crd-shared"),
    (&["preserveUnknownFields set to false"], "v1-conversion-preserve-unknown-fields"),
    (&["failed to create resource: namespaces \"", "not found"], "v1-namespace-kept"),
    (&["no matches for kind"], "upgrade-kind-not-served"),
    (&["no bundles found for package"], "doctor-no-release-matches"),
    (&["error walking catalogs"], "doctor-catalog-unavailable"),
    (&["error copying image"], "doctor-bundle-unpack-failed"),
    (&["error creating image source"], "doctor-bundle-unpack-failed"),
    (&["service account", "not found"], "doctor-installer-forbidden"),
];

/// What the API server says, which both OLMs pass on.
const SERVER: &[Symptom] = &[
    (&["status.storedVersions", "missing from spec.versions"], "upgrade-stored-version-removed"),
    (&["spec.selector", "field is immutable"], "upgrade-deployment-selector-changed"),
    (&["cannot change roleRef"], "upgrade-role-ref-changed"),
    (&["spec.scope", "field is immutable"], "upgrade-crd-scope-changed"),
    (&["spec.names.kind", "field is immutable"], "upgrade-crd-kind-changed"),
    (&["PriorityClass", "may not be changed"], "upgrade-priority-class-immutable"),
    (&["Secret \"", "type: Invalid value", "field is immutable"], "upgrade-secret-type-changed"),
    (&["field is immutable when `immutable` is set"], "upgrade-immutable-data-changed"),
    (&["Service \"", "may not change once set"], "upgrade-service-immutable"),
    (&["metadata.uid", "field is immutable"], "upgrade-uid-set"),
    (&["provided port is already allocated"], "upgrade-claim-still-held"),
    (&["is already marked as default"], "upgrade-claim-still-held"),
    (&["is forbidden: User"], "doctor-installer-forbidden"),
    (&["attempting to grant RBAC permissions not currently held"], "doctor-installer-forbidden"),
    (&["is invalid: metadata.name"], "object-name-invalid"),
    (&["is invalid: metadata."], "object-metadata-invalid"),
    (&["CustomResourceDefinition", "is invalid", "x-kubernetes-validations"], "crd-schema-cel"),
    (&["CustomResourceDefinition", "is invalid", "spec.conversion"], "crd-conversion"),
    (&["CustomResourceDefinition", "is invalid", "storage version"], "crd-storage-version"),
    (&["CustomResourceDefinition", "openAPIV3Schema: Required value"], "crd-schema-missing"),
    (&["CustomResourceDefinition", "is invalid", ".default"], "crd-schema-default"),
    (&["CustomResourceDefinition", "is invalid", "openAPIV3Schema"], "crd-schema-keyword"),
    (&["Deployment.apps", "is invalid"], "deployment-invalid"),
    (&["RoleBinding.rbac", "is invalid"], "rbac-binding-invalid"),
    (&["Role.rbac", "is invalid"], "rbac-role-invalid"),
    (&["Service \"", "is invalid"], "service-invalid"),
    (&["WebhookConfiguration", "is invalid"], "webhook-invalid"),
    (&["\" is invalid"], "object-invalid"),
];

/// The rule that names the cause of one line of a message.
pub fn rule(olm: Olm, line: &str) -> Option<&'static Rule> {
    // A line about a schema is `VERSION: ^.PATH: CHECK: OLD -> NEW`, or begins `VERSION -> VERSION` where it compares
    // two of one release. Source: operator-controller v1.10, `crdupgradesafety.go`.
    if olm == Olm::V1 && line.split_once(": ^").is_some_and(|(versions, _)| versions.contains(" -> ")) {
        return crate::rules::find("upgrade-served-versions-differ").ok();
    }
    let own = if olm == Olm::V0 { V0 } else { V1 };
    let (_, id) = own.iter().chain(SERVER).find(|(parts, _)| parts.iter().all(|part| line.contains(part)))?;
    crate::rules::find(id).ok()
}

/// Each cause that the lines show, with the first line that shows it.
pub fn causes<'a>(olm: Olm, lines: impl IntoIterator<Item = &'a str>) -> Vec<(&'static Rule, &'a str)> {
    let lines = Vec::from_iter(lines);
    // OLM v1 also reports each keyword of a removed field as a change.
    let removed = lines.iter().filter_map(|line| line.split_once("removed field : ")?.1.split_once('.'));
    let echoes: Vec<_> = removed.map(|(version, path)| format!("{version}: {path}: ")).collect();
    let own = lines.into_iter().filter(|line| !echoes.iter().any(|echo| line.contains(echo)));
    let mut found: Vec<(&Rule, &str)> = Vec::new();
    for (rule, line) in own.filter_map(|line| Some((rule(olm, line)?, line))) {
        if found.iter().all(|(known, _)| *known != rule) {
            found.push((rule, line));
        }
    }
    found
}

/// The kind and name in the API server's `Kind.group "name" is invalid`.
pub fn refused_object(line: &str) -> Option<(&str, &str)> {
    let (before, name) = line.split_once("\" is invalid")?.0.rsplit_once(" \"")?;
    Some((before.rsplit(' ').next()?.split('.').next()?, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_symptom_names_a_rule_and_is_not_hidden_by_an_earlier_one() {
        for (olm, own) in [(Olm::V0, V0), (Olm::V1, V1)] {
            for (parts, id) in own.iter().chain(SERVER) {
                assert_eq!(rule(olm, &parts.join(" … ")).map(|rule| rule.id), Some(*id), "{parts:?}");
            }
        }
    }

    #[test]
    fn the_refused_object_is_read_from_the_servers_words() {
        let line =
            r#"error updating clusterrolebinding a: ClusterRoleBinding.rbac.authorization.k8s.io "a" is invalid: x"#;
        assert_eq!(refused_object(line), Some(("ClusterRoleBinding", "a")));
        assert_eq!(refused_object("the InstallPlan contains invalid data"), None);
    }
}
