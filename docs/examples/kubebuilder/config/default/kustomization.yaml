namespace: timer-system
namePrefix: timer-
resources: [operator.yaml, rbac.yaml]
