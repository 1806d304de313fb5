generate-foreign-namespace:
  - fires: Role `election` is meant for the namespace `kube-system`
    at: in.yaml#Role/metadata/namespace
    fix: unsafe
    add: &election
      - apiVersion: &rbac rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: election, namespace: kube-system}
        rules: [&leases {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
      - apiVersion: *rbac
        kind: RoleBinding
        metadata: {name: election, namespace: kube-system}
        roleRef: {kind: Role, name: election}
        subjects: [{kind: ServiceAccount, name: kettle, namespace: kettle-system}]
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--leader-election-namespace=kube-system]}}
    expect:
      /config/adapt: [leaderElection]
      /container/args: [--leader-election-namespace=$(POD_NAMESPACE)]
      /install/permissions/0/rules: [*leases]
  # Nothing tells the program where its lease is, so the rights must reach it there.
  - fires: RoleBinding `election`
    at: in.yaml#RoleBinding/metadata/namespace
    fix: unsafe
    add: *election
    config: {installModes: [OwnNamespace]}
    expect: {/config/adapt: [foreignRoles], /install/clusterPermissions/0/rules/3: *leases, /install/permissions: null}
  - fires: meant for the namespace `system`
    at: in.yaml#ServiceAccount/metadata/namespace
    fix: unsafe
    add: &agent
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: agent, namespace: system}}
      - apiVersion: *rbac
        kind: ClusterRoleBinding
        metadata: {name: agent}
        roleRef: {kind: ClusterRole, name: kettle}
        subjects: [{kind: ServiceAccount, name: agent, namespace: system}]
    expect: &has-rights {/install/clusterPermissions/0/serviceAccountName: agent, /files/ClusterRoleBinding.agent: null}
  - fires: "accepted: it runs beside"
    at: in.yaml#ServiceAccount/metadata/namespace
    severity: warning
    add: *agent
    config: {accept: [{rule: generate-foreign-namespace, target: {name: agent}, reason: it runs beside the operator}]}
    expect: *has-rights
generate-loss-accepted:
  - fires: takes from `kettle` the rights on leases
    at: in.yaml#RoleBinding/metadata/name
    add: *election
    config: {exclude: [{target: {name: election}, reason: elsewhere}]}
generate-loss-marked:
  - fires: has 1 `breaks` mark
    at: "pkg/olmkit.yaml:2"
    config: {exclude: [{target: {kind: Service}, reason: unused, breaks: nothing reaches it}]}
  - passes: the mark is gone
    config: {exclude: [{target: {kind: Service}, reason: unused}]}
generate-kind-unsupported:
  - fires: Job `startup-check` is a Helm `post-install` hook
    at: in.yaml#Job/metadata/annotations/helm.sh~1hook
    fix: unsafe
    add: &hooks
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: startup-check, annotations: &hook {helm.sh/hook: post-install, helm.sh/hook-weight: "1"}}
        spec: {template: {spec: {serviceAccountName: checker}}}
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: checker, annotations: *hook}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: *hook}}
    expect:
      /config/helmHooks/breaks: null
      /config/exclude: null
      /fates/ServiceAccount.checker: dropped
      /fates/ConfigMap.settings: file
      /files/ConfigMap.settings/metadata/annotations: null
  - fires: Job `migrate`
    at: in.yaml#Job/metadata/annotations/helm.sh~1hook
    add: *hooks
    edit: {Job: {/metadata/name: migrate}}
    expect: {/config/helmHooks/breaks: nothing does the work of Job migrate at an install or an upgrade}
  - fires: Job `upgrade-crds`
    at: in.yaml#Job/metadata/annotations/helm.sh~1hook
    fix: unsafe
    add: *hooks
    edit: {Job: {/metadata/name: upgrade-crds}}
    expect: {/config/helmHooks: {reason: "the hooks apply the CRDs, which OLM does itself"}}
generate-helm-hooks:
  - fires: does not run Job `startup-check`
    at: in.yaml#Job/metadata/annotations/helm.sh~1hook
    add: *hooks
    config: &decided {helmHooks: {reason: only checks}}
  - passes: a CRD that is a hook becomes an ordinary one
    edit: {CustomResourceDefinition: {/metadata/annotations: {helm.sh/hook: crd-install}}}
    config: *decided
    expect: {/files/CustomResourceDefinition.kettles.kettle.example.com/metadata/annotations: null}
generate-reference-dropped:
  - fires: Job `setup`, which is left out, may create Secrets
    at: in.yaml#Deployment/spec/template/spec/volumes/0/secret/secretName
    add: &setup [{apiVersion: batch/v1, kind: Job, metadata: {name: setup}, spec: {template: {spec: {serviceAccountName: kettle}}}}]
    edit:
      ClusterRole: &creates {/rules/-: {apiGroups: [""], resources: [secrets], verbs: [create]}}
      Deployment: &keys
        /spec/template/spec/volumes: [{name: keys, secret: {secretName: keys}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: keys, mountPath: /keys}]
    config: &no-job {strict: true, exclude: [{target: {kind: Job}, reason: OLM runs none}]}
    expect: {/pod/volumes/0/secret/optional: true, /config/patches/0/breaks: Deployment kettle runs without Secret keys}
  - passes: the Job may not create Secrets
    add: *setup
    edit: {Deployment: *keys}
    config: *no-job
generate-secret-wiped:
  - fires: authority in Secret `root-ca`
    at: in.yaml#Secret/metadata/name
    fix: unsafe
    add: [{apiVersion: v1, kind: Secret, metadata: {name: root-ca}}]
    edit: {ClusterRole: *creates, Deployment: {/spec/template/spec/containers/0/args: [--secret=root-ca]}}
    config: {strict: true}
    expect: {/files/Secret.root-ca: null}
  - passes: a serving certificate is made anew without harm
    add: [{apiVersion: v1, kind: Secret, metadata: {name: serving}}]
    edit: {Deployment: {/spec/template/spec/containers/0/args: [--secret=serving]}}
    config: {strict: true}
generate-aggregation-frozen:
  - fires: may create more ClusterRoles
    at: in.yaml#ClusterRole/aggregationRule
    fix: unsafe
    severity: error
    add: [{apiVersion: *rbac, kind: ClusterRole, metadata: {name: part, labels: {part: "true"}}, rules: [{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [create]}]}]
    edit: {ClusterRole: {/aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "true"}}]}}}
    config: {strict: true}
    expect: {/fates/ClusterRoleBinding.kettle: file}
generate-namespace-fixed:
  - fires: "`--trusted` names an account"
    at: in.yaml#Deployment/spec/template/spec/containers/0/args/0
    fix: unsafe
    edit: {Deployment: {/spec/template/spec/containers/0/args: ["--trusted=system:serviceaccount:kettle-system:kettle"]}}
    expect: {/container/args: ["--trusted=system:serviceaccount:$(POD_NAMESPACE):kettle"]}
generate-namespace-rewritten:
  - passes: a name that a rule grants is no address
    edit:
      ClusterRole: {/rules/-: {apiGroups: [""], resources: [secrets], resourceNames: [kettle.kettle-system.svc.keys], verbs: [get]}}
      Deployment: {/spec/template/spec/containers/0/args: &named [--secret=kettle.kettle-system.svc.keys]}
    expect: {/container/args: *named}
generate-fixed-ids:
  - passes: the recipe removes them
    edit: {Deployment: {/spec/template/spec/securityContext: {runAsUser: 1000, fsGroup: 1000, runAsNonRoot: true}}}
    config: {adapt: [removeFixedIds]}
    expect: {/pod/securityContext: {runAsNonRoot: true}}
config-patch-failed:
  - passes: flags and variables change by name, in each spelling
    edit:
      Deployment:
        /spec/template/spec/containers/0/command: [/manager, -v, "2"]
        /spec/template/spec/containers/0/args: [--peer=a, --enable-steam, serve, --peer, b, --tag=1, --tag=2, --, --v=9]
        /spec/template/spec/containers/0/env: [{name: OLD, value: a}, {name: MODE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    config:
      flags: [{deployment: kettle, remove: [--peer, --enable-steam], set: {--v: 4, --tag: "v{{ version }}", --quiet: null}}]
      env: [{deployment: kettle, remove: [OLD], set: {MODE: true}}]
    expect:
      /container/command: [/manager, -v=4]
      /container/args: [serve, --tag=v1.0.0, --quiet, --, --v=9]
      /container/env: [{name: MODE, value: "true"}]
  - fires: there is no Deployment `kettel`, only `kettle`
    at: "pkg/olmkit.yaml:2"
    config: {flags: [{deployment: kettel, set: {--v: 1}}]}
  - fires: there is no container `proxy`
    at: "pkg/olmkit.yaml:2"
    config: {env: [{deployment: kettle, container: proxy, set: {A: b}}]}
  - fires: is not the name of a flag
    at: "pkg/olmkit.yaml:2"
    config: {flags: [{deployment: kettle, set: {v: 1}}]}
  - fires: runs a shell script
    at: "pkg/olmkit.yaml:2"
    edit: {Deployment: {/spec/template/spec/containers/0/command: [/bin/sh, -c]}}
    config: {flags: [{deployment: kettle, set: {--v: 1}}]}
  - fires: is not one YAML or JSON map
    at: "pkg/olmkit.yaml:2"
    add: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {main.ini: a=b}}]
    config: {configFiles: [{configMap: settings, set: {a: c}}]}
config-entry-unused:
  - fires: has no `--gone` to remove
    at: "pkg/olmkit.yaml:3"
    config: {flags: [{deployment: kettle, remove: [--gone]}]}
  - fires: "`certificates` matches nothing"
    at: "pkg/olmkit.yaml:2"
    config: {certificates: [{deployment: kettle, path: /certs}]}
