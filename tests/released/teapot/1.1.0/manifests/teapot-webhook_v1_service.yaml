apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: teapot
    app.kubernetes.io/part-of: kitchen
    app.kubernetes.io/version: 1.1.0
  name: teapot-webhook
spec:
  ports:
  - port: 443
    targetPort: 9443
  selector:
    app: teapot
