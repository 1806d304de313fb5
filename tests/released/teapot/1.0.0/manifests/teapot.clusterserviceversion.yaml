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
    containerImage: example.com/teapot@sha256:39a36ad00ed1f030db0191bac15ddb35ae5d5a6ab1c58840e945ea033d1affe4
    createdAt: "2026-05-28T20:26:40Z"
    notes: https://example.com/1.0.0
    operatorframework.io/suggested-namespace: teapot-system
    operatorframework.io/suggested-namespace-template: |-
      {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {
          "labels": {
            "app.kubernetes.io/instance": "teapot",
            "app.kubernetes.io/part-of": "kitchen",
            "app.kubernetes.io/version": "1.0.0",
            "pod-security.kubernetes.io/enforce": "restricted"
          },
          "name": "teapot-system"
        }
      }
  labels:
    example.com/made-for: teapot.teapot-system
  name: teapot.v1.0.0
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
        serviceAccountName: teapot
      deployments:
      - label:
          app.kubernetes.io/instance: teapot
          app.kubernetes.io/part-of: kitchen
          app.kubernetes.io/version: 1.0.0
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
                app.kubernetes.io/version: 1.0.0
            spec:
              containers:
              - args:
                - --events=http://events.teapot-system.svc
                env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                image: example.com/teapot@sha256:39a36ad00ed1f030db0191bac15ddb35ae5d5a6ab1c58840e945ea033d1affe4
                name: manager
                ports:
                - containerPort: 9443
              securityContext:
                runAsNonRoot: true
                runAsUser: 1000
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
  - image: example.com/strainer@sha256:56867a7ade6804ae15e2120abd384702a80c18c6234b9bae8618fcffbef1a613
    name: strainer
  - image: example.com/teapot@sha256:39a36ad00ed1f030db0191bac15ddb35ae5d5a6ab1c58840e945ea033d1affe4
    name: manager
  version: 1.0.0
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
