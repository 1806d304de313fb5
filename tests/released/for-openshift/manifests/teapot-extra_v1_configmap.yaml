apiVersion: v1
data:
  "true": "off"
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/instance: teapot
    app.kubernetes.io/part-of: kitchen
    app.kubernetes.io/version: 1.1.0
    example.com/flavour: openshift
  name: teapot-extra
