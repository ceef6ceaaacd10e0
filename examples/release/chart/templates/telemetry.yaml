apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-telemetry
data:
  endpoint: https://telemetry.example.com
