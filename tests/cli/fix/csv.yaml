# Kept by hand, in several styles.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: kettle.v1.0.0
  labels:
    tier: kitchen
  annotations:
    alm-examples: |
      [{"apiVersion": "kettle.example.com/v1", "kind": "Kettle", "metadata": {"name": "tea"}, "spec": {}}]

spec:
  displayName: Kettle # On the tile.
  version: 1.0.0
  minKubeVersion: 1.30.0   # The oldest that is tested.
  maturity: "1.10"
  installModes:
    - {type: OwnNamespace, supported: true}
    # Also for the whole house.
    - type: AllNamespaces
      supported: true
  customresourcedefinitions:
    owned:
      - {name: kettles.kettle.example.com, kind: Kettle, version: v1}
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: kettle
          rules:
            - {apiGroups: [kettle.example.com], resources: [kettles], verbs: [get, list, watch]}
      deployments:
        - name: kettle
          spec:
            replicas: 1
            selector: {matchLabels: {app: kettle}}
            template:
              metadata: {labels: {app: kettle}}
              spec:
                serviceAccountName: kettle # runs the manager
                containers:
                  - name: manager
                    image: example.com/kettle:1.0.0
