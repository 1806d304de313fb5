package: teapot
namespace: teapot-system
source:
  paths: ["upstream/{{ version }}.yaml"]
channels: [stable, fast]
openshiftVersions: v4.16-v4.19
labels: {app.kubernetes.io/part-of: kitchen}
csv:
  displayName: Teapot
  description: |
    Brews tea.

    - It is an example: it has no image.
  keywords: [tea, "yes", "1.10"]
  provider: {name: Teapot project}
  maintainers: [{name: Teapot project, email: teapot@example.com}]
  minKubeVersion: 1.29.0
  annotations: {capabilities: Basic Install, categories: Developer Tools, notes: "https://example.com/{{ version }}"}
images:
  pin: true
  related: [{name: strainer, image: "example.com/strainer:{{ major }}.{{ minor }}"}]
dependencies:
  - {type: olm.package, value: {packageName: kettle, version: ">=0.1.0"}}
annotations: {example.com/team: kitchen}
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: teapot-extra, namespace: teapot-system}, data: {on: "off"}}
patches:
  - target: {kind: Deployment}
    patch: {spec: {replicas: 2}}
exclude:
  - {target: {kind: ResourceQuota}, reason: set by the cluster's owner}
targets:
  openshift:
    namespace: openshift-teapot
    channels: [candidate]
    labels: {example.com/flavour: openshift}
    patches:
      - target: {kind: Deployment}
        patch: [{op: remove, path: /spec/template/spec/securityContext/runAsUser}]
allow:
  - {rule: reference-dependency, reason: kettle is in the same catalog}
