v1-load:
  - {fires: the file `manifests/.a`, at: manifests/.a, files: {manifests/.a: "["}}
  - {fires: annotations.yaml, at: ".", files: {metadata/annotations.yaml: null, metadata/annotations.yml: {annotations: {a: b}}}}
  - {passes: it reads every document, files: &two {manifests/a.yaml: "kind: Secret\n---\nkind: Job\n"}}
v1-properties-unparsable:
  - {fires: cannot read, at: csv/metadata/annotations/olm.properties, csv: {/metadata/annotations/olm.properties: "{}"}}
  - {passes: an empty list, csv: {/metadata/annotations/olm.properties: "[]"}}
v1-dependencies:
  - {fires: the API `Tap`, at: csv/spec/apiservicedefinitions/required/0, csv: &required {/spec/apiservicedefinitions/required: [{group: example.com, version: v1, kind: Tap}]}}
  - {fires: a constraint, at: metadata/properties.yaml#/properties/0, files: {metadata/properties.yaml: {properties: [{type: olm.constraint, value: {}}]}}}
  - {passes: a provided API, files: {metadata/properties.yaml: {properties: [{type: olm.gvk, value: {}}]}}}
v1-api-services:
  - {fires: API services, at: csv/spec/apiservicedefinitions/owned, csv: {/spec/apiservicedefinitions/owned: [{kind: Tap}]}}
  - {passes: it owns none, csv: *required}
v1-install-mode:
  - {fires: AllNamespaces, at: csv/spec/installModes, csv: {/spec/installModes: [{type: OwnNamespace, supported: true}]}}
  - {passes: others may be supported too, csv: {/spec/installModes/0/supported: true}}
v1-package-missing:
  - {fires: no package, at: ".", annotations: {/operators.operatorframework.io.bundle.package.v1: ~remove}}
  - {passes: it names one}
v1-deployment-duplicate:
  - {fires: named `kettle`, at: csv/spec/install/spec/deployments/1/name, csv: {/spec/install/spec/deployments/-: {name: kettle}}}
  - {passes: the names differ, csv: &dotted {/spec/install/spec/deployments/-: {name: a.b}}}
v1-deployment-name:
  - {fires: a_b, at: deployment/name, deployment: {/name: a_b}}
  - {passes: dots are allowed, csv: *dotted}
v1-crd-duplicate:
  - {fires: twice, at: crd/metadata/name, files: {manifests/a.yaml: {kind: List, items: [{kind: CustomResourceDefinition, metadata: {name: kettles.kettle.example.com}}]}}}
  - {passes: another name, files: {manifests/a.yaml: {kind: CustomResourceDefinition, metadata: {name: pots.example.com}}}}
v1-owned-crd-missing:
  - {fires: no CRD has that name, at: csv/spec/customresourcedefinitions/owned/0/name, csv: {/spec/customresourcedefinitions/owned/0/name: pots.kettle.example.com}}
  - {passes: versions are not compared, csv: {/spec/customresourcedefinitions/owned/0/version: v2}}
v1-unsupported-kind:
  - {fires: Job, at: "manifests/a.yaml:3", files: *two}
  - {passes: only v0 fails on it, files: {manifests/a.yaml: {kind: PodMonitor}}}
  - fires: before creating the CRD
    at: manifests/a.yaml#/apiVersion
    crd: {/spec/names/kind: Secret}
    files: {manifests/a.yaml: {apiVersion: kettle.example.com/v1, kind: Secret}}
  - fires: only if the cluster serves
    at: manifests/a.yaml#/apiVersion
    severity: warning
    files: {manifests/a.yaml: {apiVersion: serving.knative.dev/v1, kind: Service}}
  - {passes: it is the built-in kind, files: {manifests/a.yaml: {apiVersion: v1, kind: Secret}}}
v1-webhooks-disabled:
  - {fires: certificate provider, at: csv/spec/webhookdefinitions, csv: &convert {/spec/webhookdefinitions: [&hook {type: ConversionWebhook, generateName: a, deploymentName: kettle, conversionCRDs: [kettles.kettle.example.com]}]}}
  - {passes: there are none, csv: {/spec/webhookdefinitions: []}}
v1-webhook-deployment:
  - {fires: "`pot`", at: csv/spec/webhookdefinitions/0/deploymentName, csv: {/spec/webhookdefinitions: [{deploymentName: pot}]}}
  - {passes: it exists, csv: *convert}
v1-webhook-duplicate:
  - {fires: named `a`, at: csv/spec/webhookdefinitions/1/generateName, csv: &twice {/spec/webhookdefinitions: [*hook, *hook]}}
  - {passes: the types differ, csv: {/spec/webhookdefinitions: [*hook, {type: MutatingAdmissionWebhook, generateName: a}]}}
v1-webhook-name:
  - {fires: "`A`", at: csv/spec/webhookdefinitions/0/generateName, csv: {/spec/webhookdefinitions: [{generateName: A}]}}
  - {passes: one part will do, csv: *convert}
v1-webhook-rule:
  - {fires: forbids, at: csv/spec/webhookdefinitions/0/rules/0, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations]}]}]}}
  - {passes: only v0 guards that group, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [operators.coreos.com]}]}]}}
v1-conversion-install-mode:
  - {fires: only install mode, at: csv/spec/webhookdefinitions/0/type, csv: {/spec/webhookdefinitions: [*hook], /spec/installModes/0/supported: true}}
  - {passes: only AllNamespaces, csv: *convert}
v1-conversion-crd-not-owned:
  - {fires: does not own, at: csv/spec/webhookdefinitions/0/conversionCRDs/0, csv: {/spec/webhookdefinitions: [*hook], /spec/customresourcedefinitions/owned: []}}
  - {passes: it is owned, csv: *convert}
v1-conversion-crd-shared:
  - {fires: twice, at: csv/spec/webhookdefinitions/1/conversionCRDs/0, csv: *twice}
  - {passes: once, csv: *convert}
v1-conversion-preserve-unknown-fields:
  - {fires: preserveUnknownFields, at: csv/spec/webhookdefinitions/0/conversionCRDs/0, csv: *convert, crd: {/spec/preserveUnknownFields: true}}
  - {passes: it is false, csv: *convert, crd: {/spec/preserveUnknownFields: false}}
