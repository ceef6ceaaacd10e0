name: admission
description: >-
  The cluster's policy denies this Deployment. Its namespace is new, so with `runtime: yaml` the preview passes and the update
  fails half way. With inlay the preview fails.
runtime: inlay
transforms:
  - uses: admission
    with:
      policies: [./policies]
resources:
  shop:
    type: kubernetes:core/v1:Namespace
    properties:
      metadata:
        name: shop
        labels: {stage: production}
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata:
        name: web
        namespace: ${shop.metadata.name}
        annotations: {pulumi.com/skipAwait: "true"}
      spec:
        selector:
          matchLabels: {app: web}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
              - {name: web, image: "nginx:1.27"}
