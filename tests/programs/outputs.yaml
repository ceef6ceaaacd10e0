name: outputs
runtime: inlay
transforms:
  - {uses: patch-force, match: {labels: {owner: "*/first"}}}
variables:
  alias: ${first}
resources:
  second:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: second, labels: {owner: "${first.id}"}}
      data: {urn: "${first.urn}", text: "of ${alias.metadata.name}", joined: {fn::join: ["", [a, "${first.id}"]]}}
  first:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {name: first}}
outputs:
  id: ${second.id}
