apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ingress.metadata" . | nindent 2 }}
