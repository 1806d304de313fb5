apiVersion: v1
kind: Namespace
metadata: {name: teapot-system, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: teapot, namespace: teapot-system}
spec: {hard: {pods: "10"}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: teapots.teapot.example.com}
spec:
  group: teapot.example.com
  names: {kind: Teapot, plural: teapots}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: One pot of tea.
          properties:
            spec:
              type: object
              properties:
                cups: {type: integer, description: "How many cups to brew."}
---
apiVersion: teapot.example.com/v1
kind: Teapot
metadata: {name: breakfast}
spec: {cups: 4}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: teapot, namespace: teapot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: teapot}
rules: [{apiGroups: [teapot.example.com], resources: [teapots], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: teapot}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teapot}
subjects: [{kind: ServiceAccount, name: teapot, namespace: teapot-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: teapot-leader, namespace: teapot-system}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: teapot-leader, namespace: teapot-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: teapot-leader}
subjects: [{kind: ServiceAccount, name: teapot, namespace: teapot-system}]
---
apiVersion: v1
kind: Service
metadata: {name: teapot-webhook, namespace: teapot-system}
spec: {selector: {app: teapot}, ports: [{port: 443, targetPort: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: teapot}
webhooks:
  - name: check.teapot.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: teapot-webhook, namespace: teapot-system, path: /check}}
    rules: [{apiGroups: [teapot.example.com], apiVersions: [v1], operations: [CREATE], resources: [teapots]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: teapot, namespace: teapot-system}
spec:
  selector: {matchLabels: {app: teapot}}
  template:
    metadata: {labels: {app: teapot}}
    spec:
      serviceAccountName: teapot
      securityContext: {runAsNonRoot: true, runAsUser: 1000}
      containers:
        - name: manager
          image: example.com/teapot:1.0.0
          args: [--events=http://events.teapot-system.svc]
          env: [{name: WATCH_NAMESPACE, value: ""}]
          ports: [{containerPort: 9443}]
          volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]
      volumes: [{name: cert, secret: {secretName: teapot-cert}}]
