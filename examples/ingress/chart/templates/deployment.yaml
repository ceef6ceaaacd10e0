apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ingress.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "ingress.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ingress.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: controller
          image: nginx/nginx-ingress:{{ .Chart.AppVersion }}
          args:
            - -nginx-configmaps={{ .Release.Namespace }}/{{ .Release.Name }}
          ports:
            - {name: http, containerPort: 80}
