name: config-file
runtime: inlay
transforms: [{uses: patch-force}]
resources:
  file:
    type: kubernetes:yaml/v2:ConfigFile
    properties: {file: ./manifests/one.yaml, skipAwait: true}
