package: flux
namespace: flux-system
source:
  url: https://github.com/fluxcd/flux2/releases/download/v{{ version }}/install.yaml
channels: [stable]
# The published releases support all four, and dropping one fails the upgrade where it is in use.
installModes: [OwnNamespace, SingleNamespace, MultiNamespace, AllNamespaces]
labels:
  app.kubernetes.io/part-of: flux
csv:
  displayName: Flux
  description: {file: description.md}
  icon: {file: icon.svg}
  keywords: [flux, gitops, helm, kustomize]
  provider: {name: Flux project, url: "https://fluxcd.io"}
  maintainers: [{name: Flux project, email: cncf-flux-dev@lists.cncf.io}]
  links:
    - {name: Documentation, url: "https://fluxcd.io/flux/"}
    - {name: Source, url: "https://github.com/fluxcd/flux2"}
  maturity: stable
  mainDeployment: source-controller
  annotations:
    capabilities: Seamless Upgrades
    categories: Integration & Delivery
    description: Keeps a cluster in step with configuration in Git, OCI registries and Helm repositories.
    repository: https://github.com/fluxcd/flux2
    support: Flux community

targets:
  # OpenShift assigns user and group IDs itself. Its restricted-v2 constraint wants the default seccomp profile.
  openshift:
    patches:
      - target: {kind: Deployment}
        patch:
          spec:
            template:
              spec:
                securityContext: {fsGroup: null, runAsUser: null, runAsGroup: null}
                containers:
                  - name: manager
                    securityContext: {runAsUser: null, runAsGroup: null, seccompProfile: {type: RuntimeDefault}}

  # Multi-tenancy lockdown. The root Kustomization must then set `serviceAccountName: kustomize-controller`,
  # so turning this on in an upgrade breaks existing users.
  lockdown:
    patches:
      - target: {kind: Deployment, name: (kustomize|helm|notification|image-reflector|image-automation)-controller}
        patch: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --no-cross-namespace-refs=true}]
      - target: {kind: Deployment, name: kustomize-controller}
        patch: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --no-remote-bases=true}]
      - target: {kind: Deployment, name: (kustomize|helm)-controller}
        patch: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --default-service-account=default}]
