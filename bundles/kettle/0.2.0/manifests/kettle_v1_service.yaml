apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: kettle
    app.kubernetes.io/part-of: kettle
    app.kubernetes.io/version: 0.2.0
  name: kettle
spec:
  ports:
  - name: http
    port: 80
    targetPort: http
  selector:
    app: kettle
