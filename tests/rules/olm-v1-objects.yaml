v1-name-unusable:
  - {fires: the package `Kettle`, at: annotations/operators.operatorframework.io.bundle.package.v1, annotations: {/operators.operatorframework.io.bundle.package.v1: Kettle}}
  - {fires: the channel `Stable`, at: annotations/operators.operatorframework.io.bundle.channels.v1, severity: warning, annotations: {/operators.operatorframework.io.bundle.channels.v1: Stable}}
  - {passes: dots are allowed, annotations: {/operators.operatorframework.io.bundle.channels.v1: "stable,stable-1.0"}}
v1-object-exists:
  - {fires: "`default`", at: manifests/a.yaml#/metadata/name, files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}}}
  - {passes: permissions for it create nothing, csv: {/spec/install/spec/permissions/0/serviceAccountName: default}}
v1-object-name-generated:
  - {fires: ConfigMap has no name, at: manifests/a.yaml#/metadata/generateName, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}}}
  - {passes: the name counts, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-, name: a}}}}
v1-namespace-kept:
  - fires: the namespace `tea`
    at: manifests/a.yaml#/metadata/namespace
    files: &scaler {manifests/a.yaml: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: a, namespace: tea}}}
  - {passes: it is the install namespace, files: *scaler, args: [--namespace, tea]}
v1-webhook-port:
  - {fires: port 0, at: csv/spec/webhookdefinitions/0, fix: safe, csv: &served {/spec/webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: a.b.c, deploymentName: kettle}]}}
  - {passes: it names one, csv: {/spec/webhookdefinitions: [{generateName: a.b.c, deploymentName: kettle, containerPort: 443}]}}
v1-certificate-name-too-long:
  - {fires: over 64 bytes, at: deployment/name, csv: *served, args: [--namespace, &fifty a123456789b123456789c123456789d123456789e123456789]}
  - {fires: over 64 bytes, at: deployment/name, severity: error, csv: *served, args: [--namespace, *fifty, --platform, kubernetes-1.34-olm-v1]}
  - {passes: exactly 64, csv: *served, args: [--namespace, a123456789b123456789c123456789d123456789e12345678]}
  - {passes: OpenShift has another provider, csv: *served, args: [--namespace, *fifty, --platform, openshift-4.21-olm-v1]}
v1-release-too-large:
  - {fires: keeps them twice, at: ".", files: {manifests/a.yaml: ~noise 7200000}}
  - {passes: too large only for OLM v0, files: {manifests/a.yaml: ~noise 1200000}}
v1-experimental-applier:
  - {fires: ServiceAccount `kettle` twice, at: manifests/a.yaml#/metadata/name, files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle}}}}
  - {fires: sets `A` twice, at: container/env/2/name, container: &twice {/env: [{name: A, value: "1"}, {name: B, value: "1"}, {name: A, value: "2"}]}}
  - {fires: Recreate, at: deployment/spec/strategy/type, before: [{}], deployment: &recreate {/spec/strategy/type: Recreate}}
  - {passes: it was so before, before: [{deployment: *recreate}], deployment: *recreate}
v1-helm-hook:
  - {fires: does not install, at: crd/metadata/annotations/helm.sh~1hook, fix: safe, crd: {/metadata/annotations/helm.sh~1hook: crd-install}}
  - {fires: does not manage, at: manifests/a.yaml#/metadata/annotations/helm.sh~1hook, fix: safe, severity: warning, files: &early {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: &hook {name: a, annotations: {helm.sh/hook: pre-install}}}}}
  - fires: creates and then deletes
    at: manifests/a.yaml#/metadata/annotations/helm.sh~1hook
    fix: safe
    files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}}}
  - {passes: a weight alone makes no hook, crd: {/metadata/annotations/helm.sh~1hook-weight: "1"}}
v1-helm-hook-upgrade:
  - {fires: does not update, at: manifests/a.yaml#/metadata/annotations/helm.sh~1hook, fix: safe, before: [{files: *early}], files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *hook, data: {a: b}}}}
  - {fires: does not create, at: manifests/a.yaml#/metadata/annotations/helm.sh~1hook, fix: safe, before: [{}], files: *early}
  - {fires: cannot take over, at: manifests/a.yaml#/metadata/name, before: [{files: *early}], files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}}
  - {passes: it stays as it was, before: [{files: *early}], files: *early}
v1-crd-deleted:
  - {fires: deletes CRD, at: csv/spec/customresourcedefinitions/owned, before: [{}], files: &none {manifests/kettle.example.com_kettles.yaml: null}}
  - {fires: deletes CRD, at: csv/spec/customresourcedefinitions/owned, severity: warning, before: [{}], crd: {/metadata/name: pots.kettle.example.com, /spec/names/plural: pots}}
  - {passes: Helm keeps it, before: [{crd: &keep {/metadata/annotations/helm.sh~1resource-policy: keep}}], files: *none}
  - {fires: deletes CRD, at: csv/spec/customresourcedefinitions/owned, before: [{}, {crd: *keep}], files: *none, csv: {/metadata/annotations/olm.skipRange: "<1.2.0"}}
  - {passes: OLM v1 never had the old release, before: [{csv: &own {/spec/installModes: [{type: OwnNamespace, supported: true}]}}], files: *none}
v1-env-repeated:
  - {fires: sets `A` twice, at: container/env/2/name, before: [{container: *twice}], container: {/env: [{name: A, value: "0"}, {name: B, value: "2"}, {name: A, value: "3"}]}}
  - {passes: one of the two stays, before: [{container: *twice}], container: {/env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: A, value: "3"}]}}
  - {passes: only the other changes, before: [{container: *twice}], container: {/env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: A, value: "2"}]}}
v1-no-successor:
  - {fires: a successor of 1.1.0, at: csv/metadata/name, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0}}
  - {passes: a range alone is an edge, before: [{}], csv: {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: "<1.1.0"}}
upgrade-schema-unclassified:
  - fires: a list under `oneOf` changes its order
    at: schema/oneOf
    severity: error
    args: [--platform, olm-v1]
    before: [{schema: &one-of {/oneOf: [{required: [a]}, {required: [b]}]}}]
    schema: &swapped {/oneOf: [{required: [b]}, {required: [a]}]}
  - {passes: OLM v0 does not mind the order, before: [{schema: *one-of}], schema: *swapped}
