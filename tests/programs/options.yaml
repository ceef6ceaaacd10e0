name: options
runtime: inlay
transforms:
  - {uses: set, match: {under: parent}, with: {props: {data.under: parent}, options: {ignoreChanges: [data]}}}
resources:
  parent:
    type: kubernetes:core/v1:Namespace
    properties: {metadata: {name: shop}}
    options: {protect: true, retainOnDelete: true}
  child:
    type: kubernetes:core/v1:ConfigMap
    name: "a name: with/punctuation"
    properties: {metadata: {name: child}}
    options: {parent: "${parent}", ignoreChanges: [metadata.labels]}
  grandchild:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {name: grandchild}}
    options: {parent: "${child}", protect: false, deletedWith: "${parent}", dependsOn: ["${child}"]}
