input-unparsable:
  - fires: a tab indents
    at: "in.yaml:265"
    add: "kind: ConfigMap\nmetadata:\n\tname: a\n"
  - passes: a tab inside a value is text
    add: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: \"c\td\"}}"
    expect: {/files/ConfigMap.a/data/b: "c\td"}
input-not-an-object:
  - fires: has no `kind`
    at: in.yaml#
    add: [{apiVersion: v1, metadata: {name: a}}]
  - fires: render it first
    at: in.yaml#Kustomization/kind
    add: [{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}]
  - passes: the items of a typed list take its type
    add: [{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}]}]
    expect: {/files/ConfigMap.a/apiVersion: v1}
input-preamble-skipped:
  - fires: skipped
    at: "in.yaml:263"
    add: "Pulled: example.com/charts/kettle:1.0.0\nDigest: sha256:0a\n"
  - passes: a comment is no preamble
    add: "# Pulled: example.com/charts/kettle:1.0.0\n"
input-separator-missing:
  - fires: without `---`
    at: "in.yaml:266"
    add: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nkind: Secret\n"
  - passes: a nested `kind` is only a repeated key
    add: &repeated "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {kind: one, kind: two}\n"
    expect: {/files/ConfigMap.a/data: {kind: two}}
input-key-misread:
  - fires: the later one wins
    at: "in.yaml:266"
    add: *repeated
  - fires: "`on` is read as `true`"
    at: "in.yaml:263"
    add: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {on: x}}"
  - passes: a quoted key stays as it is
    add: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {'on': x}}"
    expect: {/files/ConfigMap.a/data: {"on": x}}
input-value-not-string:
  - fires: the label `release`
    at: in.yaml#Service/metadata/labels/release
    edit: {Service: {/metadata/labels/release: 1.10}}
  - fires: the value of `DEBUG`
    at: in.yaml#Deployment/spec/template/spec/containers/0/env/0/value
    edit: {Deployment: {/spec/template/spec/containers/0/env: [{name: DEBUG, value: true}]}}
  - passes: quoted, it keeps its last zero
    edit: {Service: {/metadata/labels/release: "1.10"}}
    expect: {/files/Service.kettle/metadata/labels/release: "1.10"}
input-object-conflict:
  - fires: defined twice
    at: in.yaml#ServiceAccount/metadata/name
    add: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle, namespace: kettle-system, labels: {a: b}}}]
  - fires: two CSVs
    at: in.yaml#ClusterServiceVersion/metadata/name
    add:
      - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: one}}
      - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: two}}
  - passes: identical copies merge
    add: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: kettle, namespace: kettle-system}}]
    expect: {/fates/ServiceAccount.kettle: inlined}
input-no-deployment:
  - fires: no Deployment
    at: in.yaml
    config: {exclude: [{target: {kind: Deployment}, reason: none wanted}]}
  - passes: there is one
config-patch-failed:
  - fires: matches no object
    at: "pkg/olmkit.yaml:6"
    config: {patches: [{target: {kind: Deployment, name: kett}, patch: {spec: {replicas: 2}}}]}
  - fires: does not apply to Deployment `kettle`
    at: "pkg/olmkit.yaml:3"
    config: {patches: [{target: {kind: Deployment}, patch: [{op: remove, path: /spec/replicas}]}]}
  - passes: patches apply in order, as lists, maps or text
    config:
      patches:
        - patch: "kind: Deployment\nmetadata: {name: kettle}\nspec: {replicas: 2}"
        - target: {group: apps, name: "ket.*"}
          patch: [{op: replace, path: /spec/replicas, value: 3}]
    expect: {/install/deployments/0/spec/replicas: 3}
config-entry-unused:
  - fires: "`exclude` matches nothing"
    at: "pkg/olmkit.yaml:2"
    config: {exclude: [{target: {kind: DaemonSet}, reason: gone}]}
  - fires: there is no Deployment `toaster`
    at: "pkg/olmkit.yaml:2"
    config: {csv: {mainDeployment: toaster}}
  - passes: it matches
    config: {exclude: [{target: {kind: Service}, reason: not needed}]}
config-image-unmatched:
  - fires: no container, variable or image is called `managr`
    at: "pkg/olmkit.yaml:3"
    config: {images: {set: {managr: "example.com/new:1"}}}
  - passes: the repository as the manifests write it
    config: {images: {set: {example.com/kettle/operator: "example.com/new:{{ version }}"}}}
    expect: {/container/image: "example.com/new:1.0.0", /csv/metadata/annotations/containerImage: "example.com/new:1.0.0"}
config-variable-unexpanded:
  - fires: "`{{ tier }}` stays"
    at: "pkg/olmkit.yaml:3"
    config: {csv: {annotations: {support: "{{ tier }}"}}}
  - passes: a variable that is defined
    config: {variables: {tier: "gold {{ major }}"}, csv: {annotations: {support: "{{ tier }}"}}}
    expect: {/csv/metadata/annotations/support: gold 1}
source-stands-in:
  - fires: only a copy of what was piped
    at: "pkg/olmkit.yaml:5"
    config: {source: {paths: [../in.yaml], piped: true}}
  - passes: a version whose own file is there
    config: {source: {paths: [../in.yaml], initial: 0.1.0}}
