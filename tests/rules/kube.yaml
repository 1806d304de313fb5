object-unparsable:
  - fires: "`data.port` must be a string, but is a number"
    at: manifests/a.yaml#/data/port
    fix: safe
    files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {port: 80}}}
  - {fires: must be base64, at: manifests/a.yaml#/data/key, files: {manifests/a.yaml: {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: "plain!"}}}}
  - {passes: it is quoted, files: &settings {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a.b}, data: {port: "80"}}}}
csv-unparsable:
  - {fires: "env[0].value` must be a string", at: container/env/0/value, fix: safe, container: {/env: [{name: A, value: 4}]}}
  - {fires: "must be a quantity such as", at: container/resources/requests/memory, container: {/resources/requests/memory: 64MB}}
  - {fires: "`rules[0].verbs` must be a list", at: csv/spec/install/spec/permissions/0/rules/0/verbs, csv: {/spec/install/spec/permissions/0/rules/0/verbs: get}}
  - {passes: a quantity may be a number, container: {/resources/requests/cpu: 0.5}}
object-unknown-field:
  - {fires: "did you mean `imagePullPolicy`?", at: container/imagePulPolicy, fix: safe, container: {/imagePulPolicy: Always}}
  - {fires: is spelt `imagePullPolicy`, at: container/ImagePullPolicy, fix: safe, container: {/ImagePullPolicy: Always}}
  - {fires: "did you mean `maximum`?", at: schema/properties/litres/maximun, fix: safe, schema: {/properties/litres/maximun: 3}}
  - {fires: "did you mean `resourceNames`?", at: csv/spec/install/spec/permissions/0/rules/0/resourceName, fix: safe, csv: {/spec/install/spec/permissions/0/rules/0/resourceName: [a]}}
  - {passes: an extension for another tool, schema: {/properties/litres/x-descriptors: [a]}}
object-name-missing:
  - {fires: a ConfigMap has no, at: manifests/a.yaml#/metadata, severity: warning, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}}}
  - {fires: a ConfigMap has no, at: manifests/a.yaml#/metadata, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {}}}}
  - {passes: it has a name, files: *settings}
object-name-invalid:
  - {fires: starting with a letter, at: manifests/a.yaml#/metadata/name, files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a.b}, spec: {clusterIP: None}}}}
  - {fires: "`name` is `Kettle`", at: deployment/name, deployment: {/name: Kettle}}
  - {passes: a ConfigMap's name may have a dot, files: *settings}
object-metadata-invalid:
  - {fires: is to be created, at: manifests/a.yaml#/metadata/resourceVersion, files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, resourceVersion: "7"}}}}
  - fires: has the key `a b`
    at: "manifests/a.yaml#/metadata/labels/a b"
    files: {manifests/a.yaml: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a, labels: {a b: c}}}}
  - passes: an annotation's key may have capitals in its prefix
    files: {manifests/a.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {Example.com/a: b}}}}
object-invalid:
  - fires: not allowed beside `minAvailable`
    at: manifests/a.yaml#/spec/maxUnavailable
    files: {manifests/a.yaml: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1, maxUnavailable: 1}}}
  - fires: needs the keys `tls.crt` and `tls.key`
    at: manifests/a.yaml#/type
    files: {manifests/a.yaml: {apiVersion: v1, kind: Secret, metadata: {name: a}, type: kubernetes.io/tls}}
  - passes: a percentage
    files: {manifests/a.yaml: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {maxUnavailable: 25%}}}
deployment-invalid:
  - {fires: does not match the labels, at: deployment/spec/selector, deployment: {/spec/selector/matchLabels/app: pot}}
  - {fires: "`labels.version` is `1+a`", at: deployment/label/version, deployment: {/label/version: 1+a}}
  - {fires: "at most its limit, `0.03Gi`", at: container/resources/requests/memory, container: {/resources/limits/memory: 0.03Gi}}
  - {fires: at most 15 lower-case, at: container/ports/0/name, container: {/ports: [{name: sixteen-letters-x, containerPort: 80}]}}
  - {fires: "repeats `manager`", at: container/name, pod: {/initContainers: [{name: manager, image: example.com/a:1}]}}
  - {fires: one of the pod's volumes, at: container/volumeMounts/0/name, container: &mount {/volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]}}
  - passes: OLM replaces this mount with its own
    container: *mount
    csv: {/spec/webhookdefinitions: [{deploymentName: kettle}]}
  - {passes: the same amount in other units, container: {/resources/limits: {cpu: 0.005, memory: 32768Ki}}}
  - {passes: OLM ignores the case of a key, container: {/image: ~remove, /Image: example.com/a:1}}
deployment-repeated-key:
  - {fires: repeats `A`, at: container/env/1/name, container: {/env: [{name: A}, {name: A}]}}
  - {passes: the protocols differ, container: {/ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}}
rbac-role-invalid:
  - {fires: not allowed in a Role, at: csv/spec/install/spec/permissions/0/rules/1/nonResourceURLs, csv: {/spec/install/spec/permissions/0/rules/-: &urls {nonResourceURLs: [/metrics], verbs: [get]}}}
  - {fires: "`rules[0].verbs` is required", at: csv/spec/install/spec/clusterPermissions/0/rules/0/verbs, csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs: []}}
  - {passes: a ClusterRole may grant URLs, csv: {/spec/install/spec/clusterPermissions/0/rules/-: *urls}}
rbac-binding-invalid:
  - fires: OLM does not fill it in
    at: manifests/a.yaml#/subjects/0
    files:
      manifests/a.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: a}
        roleRef: &view {kind: ClusterRole, name: view}
        subjects: &own [{kind: ServiceAccount, name: kettle}]
  - passes: a RoleBinding's subject needs no namespace
    files:
      manifests/a.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: *view, subjects: *own}
service-invalid:
  - fires: required when there are several ports
    at: manifests/a.yaml#/spec/ports/0
    files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}, {port: 81}]}}}
  - passes: one port needs no name
    files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}}
service-address-pinned:
  - fires: outside 30000 to 32767
    at: manifests/a.yaml#/spec/ports/0/nodePort
    files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}}}
  - passes: headless is no address
    files: {manifests/a.yaml: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {clusterIP: None}}}
deployment-pod-obstacle:
  - {fires: "`runAsNonRoot` is true", at: container/securityContext/runAsUser, pod: &non-root {/securityContext/runAsNonRoot: true}, container: {/securityContext/runAsUser: 0}}
  - {fires: one of the container's ports, at: container/readinessProbe/httpGet/port, container: {/readinessProbe/httpGet/port: health}}
  - {fires: "may not be `Never`", at: pod/preemptionPolicy, pod: {/preemptionPolicy: Never}}
  - {fires: no pod is made, at: deployment/spec/paused, csv: {/spec/install/spec/deployments/0/spec/paused: true}}
  - {passes: the class sets the policy, pod: {/preemptionPolicy: Never, /priorityClassName: patient}}
  - {passes: the kubelet ignores this probe, container: {/livenessProbe/httpGet/port: health}}
  - {passes: the container outranks the pod, pod: *non-root, container: {/securityContext: {runAsUser: 0, runAsNonRoot: false}}}
