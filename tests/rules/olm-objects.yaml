olm-object-conflict:
  - fires: "OLM makes a Secret `kettle-service-cert` of its own, which changes the immutable `type`"
    at: manifests/s.yaml#/metadata/name
    csv: &hook
      /spec/webhookdefinitions/-: {type: ValidatingAdmissionWebhook, generateName: check.kettle.example.com, deploymentName: kettle, containerPort: 443, sideEffects: None, admissionReviewVersions: [v1]}
    files: &opaque {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: {name: kettle-service-cert}}}
  - passes: without a webhook, OLM makes no such Secret
    files: *opaque
olm-object-overwrites:
  - fires: "OLM makes a ServiceAccount `helper` of its own, and `imagePullSecrets` is lost"
    at: manifests/a.yaml#/imagePullSecrets
    csv: &helper {/spec/install/spec/permissions/-: {serviceAccountName: helper, rules: []}}
    files: &pulling {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: helper}, imagePullSecrets: [{name: login}]}}
  - passes: the permissions do not name the account
    files: *pulling
object-claim-conflict:
  - fires: Service `b` takes the node port 30080, which Service `a` has
    at: manifests/b.yaml#/spec/ports/0/nodePort
    files:
      manifests/a.yaml: &a {apiVersion: v1, kind: Service, metadata: {name: a}, spec: &exposed {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
      manifests/b.yaml: &b {apiVersion: v1, kind: Service, metadata: {name: b}, spec: *exposed}
  - passes: each Service has a node port of its own
    files:
      manifests/a.yaml: *a
      manifests/b.yaml: {apiVersion: v1, kind: Service, metadata: {name: b}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30081}]}}
object-owner-foreign:
  - fires: Role `r` has the owner Namespace `old`
    at: manifests/r.yaml#/metadata/ownerReferences
    fix: safe
    files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: &owned {name: r, ownerReferences: [{apiVersion: v1, kind: Namespace, name: old, uid: "1"}]}}}
  - passes: the CSV becomes a second owner of a ConfigMap
    files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *owned}}
api-service-invalid:
  - fires: "`spec.version` is `1.0`"
    at: csv/spec/apiservicedefinitions/owned/0/version
    csv: {/spec/apiservicedefinitions/owned/-: {name: cups, group: cups.example.com, version: "1.0", kind: Cup, deploymentName: kettle}}
  - passes: a group and a version of the operator's own
    csv: {/spec/apiservicedefinitions/owned/-: {name: cups, group: cups.example.com, version: v1, kind: Cup, deploymentName: kettle}}
deployment-account-ignored:
  - fires: runs as `default`, and not as `kettle`
    at: pod/serviceAccount
    fix: safe
    csv: *hook
    pod: &old {/serviceAccountName: ~remove, /serviceAccount: kettle}
  - passes: OLM leaves the field alone in a deployment that serves nothing
    pod: *old
crd-conversion-ca-invalid:
  - fires: holds no certificate
    at: crd/spec/conversion/webhook/clientConfig/caBundle
    fix: safe
    crd: {/spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: &service {name: s, namespace: tea}}}}}
  - passes: an empty one is no placeholder
    crd: {/spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: "", service: *service}}}}
required-crd-not-served:
  - fires: the CSV requires `v0` of CRD `kettles.kettle.example.com`
    at: csv/spec/customresourcedefinitions/required/0/version
    crd: &retired {/spec/versions/-: {name: v0, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}}
    csv: {/spec/customresourcedefinitions/required/-: {name: kettles.kettle.example.com, version: v0, kind: Kettle}}
  - passes: the required version is served
    crd: *retired
    csv: {/spec/customresourcedefinitions/required/-: {name: kettles.kettle.example.com, version: v1, kind: Kettle}}
upgrade-claim-still-held:
  - fires: Service `b` takes the node port 30080, which Service `a` from 1.0.0 still holds
    at: manifests/b.yaml#/spec/ports/0/nodePort
    before: [{files: {manifests/a.yaml: *a}}]
    files: {manifests/b.yaml: *b}
  - passes: the first Service is gone before the port comes back
    before: [{files: {manifests/a.yaml: *a}}, {}]
    files: {manifests/b.yaml: *b}
upgrade-uid-set:
  - fires: CRD `kettles.kettle.example.com` has a `metadata.uid`
    at: crd/metadata/uid
    fix: safe
    before: [{}]
    crd: &uid {/metadata/uid: 5d1f7a52-0000-4000-8000-00000000000b}
  - passes: the server replaces the uid of a new object
    before: [{crd: *uid}]
upgrade-account-lost:
  - fires: ServiceAccount `helper` is deleted with the CSV of 1.0.0
    at: manifests/a.yaml#/metadata/name
    before: [{csv: *helper}]
    files: *pulling
  - passes: it moves the other way
    before: [{files: *pulling}]
    csv: *helper
upgrade-service-merge-invalid:
  - fires: is required when there are several ports
    at: deployment/name
    before: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: &own {name: kettle-service}, spec: {ports: [{port: 80}]}}}}]
    csv: *hook
  - passes: the old port has a name
    before: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [&tcp {name: tcp, port: 80}]}}}}]
    csv: *hook
upgrade-service-port-lost:
  - fires: changes its ports numbered 80
    at: manifests/s.yaml#/spec/ports/1
    before: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [*tcp]}}}}]
    files: &both {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [*tcp, &udp {name: udp, port: 80, protocol: UDP}]}}}
  - passes: another port is added beside the pair
    before: [{files: *both}]
    files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [*tcp, *udp, {name: more, port: 81}]}}}
upgrade-config-deleted:
  - fires: the upgrade deletes ConfigMap `settings`
    at: csv/metadata/name
    before: [{files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}}}]
  - passes: the name holds a hash of the content, and has a successor
    before: [{files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings-2h7t9m4k6c}, data: {a: b}}}}]
    files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings-8f5g2d6b7t}, data: {a: c}}}
deployment-key-missing:
  - fires: needs the key `b`, which ConfigMap `settings` lacks
    at: pod/volumes/0/configMap/items/0/key
    files: &settings {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}}
    pod: &volume {/volumes: [{name: webhook-cert, configMap: {name: settings, items: [{key: b, path: b}]}}]}
    container: &mount {/volumeMounts: [{name: webhook-cert, mountPath: /etc/settings}]}
  - passes: OLM replaces a volume of that name in a deployment that serves
    csv: *hook
    files: *settings
    pod: *volume
    container: *mount
upgrade-dependency-added:
  - fires: newly requires the package `tap`
    at: csv/metadata/annotations/olm.properties
    before: [{}]
    csv: {/metadata/annotations/olm.properties: '[{"type": "olm.package.required", "value": {"packageName": "tap", "versionRange": ">=1.0.0"}}]'}
