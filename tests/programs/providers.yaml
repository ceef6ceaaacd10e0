name: providers
runtime: inlay
transforms: [{uses: patch-force, match: {namespace: usual}}]
resources:
  implicit:
    type: kubernetes:helm.sh/v4:Chart
    properties: {chart: ./chart}
  explicit:
    type: kubernetes:helm.sh/v4:Chart
    properties: {chart: ./chart}
    options: {provider: "${other}"}
  usual:
    type: pulumi:providers:kubernetes
    defaultProvider: true
    properties: {renderYamlToDirectory: usual, namespace: usual}
  other:
    type: pulumi:providers:kubernetes
    properties: {renderYamlToDirectory: other, namespace: other}
