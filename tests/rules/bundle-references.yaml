reference-role-missing:
  - {fires: refers to Role `reader`, at: manifests/b.yaml#/roleRef/name, files: {manifests/b.yaml: &reader {kind: RoleBinding, roleRef: {kind: Role, name: reader}}}}
  - {fires: Role `reader`, at: manifests/b.yaml#/roleRef/name, files: {manifests/b.yaml: *reader, manifests/r.yaml: {kind: ClusterRole, metadata: {name: reader}}}}
  - {passes: it is shipped, files: {manifests/b.yaml: *reader, manifests/r.yaml: {kind: Role, metadata: {name: reader}}}}
  - {passes: it is built in, files: {manifests/b.yaml: {kind: RoleBinding, roleRef: {kind: ClusterRole, name: "system:auth-delegator"}}}}
reference-account-missing:
  - fires: ServiceAccount `ketle` in the namespace `kitchen`
    at: manifests/b.yaml#/subjects/0/name
    files: &typo {manifests/b.yaml: {kind: RoleBinding, subjects: [{kind: ServiceAccount, name: ketle, namespace: kitchen}]}}
  - {passes: it is outside the install namespace, files: *typo, args: [--namespace, pantry]}
  - passes: it is the cluster's monitoring
    files: {manifests/b.yaml: {kind: RoleBinding, subjects: [{kind: ServiceAccount, name: scraper, namespace: openshift-monitoring}]}}
reference-priority-class-missing:
  - {fires: PriorityClass `urgent`, at: pod/priorityClassName, pod: {/priorityClassName: urgent}}
  - {passes: it is built in, pod: {/priorityClassName: system-node-critical}}
reference-runtime-class-missing:
  - {fires: RuntimeClass `sandboxed`, at: pod/runtimeClassName, pod: {/runtimeClassName: sandboxed}}
  - {passes: none is named}
reference-service-missing:
  - fires: Service `convert` in the namespace `kitchen`
    at: crd/spec/conversion/webhook/clientConfig/service/name
    crd: &converts {/spec/conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: convert, namespace: kitchen}}}}}
  - {fires: Service `convert`, at: crd/spec/conversion/webhook/clientConfig/service/name, crd: *converts, files: &service {manifests/s.yaml: {kind: Service, metadata: {name: convert}}}}
  - {passes: it is shipped to that namespace, crd: *converts, files: *service, args: [--namespace, kitchen]}
  - passes: OLM rewrites it
    crd: *converts
    csv: {/spec/webhookdefinitions: [{type: ConversionWebhook, conversionCRDs: [kettles.kettle.example.com]}]}
reference-secret-missing:
  - fires: Secret `tls`
    at: pod/volumes/0/secret/secretName
    pod: &volume {/volumes: [{name: cert, secret: {secretName: tls}}]}
    container: &mount {/volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]}
  - {passes: OLM replaces the mount, pod: *volume, container: *mount, csv: {/spec/webhookdefinitions: [{deploymentName: kettle}]}}
  - {passes: nothing mounts it, pod: *volume}
  - {passes: it is optional, container: {/envFrom: [{secretRef: {name: tls, optional: true}}]}}
reference-config-map-missing:
  - {fires: ConfigMap `tea`, at: container/env/0/valueFrom/configMapKeyRef/name, container: &env {/env: [{name: BLEND, valueFrom: {configMapKeyRef: {name: tea, key: blend}}}]}}
  - {passes: it is shipped, container: *env, files: &tea {manifests/c.yaml: {kind: ConfigMap, metadata: {name: tea}, data: {blend: green}}}}
deployment-key-missing:
  - {fires: the key `blend`, at: container/env/0/valueFrom/configMapKeyRef/key, container: *env, files: {manifests/c.yaml: {kind: ConfigMap, metadata: {name: tea}, data: {blent: green}}}}
  - {passes: it has the key, container: *env, files: *tea}
  - {passes: the cluster fills it, container: *env, files: {manifests/c.yaml: {kind: ConfigMap, metadata: {name: tea}}}}
reference-dependency:
  - fires: the API `Tap` of `example.com/v1`
    at: csv/spec/customresourcedefinitions/required/0
    csv: {/spec/customresourcedefinitions/required: [{name: taps.example.com, version: v1, kind: Tap}]}
  - fires: the package `tap` at `1.x`
    at: metadata/dependencies.yaml#/dependencies/0
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: 1.x}}]}}
  - passes: the bundle provides it
    csv: {/spec/customresourcedefinitions/required: [{name: kettles.kettle.example.com, version: v1, kind: Kettle}]}
dependencies-unsatisfiable:
  - fires: "`Deployment` of `apps/v1`, which is built into Kubernetes"
    at: csv/spec/customresourcedefinitions/required/0
    csv: {/spec/customresourcedefinitions/required: [{name: deployments.apps, version: v1, kind: Deployment}]}
  - fires: another version of it
    at: metadata/dependencies.yaml#/dependencies/0
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: kettle, version: ">=9.0.0"}}]}}
  - passes: it meets its own range
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: kettle, version: ">=1.0.0"}}]}}
  - passes: a CRD may share the name of a built-in kind
    csv: {/spec/customresourcedefinitions/required: [{name: deployments.example.com, version: v1, kind: Deployment}]}
reference-native-api:
  - {fires: "`Route` of `route.openshift.io/v1`", at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: route.openshift.io, version: v1, kind: Route}]}}
  - {fires: "`Pods` of `v1`", at: csv/spec/nativeAPIs/0, csv: {/spec/nativeAPIs: [{group: "", version: v1, kind: Pods}]}}
  - {passes: it is built in, csv: {/spec/nativeAPIs: [{group: "", version: v1, kind: Pod}]}}
bundle-kind-external:
  - {fires: the Prometheus operator, at: manifests/m.yaml#/kind, files: &monitor {manifests/m.yaml: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor}}}
  - passes: the CSV requires its API
    files: *monitor
    csv: {/spec/customresourcedefinitions/required: [{name: servicemonitors.monitoring.coreos.com, version: v1, kind: ServiceMonitor}]}
deployment-account-missing:
  - {fires: the account `boiler`, at: pod/serviceAccountName, fix: unsafe, pod: &boiler {/serviceAccountName: boiler}}
  - {fires: the account `boiler`, at: pod/serviceAccount, fix: unsafe, pod: {/serviceAccountName: ~remove, /serviceAccount: boiler}}
  - {passes: it is shipped, pod: *boiler, files: &account {manifests/a.yaml: {apiVersion: v1, kind: ServiceAccount, metadata: {name: boiler}}}}
  - {passes: every namespace has a default account, pod: {/serviceAccountName: ~remove}}
bundle-service-account-duplicate:
  - {fires: ServiceAccount `boiler`, at: manifests/a.yaml#/metadata/name, pod: *boiler, files: *account}
  - {passes: no deployment runs as it, files: *account}
