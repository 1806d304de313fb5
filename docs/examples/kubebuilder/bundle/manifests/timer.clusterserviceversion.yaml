apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: timer.v1.0.0
  namespace: placeholder
  annotations:
    alm-examples: '[{"apiVersion": "kitchen.example.com/v1", "kind": "Timer", "metadata": {"name": "soft-boiled"}, "spec": {"minutes": 6}}]'
    containerImage: example.com/timer/operator:1.0.0
    createdAt: "2026-01-02T03:04:05Z"
spec:
  version: 1.0.0
  displayName: Timer
  description: Rings when the eggs are done.
  customresourcedefinitions:
    owned:
      - {name: timers.kitchen.example.com, version: v1, kind: Timer, displayName: Egg timer}
  installModes:
    - {type: OwnNamespace, supported: false}
    - {type: SingleNamespace, supported: false}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: timer-manager
          rules:
            - {apiGroups: [kitchen.example.com], resources: [timers], verbs: [get, list, watch]}
      deployments:
        - name: timer-manager
          spec:
            selector:
              matchLabels: {control-plane: timer}
            template:
              metadata:
                labels: {control-plane: timer}
              spec:
                serviceAccountName: timer-manager
                containers:
                  - {name: manager, image: "example.com/timer/operator:1.0.0"}
