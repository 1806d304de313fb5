openshift-fixed-id:
  - {fires: "`fsGroup: 1337`", at: pod/securityContext/fsGroup, pod: &fixed {/securityContext/fsGroup: 1337}, args: &openshift [--openshift-version, "4.18"]}
  - {fires: "`runAsUser: 65532`", at: container/securityContext/runAsUser, container: &user {/securityContext/runAsUser: 65532}, args: [--suite, community]}
  - {passes: OpenShift is no target, pod: *fixed}
  - passes: the account may use a constraint
    pod: *fixed
    args: *openshift
    csv: &nonroot
      /spec/install/spec/permissions/0/rules/-:
        {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [nonroot], verbs: [use]}
  - {fires: runs as root, at: container/securityContext/runAsUser, container: {/securityContext/runAsUser: 0}, csv: *nonroot, args: *openshift}
  - {passes: a user namespace has its own range, container: *user, pod: {/hostUsers: false}, args: [--platform, openshift-4.20]}
  - {fires: "`runAsUser: 65532`", at: container/securityContext/runAsUser, container: *user, pod: {/hostUsers: false}, args: [--platform, openshift-4.19]}
  - passes: a binding names the account as a user
    pod: *fixed
    args: &in-a-namespace [--platform, openshift-4.18, --namespace, tea]
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: kettle-nonroot}
        roleRef: &role {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:nonroot-v2"}
        subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:serviceaccount:tea:kettle"}]
  - fires: "`fsGroup: 1337`"
    at: pod/securityContext/fsGroup
    pod: *fixed
    args: *in-a-namespace
    files:
      manifests/binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: kettle-nonroot}
        roleRef: *role
        subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: kettle}]
openshift-seccomp:
  - {fires: OpenShift 4.10, at: container/securityContext/seccompProfile/type, container: &profile {/securityContext/seccompProfile/type: RuntimeDefault}, args: [--openshift-version, "4.10"]}
  - {fires: the constraint `nonroot`, at: container/securityContext/seccompProfile/type, container: *profile, pod: *fixed, csv: *nonroot, args: *openshift}
  - {fires: "`Unconfined`", at: container/securityContext/seccompProfile/type, container: {/securityContext/seccompProfile/type: Unconfined}, args: *openshift}
  - {passes: the default constraint admits it, container: *profile, csv: *nonroot, args: *openshift}
openshift-pod-privilege:
  - {fires: a privileged container, at: container/securityContext/privileged, container: &privileged {/securityContext/privileged: true}, args: *openshift}
  - {fires: "`hostNetwork`", at: pod/hostNetwork, pod: {/hostNetwork: true}, csv: *nonroot, args: *openshift}
  - {fires: "`hostPath` volume", at: pod/volumes/0/hostPath, pod: {/volumes: [{name: a, hostPath: {path: /var}}]}, args: *openshift}
  - {fires: "`NET_ADMIN`", at: container/securityContext/capabilities/add/0, container: {/securityContext/capabilities/add: [NET_ADMIN]}, args: *openshift}
  - {fires: "`csi` volume", at: pod/volumes/0/csi, pod: &csi {/volumes: [{name: a, csi: {driver: example.com}}]}, args: [--platform, openshift-4.12]}
  - {passes: later releases allow the volume, pod: *csi, args: *openshift}
  - {passes: the default allows this one, container: {/securityContext/capabilities/add: [NET_BIND_SERVICE]}, args: *openshift}
  - passes: the account may use any constraint
    container: *privileged
    args: *openshift
    csv:
      /spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use]}
  - passes: a constraint of the operator's own may allow anything
    container: *privileged
    args: *openshift
    csv:
      /spec/install/spec/permissions/0/rules/-:
        {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [kettle], verbs: [use]}
openshift-max-version-exceeded:
  - fires: rules out OpenShift 4.19
    at: metadata/properties.yaml#/properties/0
    files: {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: "4.18"}]}}
    args: [--platform, openshift-4.19]
  - passes: 4.23 and 5.0 are one release
    files: {metadata/properties.yaml: {properties: [{type: olm.maxOpenShiftVersion, value: "4.23"}]}}
    args: [--openshift-version, "5.0"]
openshift-feature-unsupported:
  - fires: only from 4.20 on
    at: manifests/a.yaml#/kind
    files: &plugin {manifests/a.yaml: {apiVersion: console.openshift.io/v1, kind: ConsolePlugin, metadata: {name: a}}}
    args: *openshift
  - {passes: this release has it, files: *plugin, args: [--platform, openshift-4.20]}
  - fires: NetworkPolicy
    at: manifests/a.yaml#/kind
    severity: warning
    files: {manifests/a.yaml: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {}}}}
    args: *openshift
  - {fires: webhooks only from 4.21 on, at: csv/spec/webhookdefinitions, csv: &hook {/spec/webhookdefinitions: [{generateName: a}]}, args: [--platform, openshift-4.20-olm-v1]}
  - {passes: OLM v0 has always had webhooks, csv: *hook, args: [--platform, openshift-4.20]}
