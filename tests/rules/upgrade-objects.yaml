upgrade-deployment-selector-changed:
  - fires: Deployment `kettle` changes the immutable `spec.selector`
    at: deployment/spec/selector
    before: [{}]
    deployment: &tier {/spec/selector/matchLabels/tier: hot, /spec/template/metadata/labels/tier: hot}
  - fires: compared with 1.0.0
    at: deployment/spec/selector
    before: [{}, &renamed {deployment: {/name: urn}}]
    csv: {/metadata/annotations/olm.skipRange: "<1.2.0"}
    deployment: *tier
  - passes: the first Deployment is gone before its name comes back
    before: [{}, *renamed]
    deployment: *tier
  - passes: an empty list is the same as none
    before: [{}]
    deployment: {/spec/selector/matchExpressions: []}
upgrade-deployment-renamed:
  - fires: "`kettle` takes the place of `urn`"
    at: deployment/name
    before: [*renamed]
  - passes: the name stays
    before: [{}]
    deployment: *tier
upgrade-service-immutable:
  - fires: "`spec.clusterIP` from unset to `None`"
    at: manifests/s.yaml#/spec/clusterIP
    before: [{files: &plain {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: &name {name: tea}, spec: {ports: &ports [{port: 80}]}}}}]
    files: &headless {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *name, spec: {clusterIP: None, ports: *ports}}}
  - fires: stays headless
    at: manifests/s.yaml#/spec
    severity: warning
    before: [{files: *headless}]
    files: *plain
  - fires: from `None` to unset
    at: manifests/s.yaml#/spec
    before: [{files: *headless}]
    files: &balanced {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *name, spec: {type: LoadBalancer, ports: *ports}}}
  - fires: spec.loadBalancerClass
    at: manifests/s.yaml#/spec/loadBalancerClass
    before: [{files: *balanced}]
    files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: *name, spec: {type: LoadBalancer, loadBalancerClass: example.com/a, ports: *ports}}}
  - passes: the type may change
    before: [{files: *plain}]
    files: *balanced
  - passes: the Service went with the release that dropped it
    before: [{files: *plain}, {}]
    files: *headless
upgrade-role-ref-changed:
  - fires: RoleBinding `tea` changes the immutable `roleRef`
    at: manifests/b.yaml#/roleRef
    before:
      - files: &view
          manifests/b.yaml: {apiVersion: &rbac rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: *name, roleRef: {kind: ClusterRole, name: view}}
    files: &edit {manifests/b.yaml: {apiVersion: *rbac, kind: RoleBinding, metadata: *name, roleRef: {kind: ClusterRole, name: edit}}}
  - fires: compared with 1.0.0
    at: manifests/b.yaml#/roleRef
    before: [{files: *view}, {}]
    files: *edit
  - passes: the server fills in the group
    before: [{files: *view}]
    files:
      manifests/b.yaml: {apiVersion: *rbac, kind: RoleBinding, metadata: *name, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
upgrade-priority-class-immutable:
  - fires: "`value` from `1` to `2`"
    at: manifests/p.yaml#/value
    before: &low [{files: {manifests/p.yaml: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *name, value: 1}}}]
    files: {manifests/p.yaml: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *name, value: 2}}
  - passes: it spells out the default policy
    before: *low
    files: {manifests/p.yaml: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *name, value: 1, preemptionPolicy: PreemptLowerPriority}}
upgrade-secret-type-changed:
  - fires: to `example.com/tea`
    at: manifests/s.yaml#/type
    before: &secret [{files: {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: *name, immutable: true, stringData: {a: b}}}}]
    files: {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: *name, type: example.com/tea}}
  - passes: it spells out the default type
    before: *secret
    files: &encoded {manifests/s.yaml: {apiVersion: v1, kind: Secret, metadata: *name, type: Opaque, immutable: true, data: {a: Yg==}}}
upgrade-immutable-data-changed:
  - fires: is immutable and changes `data`
    at: manifests/c.yaml#/data
    before: [{files: &frozen {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *name, immutable: true, data: {a: b}}}}]
    files: &frozen-anew {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *name, immutable: true, data: {a: c}}}
  - fires: changes `immutable`
    at: manifests/c.yaml#
    before: [{files: *frozen}]
    files: &thawed {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *name, data: {a: b}}}
  - passes: it changes as it becomes immutable
    before: [{files: *thawed}]
    files: *frozen-anew
  - passes: the same bytes are written another way
    before: *secret
    files: *encoded
upgrade-config-overwritten:
  - fires: ConfigMap `tea` is shipped empty again
    at: manifests/c.yaml#/metadata/name
    before: [{files: &empty {manifests/c.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *name}}}]
    files: *empty
  - passes: it has its content
    before: [{files: *thawed}]
    files: *thawed
upgrade-object-removed:
  - fires: no longer ships RoleBinding `tea`
    at: csv/metadata/name
    before: [{files: *view}]
  - passes: only its file has another name
    before: [{files: *empty}]
    files: {manifests/d.yaml: {apiVersion: v1, kind: ConfigMap, metadata: *name}}
upgrade-install-mode-dropped:
  - fires: "`OwnNamespace`, which 1.0.0 supports"
    at: csv/spec/installModes/0/supported
    before: [{csv: &own {/spec/installModes/0/supported: true}}]
  - passes: a mode may be added
    before: [{}]
    csv: *own
upgrade-dependency-added:
  - fires: the package `water`
    at: metadata/dependencies.yaml#/dependencies/0
    before: [{}]
    files: &water {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: water, version: ">=1.0.0"}}]}}
  - fires: "`tap.example.com/v1` Tap"
    at: csv/spec/customresourcedefinitions/required/0
    severity: error
    args: [--suite, olm-v1]
    before: [{}]
    csv: {/spec/customresourcedefinitions/required: [{name: taps.tap.example.com, version: v1, kind: Tap}]}
  - passes: the same dependency is written as a property
    before: [{files: *water}]
    files: {metadata/properties.yaml: {properties: [{type: olm.package.required, value: {packageName: water, versionRange: ">=1.0.0"}}]}}
upgrade-v1-unsupported:
  - fires: begins to own an APIService
    at: csv/spec/apiservicedefinitions/owned
    before: [{}]
    csv: &service {/spec/apiservicedefinitions/owned: [{name: steams, group: steam.example.com, version: v1, kind: Steam}]}
  - passes: OLM v1 never installed the predecessor
    before: [{csv: *service}]
    csv: *service
upgrade-min-kube-version-raised:
  - fires: from 1.27.0 to 1.30.0
    at: csv/spec/minKubeVersion
    before: [{}]
    csv: {/spec/minKubeVersion: 1.30.0}
  - passes: OLM reads both as one version
    before: [{csv: {/spec/minKubeVersion: v1.27.0-0}}]
upgrade-max-openshift-version:
  - fires: at OpenShift 4.16
    at: csv/metadata/annotations/olm.properties
    before: [{}]
    csv: &limit {/metadata/annotations/olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": "4.16"}]'}
  - passes: the limit rises
    before: [{csv: *limit}]
    files: {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: "4.18"}]}}
upgrade-permissions-widened:
  - fires: through 1 rule
    at: csv/spec/install/spec/clusterPermissions/0/rules/0
    before: [{}]
    csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs/-: delete}
  - passes: a wildcard had it already
    before: [{csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs: ["*"]}}]
upgrade-csv-name-reused:
  - fires: is already that of 1.0.0
    at: csv/metadata/name
    before: [{}]
    csv: {/metadata/name: kettle.v1.0.0, /spec/replaces: ~remove}
  - passes: each release has its own
    before: [{}]
upgrade-package-renamed:
  - fires: "`kettle` becomes `urn`"
    at: annotations/operators.operatorframework.io.bundle.package.v1
    before: [{}]
    annotations: {/operators.operatorframework.io.bundle.package.v1: urn}
  - passes: only the CSV's name has another prefix
    before: [{}]
    csv: {/metadata/name: urn.v1.1.0}
