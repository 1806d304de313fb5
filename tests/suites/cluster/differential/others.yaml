apiVersion: v1
kind: ConfigMap
metadata: {name: bakery.settings}
immutable: true
data: {settings.yaml: "level: 2", MODE: fast}
binaryData: {logo.png: iVBORw==}
---
apiVersion: v1
kind: Secret
metadata: {name: bakery-tls}
type: kubernetes.io/tls
data: {tls.crt: Y2VydA==}
stringData: {tls.key: key}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: baker}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: bakery}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: bakery}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: agent}
spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: Exists}]}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: bakery}
value: 1000
preemptionPolicy: Never
description: Ahead of batch jobs.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: bakery}
spec:
  podSelector: {matchLabels: {app: bakery}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {team: monitoring}}, podSelector: {}}]
      ports: [{port: metrics, protocol: TCP}]
  egress:
    - to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      ports: [{port: 6000, endPort: 7000}]
