# Packages that were installed and upgraded on OLM v0.46 with Kubernetes 1.34. The runner is tests/cli/observed.rs.
parts:
  - &hook
    /spec/webhookdefinitions/-: &definition
      type: ValidatingAdmissionWebhook
      generateName: check.kettle.example.com
      deploymentName: kettle
      containerPort: 443
      targetPort: 9443
      webhookPath: /check
      sideEffects: None
      admissionReviewVersions: [v1]
      rules: [{apiGroups: [kettle.example.com], apiVersions: [v1], operations: [CREATE], resources: [kettles]}]
  - &helper {/spec/install/spec/permissions/-: {serviceAccountName: helper, rules: []}}
  - &account {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: helper}}}
  - &reads [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
  - &view {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  - &tls {tls.crt: "", tls.key: ""}
  - &tcp {name: dns-tcp, port: 53}
  - &udp {name: dns-udp, port: 53, protocol: UDP}
  - &web {name: web, port: 80}
  - &stranger [{apiVersion: v1, kind: Namespace, name: elsewhere, uid: 5d1f7a52-0000-4000-8000-00000000000a}]
  - &uid 5d1f7a52-0000-4000-8000-00000000000b
  - &certs /tmp/k8s-webhook-server/serving-certs
  - &old {name: v0, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
cases:
  account-leaves-permissions-and-stays-a-manifest:
    outcome: installs-but-broken
    rule: upgrade-account-lost
    releases: [{csv: *helper, files: *account}, {files: *account}]
  account-leaves-the-manifests-and-stays-in-permissions:
    outcome: ok
    releases: [{csv: *helper, files: *account}, {csv: *helper}]
  account-returns-as-a-manifest-after-a-gap:
    outcome: ok
    releases: [{csv: *helper}, {}, {files: *account}]
  account-is-lost-only-on-a-jump:
    outcome: installs-but-broken
    rule: upgrade-account-lost
    releases: [{csv: *helper}, {}, {files: *account, csv: {/metadata/annotations/olm.skipRange: <1.2.0}}]
  account-turns-off-its-token-and-has-permissions:
    outcome: installs-but-broken
    rule: olm-object-overwrites
    releases:
      - csv: *helper
        files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: helper}, automountServiceAccountToken: false}}
  default-account-has-pull-secrets-and-permissions:
    outcome: ok
    releases:
      - csv: {/spec/install/spec/permissions/-: {serviceAccountName: default, rules: *reads}}
        files: {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}, imagePullSecrets: [{name: login}]}}
  binding-has-the-name-of-the-csv:
    outcome: ok
    releases:
      - files: {manifests/b.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: kettle.v1.0.0}, roleRef: *view, subjects: [{kind: ServiceAccount, name: kettle}]}}
  role-has-the-name-of-the-certificate:
    outcome: installs-but-broken
    rule: olm-object-overwrites
    releases:
      - csv: *hook
        files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: kettle-service-cert}, rules: *reads}}
  binding-has-the-name-of-the-certificate:
    outcome: install-fails
    rule: olm-object-conflict
    releases:
      - csv: *hook
        files: {manifests/b.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: kettle-service-cert}, roleRef: *view, subjects: [{kind: ServiceAccount, name: kettle}]}}
  binding-has-the-name-of-the-delegator:
    outcome: install-fails
    rule: olm-object-conflict
    releases:
      - csv: *hook
        files: {manifests/b.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "kettle-service-system:auth-delegator"}, roleRef: *view}}
  certificate-is-shipped-empty:
    outcome: ok
    releases:
      - csv: *hook
        files: {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: {name: kettle-service-cert}, type: kubernetes.io/tls, data: *tls}}
  certificate-is-shipped-immutable:
    outcome: install-fails
    rule: olm-object-conflict
    releases:
      - csv: *hook
        files: {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: {name: kettle-service-cert}, type: kubernetes.io/tls, immutable: true, data: *tls}}
  webhook-arrives-as-an-opaque-secret-leaves:
    outcome: upgrade-fails
    rule: upgrade-secret-type-changed
    releases: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: {name: kettle-service-cert}, stringData: {a: b}}}}, {csv: *hook}]
  webhook-arrives-as-a-service-with-a-bare-port-leaves:
    outcome: upgrade-fails
    rule: upgrade-service-merge-invalid
    releases: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: &own {name: kettle-service}, spec: {ports: [{port: 80}]}}}}, {csv: *hook}]
  webhook-arrives-as-a-service-with-a-named-port-leaves:
    outcome: ok
    releases: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [*web]}}}}, {csv: *hook}]
  service-has-another-port-named-443:
    outcome: install-fails
    rule: webhook-service-invalid
    releases: [{csv: *hook, files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [{name: "443", port: 8443}]}}}}]
  service-has-a-bare-udp-port-443:
    outcome: install-fails
    rule: webhook-service-invalid
    releases: [{csv: *hook, files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {ports: [{port: 443, protocol: UDP}]}}}}]
  service-for-the-webhook-is-headless:
    outcome: install-fails
    rule: webhook-service-invalid
    releases: [&headless {csv: *hook, files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *own, spec: {clusterIP: None, ports: [*web]}}}}]
  service-of-olm-becomes-a-headless-manifest:
    outcome: upgrade-fails
    rule: upgrade-service-immutable
    releases: [{csv: *hook}, *headless]
  service-with-a-node-port-is-renamed:
    outcome: upgrade-fails
    rule: upgrade-claim-still-held
    releases:
      - files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: &first {type: NodePort, ports: [{port: 80, nodePort: 30101}]}}}
      - files: {manifests/b.yaml: {apiVersion: v1, kind: Service, metadata: {name: b}, spec: *first}}
  services-swap-their-node-ports:
    outcome: upgrade-fails
    rule: upgrade-claim-still-held
    releases:
      - files:
          manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: &second {type: NodePort, ports: [{port: 80, nodePort: 30102}]}}
          manifests/b.yaml: {apiVersion: v1, kind: Service, metadata: {name: b}, spec: &third {type: NodePort, ports: [{port: 80, nodePort: 30103}]}}
      - files:
          manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: *third}
          manifests/b.yaml: {apiVersion: v1, kind: Service, metadata: {name: b}, spec: *second}
  node-port-returns-after-a-gap:
    outcome: ok
    releases:
      - files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: &fourth {type: NodePort, ports: [{port: 80, nodePort: 30104}]}}}
      - {}
      - files: {manifests/b.yaml: {apiVersion: v1, kind: Service, metadata: {name: b}, spec: *fourth}}
  node-port-serves-two-protocols-of-one-service:
    outcome: ok
    releases:
      - files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, ports: [{name: t, port: 53, nodePort: 30105}, {name: u, port: 53, protocol: UDP, nodePort: 30105}]}}}
  two-default-priority-classes:
    outcome: install-fails
    rule: object-claim-conflict
    releases:
      - files:
          manifests/a.yaml: &low {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: kettle-low}, value: 1, globalDefault: true}
          manifests/b.yaml: &high {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: kettle-high}, value: 2, globalDefault: true}
  default-priority-class-returns-after-a-gap:
    outcome: upgrade-fails
    rule: upgrade-claim-still-held
    releases: [{files: {manifests/a.yaml: *low}}, {}, {files: {manifests/b.yaml: *high}}]
  role-has-a-uid-in-both-releases:
    outcome: upgrade-fails
    rule: upgrade-uid-set
    releases: [&exported {files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, uid: *uid}, rules: *reads}}}, *exported]
  role-has-a-uid-only-at-first:
    outcome: ok
    releases: [*exported, {files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: *reads}}}]
  crd-gains-a-uid:
    outcome: upgrade-fails
    rule: upgrade-uid-set
    releases: [{}, {crd: {/metadata/uid: *uid}}]
  csv-has-a-uid-in-both-releases:
    outcome: ok
    releases: [{csv: {/metadata/uid: *uid}}, {csv: {/metadata/uid: *uid}}]
  crd-has-a-resource-version:
    outcome: install-fails
    rule: crd-metadata
    releases: [{crd: {/metadata/resourceVersion: "71"}}]
  config-map-has-an-absent-owner:
    outcome: ok
    releases: [{files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, ownerReferences: *stranger}, data: {a: b}}}}]
  role-has-an-absent-owner:
    outcome: installs-but-broken
    rule: object-owner-foreign
    releases: [{files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, ownerReferences: *stranger}, rules: *reads}}}]
  role-names-its-csv-as-owner-without-a-uid:
    outcome: ok
    releases:
      - files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: *reads, metadata: {name: r, ownerReferences: [{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, name: kettle.v1.0.0}]}}}
  config-map-names-another-csv-as-owner:
    outcome: install-fails
    rule: object-owner-foreign
    releases:
      - files: {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, data: {a: b}, metadata: {name: c, ownerReferences: [{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, name: kettle.v0.9.0, uid: *uid}]}}}
  service-loses-udp-beside-tcp:
    outcome: ok
    releases:
      - &pair {files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {ports: [*web, *tcp, *udp]}}}}
      - files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {ports: [*web, *tcp]}}}
  service-gains-tcp-and-udp-at-once:
    outcome: installs-but-broken
    rule: upgrade-service-port-lost
    releases: [{files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {ports: [*web]}}}}, *pair]
  certificate-volume-is-mounted-elsewhere-without-being-declared:
    outcome: ok
    releases: [{csv: *hook, container: {/volumeMounts: [{name: webhook-cert, mountPath: /certs}]}}]
  undeclared-volume-at-the-certificate-path:
    outcome: ok
    releases: [{csv: *hook, container: {/volumeMounts: [{name: own, mountPath: *certs}]}}]
  undeclared-volume-at-the-certificate-path-with-a-slash:
    outcome: install-fails
    rule: deployment-invalid
    releases: [{csv: *hook, container: {/volumeMounts: [{name: own, mountPath: /tmp/k8s-webhook-server/serving-certs/}]}}]
  volume-of-the-other-certificate-sits-at-the-webhook-path:
    outcome: ok
    releases: [{csv: *hook, container: {/volumeMounts: [{name: apiservice-cert, mountPath: *certs}]}}]
  pod-sets-what-olm-overwrites:
    outcome: ok
    releases:
      - deployment: {/spec/revisionHistoryLimit: -1}
        container: {/env: [{name: OPERATOR_CONDITION_NAME, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  webhook-names-both-account-fields:
    outcome: ok
    releases: [{csv: *hook, pod: {/serviceAccount: other}}]
  webhook-has-the-port-zero:
    outcome: ok
    releases: [{csv: {/spec/webhookdefinitions/-: {<<: *definition, containerPort: 0}}}]
  webhooks-name-one-target-as-zero-and-by-default:
    outcome: install-fails
    rule: webhook-service-invalid
    releases:
      - csv:
          /spec/webhookdefinitions:
            - {<<: *definition, targetPort: 0}
            - {<<: *definition, targetPort: 443, generateName: again.kettle.example.com}
  api-service-takes-the-version-of-a-dropped-crd:
    outcome: upgrade-fails
    rule: upgrade-claim-still-held
    releases:
      - {}
      - files: {manifests/kettle.example.com_kettles.yaml: null}
        csv:
          /metadata/annotations/alm-examples: "[]"
          /spec/customresourcedefinitions: {}
          /spec/apiservicedefinitions/owned/-: {name: kettles, group: kettle.example.com, version: v1, kind: Kettle, deploymentName: kettle}
  api-service-takes-a-version-of-kubernetes:
    outcome: install-fails
    rule: api-service-invalid
    releases: [{csv: {/spec/apiservicedefinitions/owned/-: {name: jobs, group: batch, version: v1, kind: Job, deploymentName: kettle}}}]
  own-crd-is-required-under-another-plural:
    outcome: install-fails
    rule: required-crd-not-served
    releases: [{csv: {/spec/customresourcedefinitions/required/-: {name: pots.kettle.example.com, version: v1, kind: Kettle}}}]
  own-crd-is-a-native-api-at-an-unserved-version:
    outcome: install-fails
    rule: required-crd-not-served
    releases: [{crd: {/spec/versions/-: *old}, csv: {/spec/nativeAPIs/-: {group: kettle.example.com, version: v0, kind: Kettle}}}]
  own-crd-is-a-dependency-at-an-unserved-version:
    outcome: ok
    releases:
      - crd: {/spec/versions/-: *old}
        files: {metadata/dependencies.yaml: {dependencies: [{type: olm.gvk, value: {group: kettle.example.com, version: v0, kind: Kettle}}]}}
  cluster-role-has-the-name-of-a-user-role:
    outcome: ok
    releases: [{files: {manifests/r.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: kettles.kettle.example.com-v1-view}, rules: *reads}}}]
