generate-role-unknown:
  - fires: ClusterRole `view`, which the source does not define
    at: in.yaml#ClusterRoleBinding/roleRef/name
    fix: unsafe
    add:
      - &view
        apiVersion: &rbac rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: viewer}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
        subjects: &own [{kind: ServiceAccount, name: kettle, namespace: kettle-system}]
    expect:
      /files/ClusterRoleBinding.viewer/subjects: *own
      /config/keepBindings/0/breaks: kettle lacks the rights of ClusterRole view unless the operator is installed in the suggested namespace
  - passes: the configuration gives its rules
    add: [*view]
    config: {roles: {view: [&pods {apiGroups: [""], resources: [pods], verbs: [get]}]}}
    expect: {/install/clusterPermissions/0/rules/3: *pods, /files/ClusterRoleBinding.viewer: null}
generate-authentication-reader:
  - fires: read a ConfigMap in `kube-system`
    at: in.yaml#RoleBinding/metadata/name
    fix: unsafe
    add:
      - &reader
        apiVersion: *rbac
        kind: RoleBinding
        metadata: {name: reader, namespace: kube-system}
        roleRef: {kind: Role, name: extension-apiserver-authentication-reader}
        subjects: *own
    expect: {/install/clusterPermissions/0/rules/3/resourceNames: [extension-apiserver-authentication]}
  - passes: OLM makes it for a serving Deployment
    add:
      - *reader
      - apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.steam.example.com}
        spec: {group: steam.example.com, version: v1, service: {name: kettle, namespace: kettle-system, port: 80}}
    config: {apiServices: [{group: steam.example.com, name: puffs, kind: Puff}]}
    expect: {/fates/RoleBinding.reader: replaced}
generate-cluster-admin:
  - fires: to `kettle`
    at: in.yaml#ClusterRoleBinding/roleRef/name
    edit: {ClusterRoleBinding: {/roleRef/name: cluster-admin}}
    expect:
      /install/clusterPermissions/0/rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}, {nonResourceURLs: ["*"], verbs: ["*"]}]
      /fates/ClusterRole.kettle: file
  - passes: the delegator's rules are known too
    edit: {ClusterRoleBinding: {/roleRef/name: "system:auth-delegator"}}
    expect: {/install/clusterPermissions/0/rules/0/resources: [tokenreviews]}
generate-aggregation-frozen:
  - fires: is aggregated
    at: in.yaml#ClusterRole/aggregationRule
    edit: {ClusterRole: {/aggregationRule/clusterRoleSelectors: [{matchLabels: {level: one}}]}}
    add:
      - {apiVersion: *rbac, kind: ClusterRole, metadata: {name: middle, labels: {level: one}}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {level: two}}]}}
      - {apiVersion: *rbac, kind: ClusterRole, metadata: {name: leaf, labels: {level: two}}, rules: [*pods]}
    expect: {/install/clusterPermissions/0/rules: [*pods], /fates/ClusterRole.leaf: file}
  - passes: a role that only adds to others stays a file, with its label
    edit: {ClusterRole: {/metadata/labels/rbac.authorization.k8s.io~1aggregate-to-view: "true"}}
    expect: {/files/ClusterRole.kettle/metadata/labels/rbac.authorization.k8s.io~1aggregate-to-view: "true"}
generate-binding-kept:
  - fires: only in the namespace `kitchen`
    at: in.yaml#ClusterRoleBinding/metadata/name
    config: {namespace: kitchen, keepBindings: &keep [{target: {name: kettle}, reason: by choice}]}
    expect: {/files/ClusterRoleBinding.kettle/subjects/0/namespace: kitchen, /fates/ClusterRole.kettle: file}
  - fires: "`system:serviceaccounts:kettle-system`"
    at: in.yaml#ClusterRoleBinding/subjects/1/name
    edit: {ClusterRoleBinding: {/subjects/-: {kind: Group, name: "system:serviceaccounts:kettle-system"}}}
  - passes: a kept RoleBinding follows the install
    edit: &namespaced {ClusterRoleBinding: {/kind: RoleBinding}}
    config: {keepBindings: *keep}
    expect: {/files/RoleBinding.kettle/subjects: [{kind: ServiceAccount, name: kettle}], /install/permissions/0/rules: []}
generate-subject-broad:
  - fires: "`system:authenticated`"
    at: in.yaml#ClusterRoleBinding/subjects/1/name
    edit: {ClusterRoleBinding: {/subjects/-: {kind: Group, name: "system:authenticated"}}}
  - passes: a foreign account stays in a file with the role, and the own one leaves it
    edit: {ClusterRoleBinding: {/subjects/-: &foreign {kind: ServiceAccount, name: scraper, namespace: monitoring}}}
    expect: {/files/ClusterRoleBinding.kettle/subjects: [*foreign], /fates/ClusterRole.kettle: file, /install/clusterPermissions/0/serviceAccountName: kettle}
  - passes: a namesake in another namespace is not the operator's own
    edit: {ClusterRoleBinding: {/subjects: &namesake [{kind: ServiceAccount, name: kettle, namespace: pantry}]}}
    expect: {/files/ClusterRoleBinding.kettle/subjects: *namesake, /install/clusterPermissions: null}
generate-grant-omitted:
  - fires: no longer lists `ghost`
    at: in.yaml#ClusterRoleBinding/subjects
    edit: {ClusterRoleBinding: {/subjects/-: {kind: ServiceAccount, name: ghost, namespace: kettle-system}}}
    expect: {/install/clusterPermissions/1: null, /files/ClusterRoleBinding.kettle: null}
  - fires: non-resource URLs
    at: in.yaml#RoleBinding/roleRef/name
    edit: {ClusterRoleBinding: {/kind: RoleBinding}, ClusterRole: {/rules: [{nonResourceURLs: [/metrics], verbs: [get]}, *pods]}}
    expect: {/install/permissions/0/rules: [*pods]}
  - passes: an account named as a user is own
    edit: {ClusterRoleBinding: {/subjects: [{kind: User, name: "system:serviceaccount:kettle-system:kettle"}]}}
    expect: {/fates/ClusterRoleBinding.kettle: inlined}
  - passes: with no namespace on the objects, the subjects tell it
    edit:
      Namespace: {/metadata/name: myproject}
      ServiceAccount: {/metadata/namespace: ~remove}
      Service: {/metadata/namespace: ~remove}
      Deployment: {/metadata/namespace: ~remove}
      ClusterRoleBinding: {/subjects/0/namespace: myproject}
    expect: {/fates/ClusterRoleBinding.kettle: inlined, /csv/metadata/annotations/operatorframework.io~1suggested-namespace: null}
generate-default-account:
  - fires: other pods share
    at: in.yaml#ClusterRoleBinding/metadata/name
    edit: {Deployment: {/spec/template/spec/serviceAccountName: ~remove}, ClusterRoleBinding: {/subjects/0/name: default}}
    expect: {/fates/ServiceAccount.kettle: file}
  - passes: an account with no rules still gets an entry
    edit: {ClusterRoleBinding: {/subjects: []}}
    expect: {/install/permissions: [{serviceAccountName: kettle, rules: []}]}
generate-permissions-promoted:
  - fires: on events, kettles and kettles/status hold in every namespace
    at: in.yaml#RoleBinding/metadata/name
    edit: *namespaced
  - passes: only AllNamespaces promotes
    edit: *namespaced
    config: {installModes: [OwnNamespace]}
generate-role-bound-by-name:
  - fires: may bind `view` by name
    at: in.yaml#ClusterRole/metadata/name
    edit: &binder {ClusterRole: {/rules/-: {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [create]}}}
    add: &delegated [*view, {apiVersion: *rbac, kind: ClusterRole, metadata: {name: view}, rules: [*pods]}]
  - passes: the role is kept
    edit: *binder
    add: *delegated
    config: {keepRoles: [view]}
    expect: {/files/ClusterRole.view/rules: [*pods], /fates/ClusterRoleBinding.viewer: inlined}
