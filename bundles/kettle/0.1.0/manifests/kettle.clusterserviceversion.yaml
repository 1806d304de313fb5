apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "kettle.example.com/v1alpha1",
          "kind": "Kettle",
          "metadata": {
            "name": "green-tea"
          },
          "spec": {
            "celsius": 80,
            "litres": 1
          }
        }
      ]
    capabilities: Basic Install
    categories: Developer Tools
    containerImage: example.com/kettle/operator:0.1.0
    description: Heats water on request.
    operatorframework.io/suggested-namespace: kettle-system
    operatorframework.io/suggested-namespace-template: |-
      {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {
          "labels": {
            "app.kubernetes.io/instance": "kettle",
            "app.kubernetes.io/part-of": "kettle",
            "app.kubernetes.io/version": "0.1.0"
          },
          "name": "kettle-system"
        }
      }
    repository: https://example.com/kettle
    support: Kettle project
  labels:
    app.kubernetes.io/instance: kettle
    app.kubernetes.io/part-of: kettle
    app.kubernetes.io/version: 0.1.0
  name: kettle.v0.1.0
spec:
  customresourcedefinitions:
    owned:
    - description: A Kettle keeps some water at one temperature.
      displayName: Kettle
      kind: Kettle
      name: kettles.kettle.example.com
      specDescriptors:
      - description: The temperature to hold.
        displayName: Celsius
        path: celsius
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: How much water to heat.
        displayName: Litres
        path: litres
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      statusDescriptors:
      - description: Filling, Heating or Ready.
        displayName: Phase
        path: phase
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.phase
      version: v1alpha1
  description: Kettle keeps water at the temperature that each Kettle resource asks for. It is an example, and has no image.
  displayName: Kettle
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTE0IDU0bDUtMzBoMjJsNSAzMHpNMTkgMjRhMTEgMTEgMCAwIDEgMjIgME00NCA0MGwxMi0xMiIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjYjU1MzJhIiBzdHJva2Utd2lkdGg9IjUiIHN0cm9rZS1saW5lam9pbj0icm91bmQiLz48L3N2Zz4K
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - kettle.example.com
          resources:
          - kettles
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - kettle.example.com
          resources:
          - kettles/status
          verbs:
          - patch
        serviceAccountName: kettle
      deployments:
      - label:
          app.kubernetes.io/instance: kettle
          app.kubernetes.io/part-of: kettle
          app.kubernetes.io/version: 0.1.0
        name: kettle
        spec:
          selector:
            matchLabels:
              app: kettle
          template:
            metadata:
              labels:
                app: kettle
                app.kubernetes.io/instance: kettle
                app.kubernetes.io/part-of: kettle
                app.kubernetes.io/version: 0.1.0
            spec:
              containers:
              - args:
                - --advertise=http://kettle.$(POD_NAMESPACE).svc
                env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: example.com/kettle/operator:0.1.0
                name: manager
                ports:
                - containerPort: 8080
                  name: http
                resources:
                  requests:
                    cpu: 10m
                    memory: 32Mi
              serviceAccountName: kettle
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
  - example
  - tea
  links:
  - name: Home
    url: https://example.com/kettle
  maintainers:
  - email: kettle@example.com
    name: Kettle project
  minKubeVersion: 1.29.0
  provider:
    name: olmkit
  relatedImages:
  - image: example.com/kettle/operator:0.1.0
    name: manager
  version: 0.1.0
