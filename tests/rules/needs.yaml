needs-cluster-rule-in-role:
  - fires: cluster-scoped `nodes` under OwnNamespace
    at: csv/spec/install/spec/permissions/0/rules/1/resources/0
    csv: &nodes-in-role
      /spec/installModes/0/supported: true
      /spec/install/spec/permissions/0/rules/-: &nodes {apiGroups: [""], resources: [nodes], verbs: [list]}
  - fires: "`kettles`"
    at: csv/spec/install/spec/permissions/0/rules/1/resources/0
    crd: {/spec/scope: Cluster}
    csv:
      /spec/installModes/0/supported: true
      /spec/install/spec/clusterPermissions: []
      /spec/install/spec/permissions/0/rules/-: {apiGroups: [kettle.example.com], resources: [kettles], verbs: ["*"]}
  - fires: "`nodes`"
    at: manifests/r.yaml#/rules/0/resources/0
    files:
      manifests/r.yaml: {kind: Role, metadata: {name: r}, rules: [*nodes]}
      manifests/b.yaml: {kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: kettle}]}
  - {passes: OLM grants it everywhere under AllNamespaces, csv: {/spec/install/spec/permissions/0/rules/-: *nodes}}
  - passes: a ClusterRole has it too
    csv:
      /spec/installModes/0/supported: true
      /spec/install/spec/permissions/0/rules/-: *nodes
      /spec/install/spec/clusterPermissions/0/rules/-: *nodes
  - passes: a Role reaches its own Namespace
    csv:
      /spec/installModes/0/supported: true
      /spec/install/spec/permissions/0/rules/-: {apiGroups: [""], resources: [namespaces], verbs: [get]}
needs-owned-crd-unreadable:
  - {fires: "`kettles.kettle.example.com`", at: csv/spec/customresourcedefinitions/owned/0/name, csv: {/spec/install/spec/clusterPermissions/0/rules/0/resources: [kettles/status]}}
  - {passes: a wildcard covers it, csv: {/spec/install/spec/clusterPermissions/0/rules/0/resources: ["*"]}}
  - passes: a role of the cluster may cover it
    csv: {/spec/install/spec/clusterPermissions: []}
    files:
      manifests/b.yaml: {kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: kettle}]}
needs-lease-forbidden:
  - {fires: has `--leader-elect`, at: container/args/0, container: &elects {/args: [--leader-elect]}}
  - {passes: it is off, container: {/args: [--leader-elect=false]}}
  - passes: it may take one
    container: *elects
    csv: {/spec/install/spec/permissions/0/rules/-: {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}}
needs-cluster-role-name-stock:
  - {fires: "`metrics-reader`", at: manifests/r.yaml#/metadata/name, files: {manifests/r.yaml: {kind: ClusterRole, metadata: {name: metrics-reader}}}}
  - {passes: it has a prefix, files: {manifests/r.yaml: {kind: ClusterRole, metadata: {name: kettle-metrics-reader}}}}
needs-resource-name-unmatched:
  - fires: only when it is installed in `kitchen`
    at: container/args/0
    container: {/args: ["--secret-name=keys.$(POD_NAMESPACE).svc"]}
    csv: &named {/spec/install/spec/permissions/0/rules/-: {apiGroups: [""], resources: [secrets], resourceNames: [keys.kitchen.svc], verbs: [get]}}
  - {fires: may get only other secrets, at: container/args/1, container: {/args: [--secret-name, keys]}, csv: *named}
  - {passes: they agree, container: {/args: [--secret-name=keys.kitchen.svc]}, csv: *named}
  - {passes: the kubelet reads a pull secret, container: {/args: [--pull-secret-name=keys]}, csv: *named}
  - fires: ClusterRole `kettle-agent`, which nothing creates
    at: csv/spec/install/spec/clusterPermissions/0/rules/1/resourceNames/0
    csv: &binds {/spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [kettle-agent], verbs: [bind]}}
  - {passes: it is shipped, csv: *binds, files: {manifests/r.yaml: {kind: ClusterRole, metadata: {name: kettle-agent}}}}
  - fires: OLM's has another name
    at: csv/spec/install/spec/clusterPermissions/0/rules/1/resourceNames/0
    severity: note
    csv:
      /spec/webhookdefinitions/-: &hook {type: ValidatingAdmissionWebhook, generateName: v.example.com, deploymentName: kettle}
      /spec/install/spec/clusterPermissions/0/rules/-: &edits-hooks
        {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [kettle], verbs: [update]}
needs-webhook-blocks-own-pod:
  - fires: fails closed on pods
    at: csv/spec/webhookdefinitions/0/generateName
    fix: unsafe
    csv:
      /spec/webhookdefinitions/-: &on-pods
        type: MutatingAdmissionWebhook
        generateName: pods.example.com
        deploymentName: kettle
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  - {passes: it fails open, csv: {/spec/webhookdefinitions/-: *on-pods, /spec/webhookdefinitions/0/failurePolicy: Ignore}}
  - {passes: only updates are checked, csv: {/spec/webhookdefinitions/-: *on-pods, /spec/webhookdefinitions/0/rules/0/operations: [UPDATE]}}
  - passes: its selector spares the pod
    csv:
      /spec/webhookdefinitions/-: *on-pods
      /spec/webhookdefinitions/0/objectSelector: {matchExpressions: [{key: app, operator: NotIn, values: [kettle]}]}
  - passes: it never covers its own namespace
    csv: {/spec/webhookdefinitions/-: *on-pods, /spec/installModes: [{type: SingleNamespace, supported: true}]}
needs-selector-stock:
  - fires: calls to Deployment `kettle`
    at: deployment/spec/selector/matchLabels
    deployment: &stock {/spec/selector/matchLabels: {control-plane: controller-manager}}
    csv: &serves {/spec/webhookdefinitions/-: *hook}
  - {fires: Service `metrics`, at: manifests/s.yaml#/spec/selector, severity: note, files: {manifests/s.yaml: {kind: Service, metadata: {name: metrics}, spec: {selector: {control-plane: controller-manager}}}}}
  - fires: calls to Deployment `kettle`
    at: deployment/spec/selector/matchLabels
    severity: note
    deployment: *stock
    csv: {/spec/webhookdefinitions/-: *hook, /spec/installModes: [{type: OwnNamespace, supported: true}]}
  - {passes: nothing calls it, deployment: *stock}
  - {passes: it has a label of its own too, deployment: {/spec/selector/matchLabels/control-plane: controller-manager}, csv: *serves}
needs-rotator-overwrites-ca:
  - fires: CRD `kettles.kettle.example.com`
    at: manifests/s.yaml#/metadata/name
    files: &empty-certificate {manifests/s.yaml: {kind: Secret, metadata: {name: kettle-webhook-cert}}}
    csv: &converts
      /spec/webhookdefinitions/-: {type: ConversionWebhook, deploymentName: kettle, conversionCRDs: [kettles.kettle.example.com]}
      /spec/install/spec/permissions/0/rules/-: &edits-secrets {apiGroups: [""], resources: [secrets], verbs: [update]}
      /spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [patch]}
  - fires: would overwrite
    at: manifests/c.yaml#/data/c.yaml
    csv: *converts
    pod: {/volumes: [{name: config, configMap: {name: config}}]}
    files: {manifests/c.yaml: {kind: ConfigMap, metadata: {name: config}, data: {c.yaml: "internalCertManagement: {enable: true}"}}}
  - {passes: rotation is off, csv: *converts, files: *empty-certificate, container: {/args: [--disable-cert-rotation]}}
  - {passes: nothing shows a rotator, csv: *converts}
  - passes: it may edit only webhook configurations
    files: *empty-certificate
    csv:
      /spec/webhookdefinitions/-: {type: ConversionWebhook, deploymentName: kettle, conversionCRDs: [kettles.kettle.example.com]}
      /spec/install/spec/permissions/0/rules/-: *edits-secrets
      /spec/install/spec/clusterPermissions/0/rules/-: *edits-hooks
  - fires: APIService `v1.views.example.com`
    at: container/args/0
    container: {/args: [--enable-cert-rotation=true]}
    csv: &aggregates
      /spec/apiservicedefinitions/owned/-: &api {group: views.example.com, version: v1, kind: View, name: views, deploymentName: kettle}
      /spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [update]}
  - {passes: it leaves the APIService alone, csv: *aggregates, container: {/args: [--enable-cert-rotation, --enable-apiservice-patching=false]}}
needs-certificate-key-missing:
  - fires: key `ca.crt`
    at: pod/volumes/0/secret/items/0/key
    fix: safe
    csv: *serves
    container: &mounts {/volumeMounts: [{name: metrics, mountPath: /metrics}]}
    pod: &wants-ca {/volumes: [{name: metrics, secret: {secretName: kettle-service-cert, items: [{key: ca.crt, path: ca.crt}]}}]}
  - passes: it reads OLM's key
    csv: *serves
    container: *mounts
    pod: {/volumes: [{name: metrics, secret: {secretName: kettle-service-cert, items: [{key: olmCAKey, path: ca.crt}]}}]}
  - {passes: no container mounts it, csv: *serves, pod: *wants-ca}
needs-secret-wiped:
  - {fires: Secret `kettle-root-ca`, at: manifests/s.yaml#/metadata/name, files: {manifests/s.yaml: {kind: Secret, metadata: {name: kettle-root-ca}}}}
  - {passes: a serving certificate is issued again, files: *empty-certificate}
  - {passes: it is of another API, files: {manifests/s.yaml: {apiVersion: example.com/v1, kind: Secret, metadata: {name: keys}}}}
  - {passes: the cluster fills it, files: {manifests/s.yaml: {kind: Secret, metadata: {name: token}, type: kubernetes.io/service-account-token}}}
needs-claim-missing:
  - {fires: claim `data`, at: pod/volumes/0/persistentVolumeClaim/claimName, pod: {/volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
  - {passes: it needs none, pod: {/volumes: [{name: data, emptyDir: {}}]}}
needs-rollout-blocked:
  - fires: cannot start
    at: pod/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0
    fix: unsafe
    deployment: {/spec/replicas: 3}
    pod: &apart {/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: kettle}}}]}
  - {fires: cannot start, at: container/ports/0/hostPort, fix: unsafe, deployment: {/spec/replicas: 2}, container: {/ports: [{containerPort: 80, hostPort: 80}]}}
  - {passes: a quarter of four is one, deployment: {/spec/replicas: 4}, pod: *apart}
  - {passes: the old pods go first, deployment: {/spec/replicas: 2, /spec/strategy: {type: Recreate}}, pod: *apart}
  - {passes: its pods may share a node, deployment: {/spec/replicas: 2}}
needs-monitor-namespace-fixed:
  - fires: only in `kitchen`
    at: manifests/m.yaml#/spec/namespaceSelector/matchNames/0
    fix: unsafe
    args: [--namespace, pantry]
    files: &monitor
      manifests/s.yaml: {kind: Service, metadata: {name: metrics, labels: {tier: metrics}}}
      manifests/m.yaml:
        kind: ServiceMonitor
        metadata: {name: metrics}
        spec: {selector: {matchLabels: {tier: metrics}}, namespaceSelector: {matchNames: [kitchen]}, endpoints: [{tlsConfig: {serverName: metrics.kitchen.svc}}]}
  - {fires: to name the namespace `kitchen`, at: manifests/m.yaml#/spec/endpoints/0/tlsConfig/serverName, files: *monitor}
  - {passes: it is installed there, files: *monitor, args: [--namespace, kitchen]}
needs-label-namespace-fixed:
  - {fires: installed in `kitchen`, at: deployment/label/example.com~1controller-namespace, deployment: &label {/label: {example.com/controller-namespace: kitchen}}}
  - {fires: installed in `kitchen`, at: deployment/label/example.com~1controller-namespace, severity: note, deployment: *label, args: [--namespace, kitchen]}
  - fires: installed in `kitchen`
    at: deployment/label/example.com~1controller-namespace
    deployment: *label
    csv: {/metadata/annotations/operatorframework.io~1suggested-namespace: kitchen}
  - {passes: it names none, deployment: {/label: {example.com/own-namespace: "true"}}}
needs-watch-namespace-fixed:
  - {fires: watches only `kitchen`, at: container/env/0/name, fix: unsafe, container: {/env: [{name: WATCH_NAMESPACE, value: kitchen}]}}
  - fires: supports AllNamespaces
    at: container/env/0/name
    fix: unsafe
    container: &own {/env: [{name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]}
  - {passes: that is its only mode, container: *own, csv: {/spec/installModes: [{type: OwnNamespace, supported: true}]}}
  - {passes: its API is in no namespace, container: *own, crd: {/spec/scope: Cluster}}
  - {passes: it watches all, container: {/env: [{name: WATCH_NAMESPACE, value: ""}]}}
needs-image-registry-closed:
  - {fires: has closed, at: container/image, fix: unsafe, container: {/image: "gcr.io/kubebuilder/kube-rbac-proxy:v0.13.1"}}
  - {passes: the rest of that host is open, container: {/image: "gcr.io/kubebuilder-fans/proxy:v1"}}
needs-image-placeholder:
  - {fires: "`controller:latest`", at: container/image, container: {/image: "controller:latest"}}
  - {fires: placeholder, at: container/image, container: {/image: "example.com/kettle:REPLACE_TAG"}}
  - {passes: it has a registry, container: {/image: "example.com/controller:latest"}}
needs-api-service-kind-unconfirmed:
  - {fires: kind `View`, at: csv/spec/apiservicedefinitions/owned/0/kind, csv: {/spec/apiservicedefinitions/owned/-: *api}}
  - {fires: which is that of, at: csv/spec/apiservicedefinitions/owned/0/kind, severity: warning, csv: {/spec/apiservicedefinitions/owned/-: *api, /spec/apiservicedefinitions/owned/0/kind: Kettle}}
  - {passes: it is only required, csv: {/spec/apiservicedefinitions/required/-: *api}}
needs-api-service-outranks-crd:
  - {fires: "`kubectl get kettles`", at: csv/spec/apiservicedefinitions/owned/0/name, csv: {/spec/apiservicedefinitions/owned/-: *api, /spec/apiservicedefinitions/owned/0/name: kettles}}
  - {passes: its plural is its own, csv: {/spec/apiservicedefinitions/owned/-: *api}}
needs-crds-missing:
  - fires: group `kettle.example.com`
    at: csv/spec/install/spec/clusterPermissions/0/rules/0/apiGroups/0
    files: &no-crd {manifests/kettle.example.com_kettles.yaml: null}
    csv: {/spec/customresourcedefinitions: {}, /spec/install/spec/clusterPermissions/0/rules/0/verbs/-: update}
  - {passes: it only reads that API, files: *no-crd, csv: {/spec/customresourcedefinitions: {}}}
  - passes: it requires them
    files: *no-crd
    csv:
      /spec/customresourcedefinitions: {required: [{name: kettles.kettle.example.com, version: v1, kind: Kettle}]}
      /spec/install/spec/clusterPermissions/0/rules/0/verbs/-: update
  - passes: it watches only the cluster's own APIs
    files: *no-crd
    csv: {/spec/customresourcedefinitions: {}, /spec/install/spec/clusterPermissions/0/rules/0: {apiGroups: [networking.k8s.io], verbs: ["*"]}}
needs-example-draft:
  - {fires: "`Kettle`", at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: '[{"kind": "Kettle", "metadata": {"name": "example"}, "spec": {"tea": "example"}}]'}}
  - {fires: "`Kettle`", at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: '[{"kind": "Kettle", "metadata": {"name": "a"}, "spec": {"foo": "bar"}}]'}}
  - {fires: "`Kettle`", at: csv/metadata/annotations/alm-examples, severity: note, csv: {/metadata/annotations/alm-examples: '[{"kind": "Kettle", "metadata": {"name": "example"}}]'}}
  - {passes: it has real values, csv: {/metadata/annotations/alm-examples: '[{"kind": "Kettle", "metadata": {"name": "example"}, "spec": {"litres": 2}}]'}}
