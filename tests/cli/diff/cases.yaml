# Each case edits the healthy bundle (see support::kettle) into `old` and `new`, and lists every change between the two
# as "CLASS POINTER | part of the message". `ignore` is the configuration's `diff.ignore`, and `ignored` the count.

# Lists and spellings
keyed lists in another order:
  old:
    container: {/env: [{name: A, value: a}, {name: B, value: b}], /ports: [{containerPort: 80}, {containerPort: 81}]}
    csv: {/spec/keywords: [tea, water]}
    annotations: {/operators.operatorframework.io.bundle.channels.v1: "stable,fast"}
  new:
    container: {/env: [{name: B, value: b}, {name: A, value: a}], /ports: [{containerPort: 81}, {containerPort: 80}]}
    csv: {/spec/keywords: [water, tea]}
    annotations: {/operators.operatorframework.io.bundle.channels.v1: "fast, stable"}
other spellings of one value:
  old:
    container: {/resources/requests: {cpu: 500m, memory: 1Gi}, /ports: [{containerPort: 80}]}
    csv: {/metadata/annotations/alm-examples: '[ {"b": 1, "a": 2} ]'}
  new:
    container: {/resources: {limits: {}, requests: {cpu: 0.5, memory: 1024Mi}}, /env: [], /ports: [{containerPort: 80, protocol: TCP}]}
    csv: {/metadata/annotations/alm-examples: '[{"a":2,"b":1}]', /metadata/creationTimestamp: null, /metadata/labels: {}}
an empty map that means something:
  old: {pod: {/volumes: [{name: tmp}]}}
  new: {pod: {/volumes: [{name: tmp, emptyDir: {}}]}}
  changes: [notable $pod/volumes/0/emptyDir]
an item is followed to its new place:
  old: {container: {/env: [{name: A, value: a}, {name: B, value: b}]}}
  new: {container: {/env: [{name: B, value: c}]}}
  changes: ["notable $container/env/0/value | `containers[manager].env[B].value` changes from `b` to `c`", notable $container/env/0 | loses]
a variable moves behind its use:
  old: {container: {/env: [{name: A, value: a}, {name: B, value: $(A)}]}}
  new: {container: {/env: [{name: B, value: $(A)}, {name: A, value: a}]}}
  changes: [notable $container/env | order]
arguments:
  old: {container: {/args: [--level=1, --watch]}}
  new: {container: {/args: [--new, --level=2, --watch]}}
  changes: [notable $container/args/0 | gains `--new`, notable $container/args/1 | from `--level=1` to `--level=2`]
arguments in another order:
  old: {container: {/args: [--from, a, --to, b]}}
  new: {container: {/args: [--from, b, --to, a]}}
  changes: [notable $container/args | order]
a field that nothing knows:
  new: {csv: {/spec/whistle: {pitch: 1}, /metadata/annotations/example.com~1a~0b: x}}
  changes: [notable /spec/whistle, notable /metadata/annotations/example.com~1a~0b]
descriptions:
  new:
    csv: {/spec/description: Other., /spec/links/0/url: "https://example.com", /spec/customresourcedefinitions/owned/0/description: x}
    schema: {/description: The wish.}
  changes:
    - cosmetic /spec/description
    - cosmetic /spec/links/0/url
    - cosmetic /spec/customresourcedefinitions/owned/0/description
    - cosmetic $schema/description
files that are no objects:
  new: {files: {manifests/notes.txt: "a: [", metadata/dependencies.yaml: {dependencies: [{type: olm.package}]}}}
  changes: ["notable  | manifests/notes.txt", notable /dependencies/0]
an extra object:
  new: {files: {extras.yaml: {apiVersion: v1, kind: Namespace, metadata: {name: pantry}}}}
  changes: ["notable  | not installed by OLM"]

# Breaking
selector:
  new: {deployment: {/spec/selector/matchLabels/tier: a}}
  changes: [breaking $deployment/spec/selector/matchLabels/tier]
immutable fields of a Service:
  old: {files: {manifests/s.yaml: {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}]}}}}
  new: {files: {manifests/t.yaml: {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None, ports: [{port: 81}]}}}}
  changes: [breaking /spec/clusterIP, notable /spec/ports/0, notable /spec/ports/0]
install modes:
  new: {csv: {/spec/installModes/3/supported: false, /spec/installModes/0/supported: true}}
  changes:
    - breaking /spec/installModes/3/supported
    - notable /spec/installModes/0/supported
    - notable /spec/install/spec/permissions/0/rules/0 | loses create on events, cluster-wide
    - notable /spec/install/spec/permissions/0 | loses get, list and watch on namespaces
a CRD is gone:
  new: {files: {manifests/kettle.example.com_kettles.yaml: null}, csv: {/spec/customresourcedefinitions: ~remove}}
  changes: ["breaking  | CRD `kettles.kettle.example.com` is removed", breaking /spec/customresourcedefinitions/owned/0]
versions:
  old: {crd: {/spec/versions/1: {name: v1beta1, served: true}, /spec/versions/2: {name: v1beta2, served: true}}}
  new: {crd: {/spec/versions/1: {name: v1beta2, served: false}, /spec/versions/2: {name: v2, served: true}}}
  changes: [breaking /spec/versions/1 | v1beta1, breaking /spec/versions/1/served, notable /spec/versions/2]
scope:
  new: {crd: {/spec/scope: Cluster}}
  changes: [breaking /spec/scope]
schemas:
  old: {schema: {/properties/litres/minimum: 2}}
  new: {schema: {/properties/blend: ~remove, /properties/lid: {type: boolean}, /properties/litres/maximum: 9, /required: [litres]}}
  changes:
    - breaking $schema/properties/blend | `.spec.blend` is removed
    - breaking $schema/properties/litres/maximum
    - breaking $schema/required | becomes required
    - notable $schema/properties/lid
    - notable $schema/properties/litres/minimum
a schema is followed from a v1beta1 CRD:
  old:
    crd:
      /apiVersion: apiextensions.k8s.io/v1beta1
      /spec/versions/0/schema: ~remove
      /spec/validation/openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {litres: {type: integer}, blend: {type: integer}}}}}
  changes: [notable /apiVersion, breaking $schema/properties/blend/type]

# Grants
a verb is gained:
  new: {csv: {/spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [""], resources: [nodes], verbs: [delete]}}}
  changes: ["privilege /spec/install/spec/clusterPermissions/0/rules/1 | kettle gains delete on nodes, cluster-wide"]
a verb is lost:
  new: {csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs: [get, list]}}
  changes: [notable /spec/install/spec/clusterPermissions/0/rules/0 | kettle loses watch on kettles]
rules are split and repeated:
  new:
    csv:
      /spec/install/spec/clusterPermissions/0/rules:
        - {apiGroups: [kettle.example.com], resources: [kettles], verbs: [watch]}
        - {apiGroups: [kettle.example.com], resources: [kettles], verbs: [list, get, watch]}
      /spec/install/spec/permissions/0/rules/-: {apiGroups: [kettle.example.com], resources: [kettles], verbs: [get], resourceNames: [tea]}
a wildcard already covers it:
  old:
    csv: {/spec/install/spec/clusterPermissions/0/rules: [&any {apiGroups: ["*"], resources: ["*/scale"], verbs: ["*"]}, &urls {nonResourceURLs: [/debug/*], verbs: [get]}]}
  new:
    csv:
      /spec/install/spec/clusterPermissions/0/rules:
        [*any, *urls, {apiGroups: [apps], resources: [deployments/scale], verbs: [update]}, {nonResourceURLs: [/debug/vars], verbs: [get]}]
a wildcard is more than its parts:
  new: {csv: {/spec/install/spec/permissions/0/rules/0/verbs: ["*"]}}
  changes: [privilege /spec/install/spec/permissions/0/rules/0 | every verb on events]
names are no longer limited:
  old: {csv: {/spec/install/spec/permissions/0/rules/0/resourceNames: [a]}}
  changes: [privilege /spec/install/spec/permissions/0/rules/0 | create on events]
a rule goes cluster-wide:
  old: {csv: {/spec/installModes/0/supported: true}}
  new:
    csv:
      /spec/installModes/0/supported: true
      /spec/install/spec/permissions: ~remove
      /spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [""], resources: [events], verbs: [create]}
  changes: [privilege /spec/install/spec/clusterPermissions/0/rules/1 | cluster-wide, notable /spec/install/spec/permissions/0 | on namespaces]
a rule moves from the CSV to a role:
  old: {csv: {/spec/installModes/0/supported: true, /spec/installModes/3/supported: false}}
  new:
    csv: {/spec/installModes/0/supported: true, /spec/installModes/3/supported: false, /spec/install/spec/permissions: ~remove}
    files:
      manifests/role.yaml: &role {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [events], verbs: [create]}]}
      manifests/binding.yaml: &binding
        {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: kettle}]}
  changes: ["notable  | Role `r` is added", "notable  | RoleBinding `r` is added"]
a binding gains a subject:
  old: {files: {manifests/role.yaml: *role, manifests/binding.yaml: *binding}}
  new:
    files:
      manifests/role.yaml: *role
      manifests/binding.yaml:
        {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: Group, name: all}, {kind: ServiceAccount, name: kettle}]}
  changes: [privilege /subjects/0 | the group `all` gains create on events, notable /subjects/0]
a role that nobody binds is widened:
  old: {files: {manifests/role.yaml: *role}}
  new: {files: {manifests/role.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [events], verbs: [create, get]}]}}}
  changes: [privilege /rules/0 | whoever is bound to Role `r` gains get]
a role of the cluster is bound:
  new:
    files: &admin
      manifests/binding.yaml:
        {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: kettle, namespace: k}]}
  changes: [privilege /subjects/0 | gains the ClusterRole `cluster-admin`, "notable  | is added"]
cluster-admin gives way to rules:
  old: {files: *admin}
  new: {csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs/-: delete}}
  changes: [notable /subjects/0 | loses the ClusterRole `cluster-admin`, "notable  | is removed"]
aggregation:
  new:
    files:
      manifests/role.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: r, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
        rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
  changes: [privilege /rules/0 | everyone with the role `view` gains get on secrets, "notable  | is added"]
an account without rules:
  new: {csv: {/spec/install/spec/permissions/-: {serviceAccountName: idle, rules: []}}, pod: {/serviceAccountName: idle}}
  changes:
    - privilege /spec/install/spec/permissions/1 | idle gains get, list and watch on namespaces
    - notable /spec/install/spec/permissions/1 | `idle` is added
    - notable $pod/serviceAccountName
an account is renamed:
  new:
    csv: {/spec/install/spec/permissions/0/serviceAccountName: urn, /spec/install/spec/clusterPermissions/0/serviceAccountName: urn}
    pod: {/serviceAccountName: urn}
  changes: [notable $pod/serviceAccountName]
a pod takes a stronger account:
  old: {pod: {/serviceAccountName: default}}
  changes: [privilege $pod/serviceAccountName]

# Pods and webhooks
host access:
  new:
    pod: {/hostNetwork: true, /hostPID: false, /volumes: [{name: root, hostPath: {path: /}}]}
    container: {/securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN]}}, /volumeMounts: [{name: root, mountPath: /host}]}
  changes:
    - privilege $pod/hostNetwork
    - privilege $pod/volumes/0
    - privilege $container/volumeMounts/0
    - privilege $container/securityContext/privileged
    - privilege $container/securityContext/capabilities/add/0
restraints are lifted:
  old: &restrained {container: {/securityContext: {runAsNonRoot: true, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}}
  changes:
    - privilege $container/securityContext/runAsNonRoot
    - privilege $container/securityContext/capabilities/drop/0
    - privilege $container/securityContext/seccompProfile
restraints are added:
  new: *restrained
  changes:
    - notable $container/securityContext/runAsNonRoot
    - notable $container/securityContext/capabilities/drop/0
    - notable $container/securityContext/seccompProfile
a restraint moves to the pod:
  old: {container: {/securityContext/runAsNonRoot: true}}
  new: {pod: {/securityContext/runAsNonRoot: true}}
  changes: [notable $container/securityContext/runAsNonRoot, notable $pod/securityContext/runAsNonRoot]
containers come and go:
  old: {pod: {/containers/-: {name: proxy, securityContext: {runAsNonRoot: true}}}}
  new: {pod: {/initContainers: [{name: tune, securityContext: {privileged: true}}]}}
  changes: [privilege $pod/initContainers/0, notable $pod/containers/1]
a webhook is added:
  new:
    csv: &hook
      /spec/webhookdefinitions/0:
        {generateName: v.kettle.example.com, type: ValidatingAdmissionWebhook, objectSelector: {matchLabels: {a: b}}, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}
  changes: [privilege /spec/webhookdefinitions/0]
a webhook reaches further:
  old: {csv: *hook}
  new:
    csv:
      /spec/webhookdefinitions/0:
        {generateName: v.kettle.example.com, type: ValidatingAdmissionWebhook, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets, pods]}]}
  changes: [privilege /spec/webhookdefinitions/0/rules/0/resources/0, privilege /spec/webhookdefinitions/0/objectSelector/matchLabels/a]
a webhook reaches less far:
  old: {csv: *hook}
  new:
    csv:
      /spec/webhookdefinitions/0:
        {generateName: v.kettle.example.com, type: ValidatingAdmissionWebhook, objectSelector: {matchLabels: {a: b, c: d}}, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  changes: [notable /spec/webhookdefinitions/0/rules/0/operations/1, notable /spec/webhookdefinitions/0/objectSelector/matchLabels/c]

# Ignore rules
what tools and servers set:
  old: {crd: {/spec/conversion: {strategy: Webhook, webhook: {}}}}
  new:
    csv: {/metadata/annotations/createdAt: now}
    crd: {/spec/conversion: {strategy: Webhook, webhook: {clientConfig: {caBundle: Cg==}}}, /status: {storedVersions: []}, /metadata/uid: u}
  ignored: 4
a field of a schema that is named like one of those:
  old: {schema: {/properties/caBundle: {type: string}}}
  changes: [breaking $schema/properties/caBundle]
targets, names and wildcards:
  ignore:
    - {target: {kind: Deployment, name: ket.*}, paths: [/spec/template/spec/containers/manager/image]}
    - {target: {kind: CustomResourceDefinition}, paths: [/spec/versions/v1/**/blend, /metadata/labels/example.com~1*]}
    - {target: {kind: Service}, paths: [""]}
    - {version: 2.0.0, paths: [/spec/displayName]}
  new:
    container: {/image: other, /imagePullPolicy: Always}
    schema: {/properties/blend/type: integer}
    crd: {/metadata/labels: {example.com/a: b, other: c}}
    csv: {/spec/displayName: Urn}
  ignored: 3
  changes: [notable $container/imagePullPolicy, notable /metadata/labels/other, cosmetic /spec/displayName]

# Rights that follow from what OLM does
AllNamespaces makes permissions hold everywhere:
  old: {csv: {/spec/installModes/0/supported: true, /spec/installModes/3/supported: false}}
  new: {csv: {/spec/installModes/0/supported: true}}
  changes:
    - privilege /spec/install/spec/permissions/0/rules/0 | kettle gains create on events, cluster-wide in the mode AllNamespaces
    - privilege /spec/install/spec/permissions/0 | kettle gains get, list and watch on namespaces
    - notable /spec/installModes/3/supported
rights move to an account in another namespace:
  old: {csv: {/metadata/annotations/operatorframework.io~1suggested-namespace: tea}}
  new:
    csv: {/metadata/annotations/operatorframework.io~1suggested-namespace: tea, /spec/install/spec/clusterPermissions: []}
    files:
      manifests/role.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: [kettle.example.com], resources: [kettles], verbs: [get, list, watch]}]}
      manifests/binding.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: r}, roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: kettle, namespace: system}]}
  changes:
    - privilege /rules/0 | system/kettle gains get, list and watch on kettles
    - notable /spec/install/spec/clusterPermissions/0/rules/0 | kettle loses get, list and watch on kettles
    - "notable  | ClusterRole `r` is added"
    - "notable  | ClusterRoleBinding `r` is added"
a deployment begins to serve:
  new:
    csv: {/spec/apiservicedefinitions/owned/-: {name: cups, group: cups.example.com, version: v1, kind: Cup, deploymentName: kettle}}
  changes:
    - privilege $deployment | kettle gains the ClusterRole `system:auth-delegator`, cluster-wide
    - privilege $deployment | kettle gains get on secrets named `kettle-service-cert`
    - privilege $deployment | kettle gains the Role `extension-apiserver-authentication-reader`, in `kube-system`
    - notable /spec/apiservicedefinitions/owned/0
