apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: toaster}
  template:
    metadata:
      labels: {app: toaster}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: manager
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-crumbs
  namespace: {{ .Release.Namespace }}
  annotations: {helm.sh/hook: post-delete}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sweep
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
