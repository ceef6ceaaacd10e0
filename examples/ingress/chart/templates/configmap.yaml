apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ingress.metadata" . | nindent 2 }}
data:
  worker-processes: {{ quote .Values.workerProcesses }}
