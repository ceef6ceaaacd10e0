name: ingress
description: A Helm chart whose children are patched on their way to the cluster
runtime: inlay

transforms:
  - uses: patch-force
    match: {under: ingresscontroller}
  - uses: images
    match:
      type: kubernetes:apps/v1:Deployment
      labels: {app.kubernetes.io/instance: ingresscontroller}
    with:
      replace: {nginx/nginx-ingress: "nginx/nginx-ingress:2.3.1-patched"}

resources:
  ingresscontroller:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      namespace: default
      skipAwait: true # The patched image is made up, so no pod will become ready.
