name: shop
runtime: yaml
resources:
  files: # This provider writes manifests to a folder, so the example needs no cluster.
    type: pulumi:providers:kubernetes
    defaultProvider: true
    properties: {renderYamlToDirectory: rendered}
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      spec:
        replicas: 3
        selector: {matchLabels: {app: shop}}
        template:
          metadata: {labels: {app: shop}}
          spec:
            containers: [{name: web, image: "nginx:1.27"}]
