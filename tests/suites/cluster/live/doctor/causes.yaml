# Upgrades that OLM v0 is stuck on. `old` and `new` edit the healthy bundle. `plan` is the message of a failed
# InstallPlan, and `csv` the phase, reason and message of a CSV whose plan is complete.
# `rule` names the cause, and `says` is part of the way out. `unaided` is the rule when the plan has no manifests.
- rule: upgrade-role-ref-changed
  old:
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: taster}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  new:
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: taster}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
  plan: >-
    error updating rolebinding taster: RoleBinding.rbac.authorization.k8s.io "taster" is invalid: roleRef: Invalid
    value: {"Name":"edit"}: cannot change roleRef
  says: kubectl delete rolebinding taster -n tea

- rule: upgrade-deployment-selector-changed
  new: {deployment: {/spec/selector/matchLabels/app: pot, /spec/template/metadata/labels/app: pot}}
  csv:
    - Failed
    - InstallComponentFailed
    - 'install strategy failed: Deployment.apps "kettle" is invalid: spec.selector: Invalid value: {}: field is immutable'
  says: kubectl delete deployment kettle -n tea

- rule: bundle-unsupported-kind
  new: {files: {manifests/steam.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: steam}}}}
  plan: the InstallPlan contains invalid data
  says: only the publisher can mend this

- rule: upgrade-existing-cr-invalid
  new: {schema: {/properties/litres/maximum: 1}}
  plan: >-
    error validating existing CRs against new CRD's schema for "kettles.kettle.example.com": error validating
    kettle.example.com/v1, Kind=Kettle "tea/big": updated validation is too restrictive: [].spec.litres: Invalid value: 9
  says: correct the objects

- rule: webhook-deployment-missing
  new:
    csv:
      /spec/webhookdefinitions:
        - {type: ValidatingAdmissionWebhook, generateName: v.kettle.example.com, deploymentName: pot, sideEffects: None,
           admissionReviewVersions: [v1]}
  csv: [Pending, NeedsReinstall, calculated deployment install is bad]
  says: kubectl delete csv kettle.v1.1.0 kettle.v1.0.0 -n tea

- rule: reference-priority-class-missing
  new: {pod: {/priorityClassName: urgent}}
  csv: [Installing, InstallWaiting, "installing: waiting for deployment kettle to become ready"]
  says: create the object that is missing
  unaided: doctor-stuck

- rule: upgrade-kind-not-served
  new: {files: {manifests/monitor.yaml: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: kettle}}}}
  plan: >-
    api-server resource not found installing ServiceMonitor kettle: GroupVersionKind monitoring.coreos.com/v1,
    Kind=ServiceMonitor not found on the cluster.
  says: install what serves the kind

- rule: upgrade-stored-version-removed
  new: {crd: {/spec/versions/0/name: v2}, csv: {/spec/customresourcedefinitions/owned/0/version: v2, /metadata/annotations/alm-examples: "[]"}}
  plan: >-
    risk of data loss updating "kettles.kettle.example.com": new CRD removes version v1 that is listed as a stored
    version on the existing CRD
  says: only the publisher can mend this
