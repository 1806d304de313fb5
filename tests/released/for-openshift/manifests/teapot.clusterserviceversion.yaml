apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "teapot.example.com/v1",
          "kind": "Teapot",
          "metadata": {
            "name": "breakfast"
          },
          "spec": {
            "cups": 4
          }
        }
      ]
    capabilities: Basic Install
    categories: Developer Tools
    containerImage: example.com/teapot@sha256:b5177e9d75a94f187a34e716d50ee5340e599466cab8ba79309367131664af8a
    createdAt: "2026-05-28T20:26:40Z"
    notes: https://example.com/1.1.0
    operatorframework.io/suggested-namespace: openshift-teapot
    operatorframework.io/suggested-namespace-template: |-
      {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {
          "labels": {
            "app.kubernetes.io/instance": "teapot",
            "app.kubernetes.io/part-of": "kitchen",
            "app.kubernetes.io/version": "1.1.0",
            "example.com/flavour": "openshift",
            "pod-security.kubernetes.io/enforce": "restricted"
          },
          "name": "openshift-teapot"
        }
      }
  labels:
    example.com/made-for: teapot.openshift-teapot
  name: teapot.v1.1.0
spec:
  customresourcedefinitions:
    owned:
    - description: One pot of tea.
      displayName: Teapot
      kind: Teapot
      name: teapots.teapot.example.com
      specDescriptors:
      - description: How many cups to brew.
        displayName: Cups
        path: cups
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      version: v1
  description: |
    Brews tea.

    - It is an example: it has no image.
  displayName: Teapot
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - teapot.example.com
          resources:
          - teapots
          verbs:
          - get
          - list
          - watch
          - update
        serviceAccountName: teapot
      deployments:
      - label:
          app.kubernetes.io/instance: teapot
          app.kubernetes.io/part-of: kitchen
          app.kubernetes.io/version: 1.1.0
          example.com/flavour: openshift
        name: teapot
        spec:
          replicas: 2
          selector:
            matchLabels:
              app: teapot
          template:
            metadata:
              labels:
                app: teapot
                app.kubernetes.io/instance: teapot
                app.kubernetes.io/part-of: kitchen
                app.kubernetes.io/version: 1.1.0
                example.com/flavour: openshift
            spec:
              containers:
              - args:
                - --events=http://events.teapot-system.svc
                env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                image: example.com/teapot@sha256:b5177e9d75a94f187a34e716d50ee5340e599466cab8ba79309367131664af8a
                name: manager
                ports:
                - containerPort: 9443
              securityContext:
                runAsNonRoot: true
              serviceAccountName: teapot
      permissions:
      - rules:
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - get
          - create
          - update
        serviceAccountName: teapot
    strategy: deployment
  installModes:
  - supported: false
    type: OwnNamespace
  - supported: false
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - tea
  - "yes"
  - "1.10"
  maintainers:
  - email: teapot@example.com
    name: Teapot project
  maturity: beta
  minKubeVersion: 1.29.0
  provider:
    name: Teapot project
  relatedImages:
  - image: example.com/strainer@sha256:81b606d142abedbb3bac2fe61696e322d75e04141e45c343c77080d60530c7db
    name: strainer
  - image: example.com/teapot@sha256:b5177e9d75a94f187a34e716d50ee5340e599466cab8ba79309367131664af8a
    name: manager
  replaces: teapot.v1.0.0
  version: 1.1.0
  webhookdefinitions:
  - admissionReviewVersions:
    - v1
    containerPort: 443
    deploymentName: teapot
    generateName: check.teapot.example.com
    rules:
    - apiGroups:
      - teapot.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - teapots
    sideEffects: None
    targetPort: 9443
    type: ValidatingAdmissionWebhook
    webhookPath: /check
