apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/instance: teapot
    app.kubernetes.io/part-of: kitchen
    app.kubernetes.io/version: 1.1.0
    example.com/flavour: openshift
  name: teapots.teapot.example.com
spec:
  group: teapot.example.com
  names:
    kind: Teapot
    plural: teapots
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: One pot of tea.
        properties:
          spec:
            properties:
              cups:
                description: How many cups to brew.
                type: integer
            type: object
        type: object
    served: true
    storage: true
