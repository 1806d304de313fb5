generate-namespace-rewritten:
  - fires: "`--advertise`, `--lock-namespace` and `PEER` now use the pod's own"
    at: in.yaml#Deployment/spec/template/spec/containers
    edit:
      Deployment:
        /spec/template/spec/containers/0/args: [--advertise=kettle.kettle-system.svc.cluster.local., --lock-namespace, kettle-system]
        /spec/template/spec/containers/0/env:
          - {name: PEER, value: "kettle.kettle-system:80"}
          - &here {name: HERE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    expect:
      /container/args: [--advertise=kettle.$(HERE).svc.cluster.local., --lock-namespace, $(HERE)]
      /container/env: [*here, {name: PEER, value: "kettle.$(HERE):80"}]
  - fires: OLM's target namespaces
    at: in.yaml#Deployment/spec/template/spec/containers
    edit: &watching {Deployment: {/spec/template/spec/containers/0/args: [], /spec/template/spec/containers/0/env: [{name: WATCH_NAMESPACE, value: ""}]}}
    expect: {/container/env/0/valueFrom/fieldRef/fieldPath: "metadata.annotations['olm.targetNamespaces']"}
  - passes: another namespace that starts the same
    edit: {Deployment: {/spec/template/spec/containers/0/args: &longer [--peer=kettle.kettle-system-2.svc]}}
    expect: {/container/args: *longer, /container/env: null}
generate-namespace-fixed:
  - fires: "`--product` may name"
    at: in.yaml#Deployment/spec/template/spec/containers
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--product=kettle-system]}}
  - fires: "`data.config` of ConfigMap `settings`"
    at: in.yaml#ConfigMap/data/config
    add: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {config: "size: 1\nnamespace: kettle-system"}}]
  - fires: "the label `example.com/controller-namespace`"
    at: in.yaml#Deployment/metadata/labels/example.com~1controller-namespace
    severity: error
    config: &strict {strict: true}
    edit: {Deployment: {/metadata/labels: {example.com/controller-namespace: kettle-system}}}
  - passes: a label that only describes the Deployment
    config: *strict
    edit: {Deployment: {/metadata/labels: {app.kubernetes.io/namespace: kettle-system}}}
  - passes: names and labels are left alone
    add: [{apiVersion: v1, kind: ConfigMap, metadata: {name: for-kettle-system, labels: {namespace: kettle-system}}}]
generate-pod-security:
  - fires: enforce=privileged
    at: in.yaml#Namespace/metadata/labels
    edit: {Namespace: {/metadata/labels/pod-security.kubernetes.io~1enforce: privileged}}
  - passes: other labels
    edit: {Namespace: {/metadata/labels/team: tea}}
generate-install-modes-unread:
  - fires: supports SingleNamespace
    at: "pkg/olmkit.yaml:1"
    config: &single {installModes: [SingleNamespace, AllNamespaces]}
  - passes: a container reads them
    config: *single
    edit: *watching
generate-label-selected:
  - fires: "`app` cannot be replaced on Deployment `kettle`"
    at: in.yaml#Deployment/spec/selector
    fix: unsafe
    config: {labels: {app: toaster}, overrideLabels: [app]}
  - fires: "`app.kubernetes.io/part-of` is not added"
    at: in.yaml#Service/spec/selector
    severity: note
    add: [{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {ports: [{port: 1}], selector: {app.kubernetes.io/part-of: kettle}}}]
    expect: {/install/deployments/0/spec/template/metadata/labels/app.kubernetes.io~1part-of: null}
  - passes: labels go everywhere but into selectors, and upstream's values stay unless overridden
    edit: {Service: {/metadata/labels: {team: coffee, tier: back, app.kubernetes.io/instance: first}}}
    config: {labels: {team: tea, tier: front}, overrideLabels: [tier]}
    expect:
      /install/deployments/0/label: &all
        {team: tea, tier: front, app.kubernetes.io/instance: first, app.kubernetes.io/part-of: kettle, app.kubernetes.io/version: 1.0.0}
      /csv/metadata/labels: *all
      /install/deployments/0/spec/template/metadata/labels/team: tea
      /install/deployments/0/spec/selector: {matchLabels: {app: kettle}}
      /files/Service.kettle/spec/selector: {app: kettle}
      /files/Service.kettle/metadata/labels/team: coffee
      /files/Service.kettle/metadata/labels/tier: front
generate-fixed-ids:
  - fires: "`fsGroup` of `kettle`"
    at: in.yaml#Deployment/spec/template/spec/securityContext/fsGroup
    edit: {Deployment: {/spec/template/spec/securityContext: {fsGroup: 1337}}}
  - passes: no ID is fixed
    edit: {Deployment: {/spec/template/spec/securityContext: {runAsNonRoot: true}}}
generate-example-unserved:
  - fires: at `v1alpha1`
    at: in.yaml#Kettle/apiVersion
    fix: unsafe
    add: [{apiVersion: kettle.example.com/v1alpha1, kind: Kettle, metadata: {name: old}}]
  - passes: a base CSV gives metadata, examples and hand-written entries, which carry over to a new version
    add:
      - apiVersion: operators.coreos.com/v1alpha1
        kind: ClusterServiceVersion
        metadata:
          name: kettle.v0.0.0
          namespace: placeholder
          annotations: {alm-examples: '[{"apiVersion": "kettle.example.com/v1", "kind": "Kettle", "metadata": {"name": "a"}, "spec": {"litres": 1}}]'}
        spec:
          version: 0.0.0
          displayName: From the base
          maturity: alpha
          icon: [{base64data: "", mediatype: ""}]
          installModes: [{type: OwnNamespace, supported: true}]
          customresourcedefinitions:
            owned: [{name: kettles.kettle.example.com, version: v1alpha1, kind: Kettle, specDescriptors: &written [{path: litres, displayName: Water}]}]
    config: {csv: {maturity: stable}}
    expect:
      /csv/metadata/name: kettle.v1.0.0
      /csv/spec/displayName: From the base
      /csv/spec/maturity: stable
      /csv/spec/icon: null
      /csv/spec/installModes/0/supported: true
      /csv/spec/customresourcedefinitions/owned/0/specDescriptors: *written
      /csv/spec/customresourcedefinitions/owned/0/statusDescriptors/0/path: phase
      /examples/0/metadata/name: a
generate-example-not-created:
  - passes: samples beside a base CSV, with one name at two versions, which lend no label
    edit: {CustomResourceDefinition: {/spec/versions/0/served: true}}
    add:
      - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: base}}
      - {apiVersion: kettle.example.com/v1, kind: Kettle, metadata: {name: a, labels: {app.kubernetes.io/instance: a}}, spec: {litres: 1}}
      - {apiVersion: kettle.example.com/v1alpha1, kind: Kettle, metadata: {name: a}, spec: {litres: 1}}
    expect: {/examples/1/metadata/name: a, /csv/metadata/labels/app.kubernetes.io~1instance: kettle}
  - fires: Kettle `tea` becomes an example
    at: in.yaml#Kettle/metadata/name
    add: &tea [{apiVersion: kettle.example.com/v1, kind: Kettle, metadata: {name: tea, namespace: kitchen}, spec: {litres: 1}}]
    expect: {/examples/0/metadata: {name: tea, namespace: kitchen}, /files/Kettle.tea: null}
  - fires: Kettle `tea` becomes an example
    at: in.yaml#Kettle/metadata/name
    add: *tea
    edit: {CustomResourceDefinition: {/spec/scope: Cluster}}
    expect: {/examples/0/metadata: {name: tea}}
  - fires: "`--config-name` of Deployment `kettle` names it"
    at: in.yaml#Kettle/metadata/name
    severity: error
    add: *tea
    config: *strict
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--config-name=tea]}}
    expect: {/config/accept/0/breaks: Deployment kettle has no configuration until someone creates Kettle tea}
  # The name alone is no sign.
  - fires: Kettle `tea` becomes an example
    at: in.yaml#Kettle/metadata/name
    add: *tea
    config: *strict
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--lease=tea]}}
  - passes: there is none
    expect: {/examples: []}
generate-image-hidden:
  - fires: lacks the image of `RELATED_IMAGE_FILTER`
    at: in.yaml#Deployment/spec/template/spec/containers/0/env/0/value
    fix: unsafe
    edit: &with-scheme {Deployment: {/spec/template/spec/containers/0/env: [{name: RELATED_IMAGE_FILTER, value: "oci://example.com/filter:1"}]}}
  - passes: a value with a scheme that is listed without it
    edit: *with-scheme
    config: {images: {related: [{name: wasm, image: "example.com/filter:1"}]}}
  - fires: example.com/spout:2 (`SPOUTS`)
    at: in.yaml#Deployment/spec/template/spec/containers/0/env/0/value
    edit: &images
      Deployment:
        /spec/template/spec/containers/0/env:
          - {name: SPOUTS, value: "2=example.com/spout:2\n"}
          - {name: RELATED_IMAGE_WATER_FILTER, value: "example.com/filter:1"}
          - {name: ADDRESS, value: "example.com:8080"}
  - passes: listed and found images merge
    edit: *images
    config: {images: {related: [{name: spout, image: "example.com/spout:2"}]}}
    expect:
      /csv/spec/relatedImages:
        - {name: water-filter, image: "example.com/filter:1"}
        - {name: manager, image: "example.com/kettle/operator:0.4.0"}
        - {name: spout, image: "example.com/spout:2"}
generate-repeat-removed:
  - fires: repeats `A` and `pull`
    at: in.yaml#Deployment/metadata/name
    edit:
      Deployment:
        /spec/template/spec/containers/0/args: []
        /spec/template/spec/containers/0/env: [{name: A, value: a}, {name: B, value: b}, {name: A, value: c}]
        /spec/template/spec/imagePullSecrets: [{name: pull}, {name: pull}]
    expect: {/pod/containers/0/env: [{name: B, value: b}, {name: A, value: c}], /pod/imagePullSecrets: [{name: pull}]}
  - passes: the second reads the first
    edit: {Deployment: {/spec/template/spec/containers/0/env: [{name: A, value: a}, {name: A, value: $(A)b}]}}
generate-image-floating:
  - fires: no fixed tag
    at: in.yaml#Deployment/spec/template/spec/containers/0/image
    edit: {Deployment: {/spec/template/spec/containers/0/image: "example.com:5000/kettle"}}
  - passes: it has a tag
