apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: timer.v0.0.0, namespace: placeholder}
spec:
  displayName: Timer
  description: Rings when the eggs are done.
  customresourcedefinitions:
    owned:
      - {name: timers.kitchen.example.com, version: v1, kind: Timer, displayName: Egg timer}
  installModes:
    - {type: AllNamespaces, supported: true}
