name: config-group
runtime: inlay
transforms: [{uses: set, match: {kind: ConfigMap}, with: {defaults: {data.a: default}}}]
resources:
  group:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      resourcePrefix: all
      files: ["./manifests/*"]
      yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: text}
      objs: [{apiVersion: v1, kind: ConfigMap, metadata: {name: object, namespace: shop}, data: {gone: null}}]
