apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  annotations: {{- toYaml .Values.serviceAccount.annotations | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  url: {{ printf "db://worker:%s@db" .Values.password | quote }}
  header: Basic {{ printf "worker:%s" .Values.password | b64enc }}
  mode: batch
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
        checksum/account: {{ toYaml .Values.serviceAccount | sha256sum }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: worker
          image: busybox:1.37
          args: [--password={{ .Values.password }}]
