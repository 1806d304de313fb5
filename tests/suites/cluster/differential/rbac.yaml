apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "bakery:leader", labels: {app: bakery}}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [lock], verbs: [get, update]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: bakery-metrics, annotations: {example.com/purpose: scraping}}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
  - {apiGroups: [bakery.example.com], resources: [ovens, ovens/status], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: bakery-all, finalizers: [example.com/keep]}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {example.com/aggregate: "true"}
    - matchExpressions: [{key: app, operator: NotIn, values: [other]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: bakery-leader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "bakery:leader"}
subjects:
  - {kind: ServiceAccount, name: bakery}
  - {kind: User, apiGroup: rbac.authorization.k8s.io, name: baker@example.com}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bakery-metrics
  ownerReferences: [{apiVersion: v1, kind: Namespace, name: bakery, uid: "1234", controller: true}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bakery-metrics}
subjects:
  - {kind: ServiceAccount, name: prometheus, namespace: monitoring}
  - {kind: Group, name: "system:authenticated"}
