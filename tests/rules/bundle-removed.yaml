api-removed-1-16:
  - {fires: Kubernetes 1.16, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: apps, version: v1beta2, kind: Deployment}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: apps, version: v1, kind: Deployment}]}}
api-removed-1-22:
  - {fires: Kubernetes 1.22, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: networking.k8s.io, version: v1beta1, kind: Ingress}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: networking.k8s.io, version: v1, kind: Ingress}]}}
  - {fires: (OpenShift 4.9) removed, at: crd/apiVersion, crd: &beta {/apiVersion: apiextensions.k8s.io/v1beta1}}
  - {fires: CRD, at: crd/apiVersion, severity: warning, crd: *beta, csv: &any {/spec/minKubeVersion: ~remove}, annotations: &old {/com.redhat.openshift.versions: v4.6-v4.8}}
  - {fires: CRD, at: crd/apiVersion, crd: *beta, csv: *any, annotations: {/com.redhat.openshift.versions: v4.6-v4.9}}
  - {fires: CRD, at: crd/apiVersion, severity: warning, crd: *beta, csv: *any, args: [--kubernetes-version, "1.21"]}
  - {fires: CRD, at: crd/apiVersion, severity: warning, crd: *beta, csv: *any, args: [--openshift-version, "4.8"]}
  - {fires: CRD, at: crd/apiVersion, crd: *beta, csv: *any, annotations: *old, args: [--kubernetes-version, "1.22"]}
  - {fires: CRD, at: crd/apiVersion, crd: *beta, annotations: *old}
  - {fires: the hubs' validator, at: "manifests/r.yaml#/apiVersion", csv: *any, args: [--suite, community], files: &role {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1beta1, kind: ClusterRole, metadata: {name: r}}}}
  - {fires: ClusterRole, at: "manifests/r.yaml#/apiVersion", severity: warning, csv: *any, annotations: *old, args: [--suite, community], files: *role}
api-removed-1-25:
  - {fires: Kubernetes 1.25, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: batch, version: v1beta1, kind: CronJob}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: batch, version: v1, kind: CronJob}]}}
  - {passes: it only describes, csv: &described {/spec/customresourcedefinitions/owned/0/resources: [{kind: CronJob, version: batch/v1beta1}]}}
  - {fires: "`resources` list", at: csv/spec/customresourcedefinitions/owned/0/resources/0/version, severity: warning, csv: *described, args: [--suite, deprecated-apis]}
  - {fires: "`resources` list", at: csv/spec/customresourcedefinitions/owned/0/resources/0/version, csv: *described, args: [--suite, operatorhub]}
  - {fires: "`resources` list", at: csv/spec/customresourcedefinitions/owned/0/resources/0/version, csv: {/spec/minKubeVersion: ~remove, /spec/customresourcedefinitions/owned/0/resources: [{kind: CronJob, version: batch/v1beta1}]}, args: [--suite, community]}
api-removed-1-26:
  - {fires: Kubernetes 1.26, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: autoscaling, version: v2beta2, kind: HorizontalPodAutoscaler}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: autoscaling, version: v2, kind: HorizontalPodAutoscaler}]}}
api-removed-1-27:
  - {fires: Kubernetes 1.27, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: storage.k8s.io, version: v1beta1, kind: CSIStorageCapacity}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: storage.k8s.io, version: v1, kind: CSIStorageCapacity}]}}
api-removed-1-29:
  - {fires: Kubernetes 1.29, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: flowcontrol.apiserver.k8s.io, version: v1beta2, kind: FlowSchema}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: flowcontrol.apiserver.k8s.io, version: v1, kind: FlowSchema}]}}
api-removed-1-32:
  - {fires: Kubernetes 1.32, at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: flowcontrol.apiserver.k8s.io, version: v1beta3, kind: FlowSchema}]}}
  - {passes: its successor, csv: {/spec/nativeAPIs: [{group: flowcontrol.apiserver.k8s.io, version: v1, kind: FlowSchema}]}}
api-removed-1-25-rbac:
  - fires: PodSecurityPolicies
    at: csv/spec/install/spec/permissions/0/rules/1
    csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use]}}
  - passes: a wildcard names nothing
    csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: [policy], resources: ["*"], verbs: [use]}}
api-removed-mention:
  - fires: this webhook rule
    at: csv/spec/webhookdefinitions/0/rules/0
    csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [extensions], apiVersions: [v1beta1], resources: [ingresses]}]}]}
  - fires: the example of `CronJob`
    at: csv/metadata/annotations/alm-examples
    csv: {/metadata/annotations/alm-examples: '[{"apiVersion": "batch/v1beta1", "kind": "CronJob"}]'}
  - passes: it names the successor too
    csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [batch], apiVersions: [v1beta1, v1], resources: [cronjobs]}]}]}
api-min-kube-version-unusable:
  - {fires: no version, at: csv/spec/minKubeVersion, csv: {/spec/minKubeVersion: latest}}
  - {passes: a short form will do here, csv: {/spec/minKubeVersion: v1.27}}
openshift-target-excluded:
  - {fires: leaves out OpenShift 4.13, at: annotations/com.redhat.openshift.versions, args: [--openshift-version, "4.13"]}
  - {passes: it is open-ended, args: [--openshift-version, "4.20"]}
openshift-max-version-missing:
  - {fires: has no `olm.maxOpenShiftVersion`, at: csv/metadata/annotations, crd: *beta}
  - {passes: it has one, crd: *beta, files: &max {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: "4.8"}]}}}
openshift-max-version-invalid:
  - {fires: no version, at: metadata/properties.yaml#/properties/0, files: {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: newest}]}}}
  - {passes: a version, files: *max}
openshift-max-version-truncated:
  - {fires: 4.8.1, at: metadata/properties.yaml#/properties/0, files: {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: 4.8.1}]}}}
  - {passes: a major and a minor, files: *max}
openshift-max-version-too-high:
  - {fires: "`4.9`", at: metadata/properties.yaml#/properties/0, crd: *beta, files: &high {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: "4.9"}]}}}
  - {passes: no removed API is needed, files: *high}
openshift-versions-label:
  - {fires: does not end before that, at: annotations/com.redhat.openshift.versions, crd: *beta}
  - {passes: it ends in time, crd: *beta, annotations: *old}
