apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: timers.kitchen.example.com}
spec:
  group: kitchen.example.com
  names: {kind: Timer, plural: timers}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                minutes: {type: integer}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: manager}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  selector:
    matchLabels: {control-plane: timer}
  template:
    metadata:
      labels: {control-plane: timer}
    spec:
      serviceAccountName: manager
      containers:
        - {name: manager, image: "controller:latest"}
