v1-name-unusable:
  - {fires: the package `Kettle`, annotations: {/operators.operatorframework.io.bundle.package.v1: Kettle}}
  - {fires: the channel `Stable`, severity: warning, annotations: {/operators.operatorframework.io.bundle.channels.v1: Stable}}
  - {passes: dots are allowed, annotations: {/operators.operatorframework.io.bundle.channels.v1: "stable,stable-1.0"}}
v1-object-exists:
  - {fires: "`default`", files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}}}
  - {passes: permissions for it create nothing, csv: {/spec/install/spec/permissions/0/serviceAccountName: default}}
v1-object-name-generated:
  - {fires: ConfigMap has no name, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}}}
  - {passes: the name counts, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-, name: a}}}}
v1-namespace-kept:
  - fires: the namespace `tea`
    files: &scaler {manifests/a.yaml: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: a, namespace: tea}}}
  - {passes: it is the install namespace, files: *scaler, args: [--namespace, tea]}
v1-webhook-port:
  - {fires: port 0, csv: &served {/spec/webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: a.b.c, deploymentName: kettle}]}}
  - {passes: it names one, csv: {/spec/webhookdefinitions: [{generateName: a.b.c, deploymentName: kettle, containerPort: 443}]}}
v1-certificate-name-too-long:
  - {fires: over 64 bytes, csv: *served, args: [--namespace, &fifty a123456789b123456789c123456789d123456789e123456789]}
  - {fires: over 64 bytes, severity: error, csv: *served, args: [--namespace, *fifty, --platform, kubernetes-1.34-olm-v1]}
  - {passes: exactly 64, csv: *served, args: [--namespace, a123456789b123456789c123456789d123456789e12345678]}
  - {passes: OpenShift has another provider, csv: *served, args: [--namespace, *fifty, --platform, openshift-4.21-olm-v1]}
v1-release-too-large:
  - {fires: keeps them twice, files: {manifests/a.yaml: ~noise 7200000}}
  - {passes: too large only for OLM v0, files: {manifests/a.yaml: ~noise 1200000}}
v1-experimental-applier:
  - {fires: ServiceAccount `kettle` twice, files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle}}}}
  - {fires: sets `A` twice, container: &twice {/env: [{name: A, value: "1"}, {name: B, value: "1"}, {name: A, value: "2"}]}}
  - {fires: Recreate, before: [{}], deployment: &recreate {/spec/strategy/type: Recreate}}
  - {passes: it was so before, before: [{deployment: *recreate}], deployment: *recreate}
v1-helm-hook:
  - {fires: does not install, crd: {/metadata/annotations/helm.sh~1hook: crd-install}}
  - {fires: does not manage, severity: warning, files: &early {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: &hook {name: a, annotations: {helm.sh/hook: pre-install}}}}}
  - fires: creates and then deletes
    files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}}}
  - {passes: a weight alone makes no hook, crd: {/metadata/annotations/helm.sh~1hook-weight: "1"}}
v1-helm-hook-upgrade:
  - {fires: does not update, before: [{files: *early}], files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *hook, data: {a: b}}}}
  - {fires: does not create, before: [{}], files: *early}
  - {fires: cannot take over, before: [{files: *early}], files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}}
  - {passes: it stays as it was, before: [{files: *early}], files: *early}
v1-crd-deleted:
  - {fires: deletes CRD, before: [{}], files: &none {manifests/kettle.example.com_kettles.yaml: null}}
  - {fires: deletes CRD, severity: warning, before: [{}], crd: {/metadata/name: pots.kettle.example.com, /spec/names/plural: pots}}
  - {passes: Helm keeps it, before: [{crd: &keep {/metadata/annotations/helm.sh~1resource-policy: keep}}], files: *none}
  - {fires: deletes CRD, before: [{}, {crd: *keep}], files: *none, csv: {/metadata/annotations/olm.skipRange: "<1.2.0"}}
  - {passes: OLM v1 never had the old release, before: [{csv: &own {/spec/installModes: [{type: OwnNamespace, supported: true}]}}], files: *none}
v1-env-repeated:
  - {fires: sets `A` twice, before: [{container: *twice}], container: {/env: [{name: A, value: "0"}, {name: B, value: "2"}, {name: A, value: "3"}]}}
  - {passes: one of the two stays, before: [{container: *twice}], container: {/env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: A, value: "3"}]}}
  - {passes: only the other changes, before: [{container: *twice}], container: {/env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: A, value: "2"}]}}
v1-no-successor:
  - {fires: a successor of 1.1.0, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0}}
  - {passes: a range alone is an edge, before: [{}], csv: {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: "<1.1.0"}}
upgrade-schema-unclassified:
  - fires: a list under `oneOf` changes its order
    severity: error
    args: [--platform, olm-v1]
    before: [{schema: &one-of {/oneOf: [{required: [a]}, {required: [b]}]}}]
    schema: &swapped {/oneOf: [{required: [b]}, {required: [a]}]}
  - {passes: OLM v0 does not mind the order, before: [{schema: *one-of}], schema: *swapped}
