apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/instance: kettle
    app.kubernetes.io/part-of: kettle
    app.kubernetes.io/version: 0.2.0
  name: kettles.kettle.example.com
spec:
  group: kettle.example.com
  names:
    kind: Kettle
    plural: kettles
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Kettle keeps some water at one temperature.
        properties:
          spec:
            properties:
              celsius:
                default: 95
                description: The temperature to hold.
                type: integer
              litres:
                description: How much water to heat.
                maximum: 5
                minimum: 1
                type: integer
            required:
            - litres
            type: object
          status:
            properties:
              phase:
                description: Filling, Heating or Ready.
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1
    schema:
      openAPIV3Schema:
        description: A Kettle keeps some water at one temperature.
        properties:
          spec:
            properties:
              celsius:
                default: 95
                description: The temperature to hold.
                type: integer
              litres:
                description: How much water to heat.
                maximum: 5
                minimum: 1
                type: integer
            required:
            - litres
            type: object
          status:
            properties:
              phase:
                description: Filling, Heating or Ready.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
