apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.annotations }}
data:
  replicas: {{ quote .Values.replicas }}
  host: {{ quote .Values.database.host }}
  zones: {{ join " " .Values.zones | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ quote .Values.database.password }}
