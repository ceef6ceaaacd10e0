apiVersion: v1
kind: Service
metadata:
  {{- include "ingress.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "ingress.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
