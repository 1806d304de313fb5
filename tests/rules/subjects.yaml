rbac-subject-namespace:
  - fires: "`kettle` in the namespace `kitchen`, but the install namespace is `operators`"
    at: manifests/binding.yaml#/subjects/0/namespace
    args: [--namespace, operators]
    files: &pinned
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: kettle-admin}
        roleRef: &admin {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
        subjects: [{kind: ServiceAccount, name: kettle, namespace: kitchen}]
  - fires: the install namespace is `pantry`
    at: manifests/binding.yaml#/subjects/0/namespace
    csv: {/metadata/annotations/operatorframework.io~1suggested-namespace: pantry}
    files: *pinned
  - fires: the install namespace is `pantry`
    at: manifests/binding.yaml#/subjects/0/namespace
    package: {olmkit.yaml: {namespace: pantry}}
    files: *pinned
  - fires: OperatorHub.io installs it in `operators`
    at: manifests/binding.yaml#/subjects/0/namespace
    args: [--namespace, kitchen, --suite, operatorhub]
    files: *pinned
  - passes: the flag outranks the suggestion
    args: [--namespace, kitchen]
    csv: {/metadata/annotations/operatorframework.io~1suggested-namespace: pantry}
    files: *pinned
  - passes: no install namespace is known
    files: *pinned
  - passes: the account is not the bundle's own
    args: [--namespace, operators]
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: scraper}
        roleRef: *admin
        subjects: [{kind: ServiceAccount, name: prometheus, namespace: monitoring}]
rbac-subject-pinned:
  - fires: works only when installed there
    at: manifests/binding.yaml#/subjects/0/namespace
    files: *pinned
  - passes: a RoleBinding's subject without a namespace follows the install
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: kettle-admin}
        roleRef: *admin
        subjects: [{kind: ServiceAccount, name: kettle}]
config-allow-unused:
  - fires: "`rbac-subject-pinned` matches no finding"
    at: olmkit.yaml#/allow/0
    package: &allowed {olmkit.yaml: {allow: [{rule: rbac-subject-pinned, version: 1.0.0, reason: always in the kitchen}]}}
  - passes: the entry matches
    package: *allowed
    files: *pinned
config-unusable:
  - fires: unknown key `pakage`
    at: other/olmkit.yaml#/pakage
    args: [other]
    package: {../other/olmkit.yaml: {pakage: other}, ../other/1.0.0/metadata/annotations.yaml: ""}
  - passes: the other package is broken, and its configuration is not
    args: [other]
    package: {../other/olmkit.yaml: {package: other}, ../other/1.0.0/metadata/annotations.yaml: ""}
