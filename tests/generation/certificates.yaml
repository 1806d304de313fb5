generate-certificate-path:
  - fires: from /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    fix: unsafe
    add:
      - &hook
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: kettle}
        webhooks:
          - name: check.kettle.example.com
            clientConfig: {service: {name: kettle, namespace: kettle-system, port: 80}}
            rules: [{apiGroups: [kettle.example.com], apiVersions: [v1], operations: [CREATE], resources: [kettles]}]
            sideEffects: None
            admissionReviewVersions: [v1]
    edit:
      Deployment: &at-certs
        /spec/template/spec/volumes: &volumes [{name: cert, secret: {secretName: serving}}]
        /spec/template/spec/containers/0/volumeMounts: &mounts [{name: cert, mountPath: /certs}]
    expect:
      /config/certificates: [{deployment: kettle, volume: cert}]
      /container/volumeMounts: *mounts
      /pod/volumes/0/secret: &olms
        secretName: kettle-service-cert
        items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}, {key: olmCAKey, path: ca.crt}]
  - fires: from a keystore
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    add: [*hook]
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/containers/0/args: [--tls-file=/certs/pair.p12]}}
    expect: {/config/certificates: null, /config/exclude/0/breaks: ValidatingWebhookConfiguration kettle is never called}
  # A hook Job made it, under other file names, in a volume that has the name of OLM's own.
  - fires: from /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    fix: unsafe
    add:
      - *hook
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: keygen, annotations: {helm.sh/hook: pre-install}}
        spec: {template: {spec: {containers: [{name: keygen, args: [create, --secret-name, serving]}]}}}
    edit:
      Deployment:
        /spec/template/spec/volumes: [{name: webhook-cert, secret: {secretName: serving}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: webhook-cert, mountPath: /certs}]
        /spec/template/spec/containers/0/args: [--certificate=/certs/cert, --key=/certs/key, --dns-name=kettle.kettle-system.svc]
    expect:
      /config/certificates/0/files: {cert: certificate, key: key}
      /config/helmHooks/breaks: null
      /pod/volumes/0/secret/items/4: {key: tls.key, path: key}
      /container/volumeMounts/0/name: olm-certificate-1
      /container/args/2: --dns-name=kettle-service.$(POD_NAMESPACE).svc
      /container/env/0/name: POD_NAMESPACE
  - fires: from /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    fix: unsafe
    add: [*hook]
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/volumes: [{name: cert, secret: {secretName: serving, optional: true}}]}}
    expect:
      /config/certificates/0/breaks: Deployment kettle seems to make the Secret serving itself, and may not start with another certificate until that is turned off
  - fires: from /var/tls
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/1
    fix: unsafe
    add: [*hook]
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--cert-dir, /var/tls]}}
    expect: {/container/args: [--cert-dir=/tmp/k8s-webhook-server/serving-certs]}
  - fires: from /tmp
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    fix: unsafe
    add: &api
      - apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.steam.example.com}
        spec: {group: steam.example.com, version: v1, service: {name: kettle, namespace: kettle-system, port: 80}}
    config: {apiServices: &puffs [{group: steam.example.com, name: puffs, kind: Puff}]}
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--cert-dir=/tmp]}}
    expect: {/container/args: [--cert-dir=/apiserver.local.config/certificates]}
  # With mutual TLS the Secret stays, and only the serving pair changes.
  - fires: from /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    fix: unsafe
    add: [*hook]
    edit:
      Deployment:
        <<: *at-certs
        /spec/template/spec/containers/0/args: [--client-ca-file=/certs/ca.crt, --tls-cert-file=/certs/tls.crt, --tls-private-key-file=/certs/tls.key, --cert-dir=/certs]
    expect:
      /pod/volumes: *volumes
      /container/args:
        - --client-ca-file=/certs/ca.crt
        - --tls-cert-file=/tmp/k8s-webhook-server/serving-certs/tls.crt
        - --tls-private-key-file=/tmp/k8s-webhook-server/serving-certs/tls.key
        - --cert-dir=/certs
  - fires: from /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    add: [*hook]
    edit: {Deployment: &mutual {<<: *at-certs, /spec/template/spec/containers/0/args: [--client-ca-file=/certs/ca.crt]}}
    expect: {/pod/volumes: *volumes, /config/exclude/0/breaks: ValidatingWebhookConfiguration kettle is never called}
  - fires: reads `pair.pem`
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    fix: unsafe
    add: [*hook]
    config: &strict {strict: true}
    edit:
      Deployment:
        /spec/template/spec/volumes: *volumes
        /spec/template/spec/containers/0/volumeMounts: &olm-mount [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]
        /spec/template/spec/containers/0/args: [--webhook-cert-name=pair.pem]
    expect: {/container/args: [--webhook-cert-name=tls.crt]}
  # The entry for the metrics port says nothing of the webhook's folder.
  - fires: from /var/tls
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/1
    fix: unsafe
    add: [*hook]
    config: {certificates: [{deployment: kettle, path: /etc/metrics}]}
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--cert-dir, /var/tls]}}
  - passes: a flag points at OLM's
    add: [*hook]
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--cert-dir=/apiserver.local.config/certificates]}}
generate-certificate-unsure:
  - fires: nothing shows
    at: in.yaml#Deployment/metadata/name
    add: [*hook]
  - passes: the right to edit webhook configurations does no harm
    add: [*hook]
    edit:
      Deployment: &at-olms-path {/spec/template/spec/volumes: *volumes, /spec/template/spec/containers/0/volumeMounts: *olm-mount}
      ClusterRole: &rotates {/rules/-: &edits {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [patch]}}
  - passes: the configuration names the folder
    add: [*hook]
    config: {certificates: [{deployment: kettle, path: /etc/tls}]}
    expect: {/pod/volumes/0/secret: *olms, /container/volumeMounts: [{name: olm-certificate-1, mountPath: /etc/tls, readOnly: true}]}
generate-certificate-self-made:
  - fires: by `--ca-secret-name`
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    add: [*hook]
    config: *strict
    edit: &own-authority {Deployment: {/spec/template/spec/containers/0/args: [--ca-secret-name=root]}}
    expect: {/config/accept/0/breaks: calls to the webhooks and APIServices of Deployment kettle fail on an unknown authority}
  - fires: in the scratch folder /certs
    at: in.yaml#Deployment/spec/template/spec/containers/0/volumeMounts/0/mountPath
    add: [*hook]
    config: *strict
    edit: {ClusterRole: *rotates, Deployment: {<<: *at-certs, /spec/template/spec/volumes: [{name: cert, emptyDir: {}}]}}
  - fires: since it mounts none
    at: in.yaml#Deployment/metadata/name
    add: [*hook]
    config: *strict
    edit: {ClusterRole: *rotates}
  - passes: it may not put its authority into a webhook configuration
    add: [*hook]
    config: *strict
  - passes: it is told to make none
    add: [*hook]
    config: *strict
    edit: {ClusterRole: *rotates, Deployment: {/spec/template/spec/containers/0/args: [--disable-cert-rotation]}}
  - fires: makes its own
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    severity: warning
    add: [*hook]
    edit: *own-authority
  - passes: flags point it at OLM's
    add: [*hook]
    edit: *own-authority
    config: {flags: [{deployment: kettle, remove: [--ca-secret-name], set: {--cert-dir: /tmp/k8s-webhook-server/serving-certs}}]}
generate-certificate-host-name:
  - fires: a certificate for `kettle.kettle-system.svc`
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    fix: unsafe
    add: [*hook]
    config: *strict
    edit: &told-its-name {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--dns-name=kettle.kettle-system.svc]}}
    expect: {/container/args: [--dns-name=kettle-service.$(POD_NAMESPACE).svc]}
  - fires: by `--dns-name`
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    fix: unsafe
    severity: warning
    add: [*hook]
    edit: *told-its-name
  - passes: the name is another host's
    add: [*hook]
    config: *strict
    edit: {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--dns-name=resolver.kube-system.svc]}}
generate-certificate-key-missing:
  - fires: the key `ca.crt`
    at: in.yaml#Deployment/spec/template/spec/volumes/0/secret/items/0/key
    fix: unsafe
    add: [*hook]
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/volumes: [{name: cert, secret: {secretName: kettle-service-cert, items: [{key: ca.crt, path: ca.crt}]}}]}}
    expect: {/pod/volumes/0/secret: *olms}
  - passes: it asks for OLM's keys
    add: [*hook]
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/volumes: [{name: cert, secret: *olms}]}}
generate-certificate-misused:
  - fires: for mutual TLS
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    add: [*hook]
    edit: {Deployment: *mutual}
    config: {strict: true, certificates: &given [{deployment: kettle, volume: cert}]}
  - fires: would overwrite
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/1
    severity: warning
    add: [*hook]
    edit: {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--enable-cert-rotation, --secret=kettle-service-cert]}}
  - passes: it only reads OLM's Secret
    add: [*hook]
    edit: {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--enable-cert-rotation=false, --secret=kettle-service-cert]}}
generate-certificate-overwritten:
  - fires: may edit APIService `v1.steam.example.com`
    at: in.yaml#Deployment/metadata/name
    add: *api
    edit: &rotator
      Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--enable-cert-rotation=true]}
      ClusterRole: {/rules/-: {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [patch]}}
    config: &served {strict: true, apiServices: *puffs}
  - passes: its editing of APIServices is off
    add: *api
    edit: *rotator
    config: {<<: *served, flags: [{deployment: kettle, set: {--enable-apiservice-patching: false}}]}
  - passes: it knows only webhook configurations
    add: [*hook]
    edit: *rotator
    config: *strict
generate-certificate-unfilled:
  - fires: stays empty
    at: in.yaml#Deployment/spec/template/spec/volumes/0/secret/secretName
    fix: unsafe
    add: [*hook, &empty {apiVersion: v1, kind: Secret, metadata: {name: serving}}]
    config: *strict
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/containers/0/args: [--cert-dir=/tmp/k8s-webhook-server/serving-certs, --disable-cert-rotation]}}
    expect: {/pod/volumes/0/secret: *olms}
  - passes: the rotation fills it
    add: [*hook, *empty]
    edit: {Deployment: {<<: *at-certs, /spec/template/spec/containers/0/args: [--cert-dir=/tmp/k8s-webhook-server/serving-certs]}}
generate-certificate-secret-lost:
  - fires: exits without it
    at: in.yaml#Secret/metadata/name
    severity: warning
    add: [*hook, *empty]
    edit: {Deployment: *at-olms-path, ClusterRole: *rotates}
    config: {exclude: &no-secret [{target: {kind: Secret}, reason: OLM has its own}]}
  - passes: a file turns the rotation off
    add: [*hook, *empty, {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {main.yaml: "certManagement:\n  enable: true\nport: 1\n"}}]
    edit: {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/envFrom: [{configMapRef: {name: settings}}]}, ClusterRole: *rotates}
    config: {exclude: *no-secret, configFiles: [{configMap: settings, set: {certManagement.enable: false}}]}
    expect: {/files/ConfigMap.settings/data/main.yaml: "certManagement:\n  enable: false\nport: 1\n"}
generate-certificate-controller:
  - fires: Deployment `signer` only makes
    at: in.yaml#Deployment/metadata/name
    fix: unsafe
    add: &signer
      - *hook
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: signer}
        spec:
          selector: {matchLabels: {app: signer}}
          template:
            metadata: {labels: {app: signer}}
            spec: {serviceAccountName: signer, containers: [{name: signer, image: "example.com/signer:1", args: [--secret-name=serving]}]}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: signer}, rules: [*edits]}
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: signer}
        roleRef: {kind: ClusterRole, name: signer}
        subjects: [{kind: ServiceAccount, name: signer, namespace: kettle-system}]
    edit: {Deployment: *at-certs}
    config: {strict: true, certificates: *given}
    expect: {/install/deployments/1: null, /fates/ClusterRole.signer: dropped, /config/exclude/0/breaks: null}
  - passes: its Secret is not the one that OLM replaces
    add: *signer
    config: *strict
generate-reference-dropped:
  # The certificate controller that is left out made a second Secret, with the authority.
  - fires: Deployment `signer`, which is left out
    at: in.yaml#Deployment/spec/template/spec/volumes/1/secret/secretName
    fix: unsafe
    add: &two-secrets
      - *hook
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: signer}
        spec:
          selector: {matchLabels: {app: signer}}
          template:
            metadata: {labels: {app: signer}}
            spec:
              serviceAccountName: kettle
              containers: [{name: signer, image: "example.com/signer:1", args: [--secret-name=serving, --ca-secret-name=root]}]
    config: &no-signer {strict: true, exclude: [{target: {kind: Deployment, name: signer}, reason: OLM issues the certificate}]}
    edit:
      ClusterRole: &creates {/rules/-: {apiGroups: [""], resources: [secrets], verbs: [create]}}
      Deployment: &with-authority
        /spec/template/spec/volumes: [{name: cert, secret: {secretName: serving}}, {name: ca, secret: {secretName: root}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}, {name: ca, mountPath: /ca}]
        /spec/template/spec/containers/0/args: [--ca-cert-path=/ca/tls.crt]
    expect:
      /config/certificates: [{deployment: kettle, volume: ca, files: {tls.crt: ca}}]
      /pod/volumes/0/secret/items/2: {key: olmCAKey, path: tls.crt}
  # OLM's authority has not signed the clients' certificates.
  - fires: needs Secret `root`
    at: in.yaml#Deployment/spec/template/spec/volumes/1/secret/secretName
    add: *two-secrets
    config: *no-signer
    edit: {ClusterRole: *creates, Deployment: {<<: *with-authority, /spec/template/spec/containers/0/args: [--client-ca-file=/ca/tls.crt]}}
    expect: {/config/certificates: null, /config/patches/0/breaks: Deployment kettle runs without Secret root}
  - passes: what is left out only read the Secret
    add: *two-secrets
    config: *no-signer
    edit: {Deployment: *with-authority}
generate-kind-unsupported:
  # Both Jobs run as one account, which is left out once.
  - fires: Job `keygen`
    at: in.yaml#Job/metadata/name
    fix: unsafe
    add:
      - *hook
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: maker}}
      - &keygen
        apiVersion: batch/v1
        kind: Job
        metadata: {name: keygen}
        spec: {template: {spec: {serviceAccountName: maker, containers: [{name: maker, args: [--secret-name=serving]}]}}}
      - {<<: *keygen, metadata: {name: patch}}
    edit: {Deployment: *at-olms-path}
    expect: {/config/exclude/1/target/name: maker, /config/exclude/2/target/name: patch, /config/exclude/3: null}
  - fires: uses its Secret `metrics`
    at: in.yaml#Certificate/metadata/name
    fix: unsafe
    add: [*hook, {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: metrics}, spec: {secretName: metrics}}]
    edit:
      Deployment:
        /spec/template/spec/volumes: [{name: tls, secret: {secretName: metrics}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: tls, mountPath: /etc/metrics-certs}]
    expect: {/pod/volumes/0/secret: *olms, /fates/Certificate.metrics: replaced, /config/certificates/0/breaks: null}
config-patch-failed:
  - fires: there is no volume `tls`, only `cert`
    at: "pkg/olmkit.yaml:2"
    add: [*hook]
    edit: {Deployment: *at-certs}
    config: {certificates: [{deployment: kettle, volume: tls}]}
generate-secret-data:
  - fires: has data
    at: in.yaml#Secret/metadata/name
    fix: unsafe
    add: &rendered-pair
      - *hook
      - {apiVersion: v1, kind: Secret, metadata: {name: serving}, stringData: {tls.crt: made, tls.key: by the chart}}
    edit: {Deployment: *at-olms-path}
    expect: {/config/exclude: [{target: {kind: Secret, name: serving}, reason: OLM's certificate takes its place}]}
  - fires: has data
    at: in.yaml#Secret/metadata/name
    add: *rendered-pair
    edit: {Deployment: *at-certs}
    expect: {/config/exclude/0/breaks: null, /pod/volumes/0/secret: *olms}
  - fires: has data
    at: in.yaml#Secret/metadata/name
    add: *rendered-pair
    edit: {Deployment: {<<: *at-olms-path, /spec/template/spec/containers/0/args: [--client-secret=serving]}}
    expect: {/config/exclude/0/breaks: nothing creates Secret serving}
