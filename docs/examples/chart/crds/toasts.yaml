apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: toasts.toaster.example.com}
spec:
  group: toaster.example.com
  names: {kind: Toast, plural: toasts}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: One slice.
          type: object
          properties:
            spec:
              type: object
              required: [shade]
              properties:
                shade: {type: string, enum: [pale, golden, dark]}
