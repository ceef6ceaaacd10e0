name: languages
description: A chart patched by shared steps, from YAML
runtime: yaml

config:
  kubernetes:renderYamlToDirectory: {value: rendered} # Remove this to deploy to a cluster.

resources:
  platform:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: platform, namespace: default}
      data: {registry: registry.example.com}

  patches:
    type: inlay:index:Transforms
    properties:
      transforms:
        - uses: ../steps.yaml
          with:
            registry: ${platform.data["registry"]}
            replicas: 3

  ingress:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ../../ingress/chart
      namespace: default
    options:
      dependsOn:
        - ${patches}
