practice-no-deployment:
  - {fires: no deployments, at: csv/spec/install/spec/deployments, csv: {/spec/install/spec/deployments: null}}
  - {passes: an empty list, csv: {/spec/install/spec/deployments: []}}
practice-resource-requests:
  - {fires: "`cpu` and `memory`", at: container/name, container: {/resources: ~remove}}
  - {fires: for `memory`, at: container/name, container: {/resources/requests/memory: ~remove}}
  - {passes: init containers are skipped, pod: {/initContainers: [{name: fill, image: fill}]}}
practice-crd-description:
  - {fires: no description, at: csv/spec/customresourcedefinitions/owned/0/name, csv: {/spec/customresourcedefinitions/owned/0/description: ""}}
  - {passes: it has one}
practice-channel-name:
  - {fires: "`alpha`", at: annotations/operators.operatorframework.io.bundle.channels.v1, annotations: {/operators.operatorframework.io.bundle.channel.default.v1: alpha}}
  - {passes: only the start counts, annotations: {/operators.operatorframework.io.bundle.channels.v1: "fast-v2,candidate"}}
practice-crd-permissions:
  - {fires: create or patch CRDs, at: csv/spec/install/spec/permissions/0/rules/1, csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: [apiextensions.k8s.io], resources: ["*"], verbs: [patch]}}}
  - {passes: it only reads, csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: [apiextensions.k8s.io], resources: ["*"], verbs: [get]}}}
practice-wildcard-group:
  - {fires: the API group `*`, at: csv/spec/install/spec/permissions/0/rules/1, csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}}}
  - {passes: it only reads, csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: ["*"], resources: ["*"], verbs: [get]}}}
practice-name-version:
  - {fires: does not end, at: csv/metadata/name, csv: {/metadata/name: kettle.v1.0}}
  - {fires: does not end, at: csv/metadata/name, csv: {/metadata/name: kettle.v01.0.0}}
  - {passes: a pre-release, csv: &candidate {/metadata/name: kettle.v1.0.0-rc.1}}
practice-name-format:
  - {fires: not of the form, at: csv/metadata/name, csv: {/metadata/name: kettle.1.0.0}}
  - {passes: a release has its own form, csv: {/spec/release: "2", /metadata/name: kettle-v1.0.0-2}}
practice-name-mismatch:
  - {fires: its version is 1.0.0, at: csv/metadata/name, csv: {/metadata/name: kettle.v1.0.1}}
  - {fires: its package is `kettle`, at: csv/metadata/name, csv: {/metadata/name: pot.v1.0.0}}
  - {passes: a suffix may differ, csv: *candidate}
practice-related-images:
  - {fires: lacks `helper`, at: container/env/0/value, container: {/env: [{name: RELATED_IMAGE_HELPER, value: helper}]}}
  - {passes: another variable, container: {/env: [{name: HELPER, value: helper}]}}
practice-image-digest:
  - {fires: no digest pins, at: container/image}
  - {passes: pinned, container: {/image: "kettle@sha256:0000000000000000000000000000000000000000000000000000000000000000"}, csv: {/spec/relatedImages: []}}
practice-service-selector:
  - {fires: selects none, at: manifests/a.yaml#/spec/selector, files: {manifests/a.yaml: {kind: Service, spec: {selector: {app: kettle, tier: web}}}}}
  - {passes: it matches, files: {manifests/a.yaml: {kind: Service, spec: {selector: {app: kettle}}}}}
object-pdb-max-unavailable:
  - {fires: no pod, at: manifests/a.yaml#/spec/maxUnavailable, files: {manifests/a.yaml: {kind: PodDisruptionBudget, spec: {maxUnavailable: 0%}}}}
  - {passes: a share may go, files: {manifests/a.yaml: {kind: PodDisruptionBudget, spec: {maxUnavailable: 25%}}}}
object-pdb-min-available:
  - {fires: all pods, at: manifests/a.yaml#/spec/minAvailable, files: {manifests/a.yaml: {kind: PodDisruptionBudget, spec: {minAvailable: 100%}}}}
  - {passes: a count, files: {manifests/a.yaml: {kind: PodDisruptionBudget, spec: {minAvailable: 100}}}}
object-priority-class-default:
  - {fires: global default, at: manifests/a.yaml#/globalDefault, files: {manifests/a.yaml: {kind: PriorityClass, globalDefault: true}}}
  - {passes: it is not, files: {manifests/a.yaml: {kind: PriorityClass, globalDefault: false}}}
object-rbac-pdb:
  - {fires: may write, at: manifests/a.yaml#/rules/0, files: {manifests/a.yaml: {kind: Role, rules: [{apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create]}]}}}
  - {passes: it only reads, files: {manifests/a.yaml: {kind: Role, rules: [{apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get]}]}}}
object-rbac-scc:
  - {fires: may change, at: manifests/a.yaml#/rules/0, files: {manifests/a.yaml: {kind: Role, rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [anyuid], verbs: [patch]}]}}}
  - {passes: it only uses, files: {manifests/a.yaml: {kind: Role, rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [anyuid], verbs: [use]}]}}}
