name: blog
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
        replicas: 1
        selector: {matchLabels: {app: blog}}
        template:
          metadata: {labels: {app: blog}}
          spec:
            containers: [{name: web, image: "nginx:1.27"}]
