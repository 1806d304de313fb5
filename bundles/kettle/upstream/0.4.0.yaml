# The install manifests of Kettle 0.4.0, an operator made up for olmkit's manual and tests.
apiVersion: v1
kind: Namespace
metadata:
  name: kettle-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kettles.kettle.example.com
spec:
  group: kettle.example.com
  names: {kind: Kettle, plural: kettles}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: false
      storage: false
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: A Kettle keeps some water at one temperature.
          type: object
          properties:
            spec:
              type: object
              required: [litres]
              properties:
                litres: {type: integer, minimum: 1, maximum: 5, description: How much water to heat.}
                celsius: {type: integer, default: 95, description: The temperature to hold.}
            status:
              type: object
              properties:
                phase: {type: string, description: "Filling, Heating or Ready."}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: A Kettle keeps some water at one temperature.
          type: object
          properties:
            spec:
              type: object
              required: [litres]
              properties:
                litres: {type: integer, minimum: 1, maximum: 5, description: How much water to heat.}
                celsius: {type: integer, default: 95, description: The temperature to hold.}
                whistle: {type: boolean, description: Record an event when the water is ready.}
            status:
              type: object
              properties:
                phase: {type: string, description: "Filling, Heating or Ready."}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: kettle, namespace: kettle-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kettle
rules:
  - {apiGroups: [kettle.example.com], resources: [kettles], verbs: [get, list, watch]}
  - {apiGroups: [kettle.example.com], resources: [kettles/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kettle
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kettle}
subjects:
  - {kind: ServiceAccount, name: kettle, namespace: kettle-system}
---
apiVersion: v1
kind: Service
metadata: {name: kettle, namespace: kettle-system}
spec:
  selector: {app: kettle}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kettle, namespace: kettle-system}
spec:
  selector:
    matchLabels: {app: kettle}
  template:
    metadata:
      labels: {app: kettle}
    spec:
      serviceAccountName: kettle
      containers:
        - name: manager
          image: example.com/kettle/operator:0.4.0
          args: ["--advertise=http://kettle.kettle-system.svc"]
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
