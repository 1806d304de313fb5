generate-kind-unsupported:
  - fires: leaves ClusterRole `probe`, ClusterRoleBinding `probe`, ConfigMap `limits` and ServiceAccount `probe` without a user
    at: in.yaml#DaemonSet/metadata/name
    add:
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: probe}
        spec: {template: {spec: {serviceAccountName: probe, volumes: [{name: limits, configMap: {name: limits}}]}}}
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: probe}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: limits}}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: probe}, rules: []}
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: probe}
        roleRef: {kind: ClusterRole, name: probe}
        subjects: [{kind: ServiceAccount, name: probe, namespace: kettle-system}]
    expect: {/fates/DaemonSet.probe: dropped, /install/deployments/1: null, /config/exclude/0/breaks: DaemonSet probe does not run}
  - fires: a Helm `pre-install` hook
    at: in.yaml#Job/metadata/annotations/helm.sh~1hook
    fix: unsafe
    add: [{apiVersion: batch/v1, kind: Job, metadata: {name: setup, annotations: {helm.sh/hook: pre-install}}}]
  - fires: of serving.example.com/v1
    at: in.yaml#Service/metadata/name
    add: [{apiVersion: serving.example.com/v1, kind: Service, metadata: {name: other}}]
  - passes: a Helm test is no part of the install
    add: [{apiVersion: v1, kind: Pod, metadata: {name: check, annotations: {helm.sh/hook: test}}}]
    expect: {/fates/Pod.check: dropped}
generate-object-dropped:
  - fires: isolation is lost
    at: in.yaml#NetworkPolicy/metadata/name
    add: &policy [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}}}]
    expect: {/files/NetworkPolicy.deny: null}
  - passes: on request it is shipped
    add: *policy
    config: {networkPolicies: true}
    expect: {/fates/NetworkPolicy.deny: file}
generate-loss-accepted:
  - fires: "Service `kettle` is left out: not needed"
    at: in.yaml#Service/metadata/name
    config: {exclude: [{target: {kind: Service}, reason: not needed}]}
    expect: {/files/Service.kettle: null}
  - fires: a patch deletes it
    at: in.yaml#Service/metadata/name
    config: {patches: [{target: {kind: Service}, patch: {$patch: delete}}]}
  - passes: nothing is left out
generate-secret-data:
  - fires: has data
    at: in.yaml#Secret/metadata/name
    add: &secret [{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: value}}]
    expect: {/files/Secret.key: null}
  - fires: "accepted: a public key"
    at: in.yaml#Secret/metadata/name
    severity: warning
    add: *secret
    config: {accept: [{rule: generate-secret-data, target: {name: key}, reason: a public key}]}
    expect: {/files/Secret.key/stringData/key: value}
  - passes: an empty one has nothing to publish
    add: [{apiVersion: v1, kind: Secret, metadata: {name: key}}]
generate-foreign-namespace:
  - fires: meant for the namespace `kube-public`
    at: in.yaml#ConfigMap/metadata/namespace
    add: [{apiVersion: v1, kind: ConfigMap, metadata: {name: info, namespace: kube-public}}]
  - fires: Deployment `sidekick` moves from `pantry`
    at: in.yaml#Deployment/metadata/namespace
    severity: warning
    add: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: sidekick, namespace: pantry}}]
  - passes: a placeholder stands for the operator's own, and what a server set goes
    add: [{apiVersion: v1, kind: ConfigMap, metadata: {name: info, namespace: placeholder, uid: a}, status: {a: b}}]
    config: {automatic: {labels: false}}
    expect: {/files/ConfigMap.info: {apiVersion: v1, kind: ConfigMap, metadata: {name: info}}}
generate-crd-v1beta1:
  - fires: removed
    at: in.yaml#CustomResourceDefinition/apiVersion
    edit: {CustomResourceDefinition: {/apiVersion: apiextensions.k8s.io/v1beta1}}
  - passes: v1, with an owned entry for each served version only
    expect:
      /csv/spec/customresourcedefinitions/owned/0/version: v1
      /csv/spec/customresourcedefinitions/owned/1: null
      /files/CustomResourceDefinition.kettles.kettle.example.com/spec/versions/0/name: v1alpha1
generate-reference-dropped:
  - fires: needs Secret `key`, whose source, Secret `key`, is left out
    at: in.yaml#Deployment/spec/template/spec/containers/0/envFrom/0/secretRef/name
    add: *secret
    edit: &from-key {Deployment: {/spec/template/spec/containers/0/envFrom: [{secretRef: {name: key}}]}}
    expect: {/container/envFrom/0/secretRef/optional: true, /config/patches/0/breaks: Deployment kettle runs without Secret key}
  - fires: whose source, Job `keygen`, is left out
    at: in.yaml#Deployment/spec/template/spec/containers/0/envFrom/0/secretRef/name
    add: [{apiVersion: batch/v1, kind: Job, metadata: {name: keygen}, spec: {template: {spec: {containers: [{args: [--secret-name=key]}]}}}}]
    edit: *from-key
  - fires: which cert-manager makes
    at: in.yaml#Deployment/spec/template/spec/volumes/0/secret/secretName
    add: [{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: metrics}, spec: {secretName: metrics}}]
    edit:
      Deployment:
        /spec/template/spec/volumes: [{name: tls, secret: {secretName: metrics}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: tls, mountPath: /tls}]
        /spec/template/spec/containers/0/args: [--metrics-tls=/tls/tls.crt, --quiet]
    expect: {/pod/volumes: [], /container/args: [--quiet]}
  - passes: the operator may make a Secret that the source never had
    edit: *from-key
generate-field-lost:
  - fires: "ServiceAccount `kettle`: `cloud.example.com/role`"
    at: in.yaml#ServiceAccount/metadata/annotations
    edit: {ServiceAccount: {/metadata/annotations/cloud.example.com~1role: boiler}}
  - passes: these two move to the pod
    edit: {ServiceAccount: {/imagePullSecrets: [{name: pull}], /automountServiceAccountToken: false}}
    expect: {/pod/imagePullSecrets: [{name: pull}], /pod/automountServiceAccountToken: false}
