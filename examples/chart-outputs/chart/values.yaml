replicas: 1
password: ""
serviceAccount:
  annotations: {}
