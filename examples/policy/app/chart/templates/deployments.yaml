{{- range $name, $privileged := .Values.privileged }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      containers:
        - name: main
          image: busybox:1.37
          securityContext: {privileged: {{ $privileged }}}
{{- end }}
