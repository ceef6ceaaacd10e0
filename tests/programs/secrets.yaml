name: secrets
runtime: inlay
config:
  token: {type: string, secret: true}
transforms:
  - {uses: set, match: {name: map}, with: {props: {data.fromStep: "x${token}"}, secret: [data.marked]}}
variables:
  password: {fn::secret: hunter2}
resources:
  map:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: map}
      data:
        url: "db://${password}"
        encoded: {fn::toBase64: "${password}"}
        token: ${token}
        marked: hunter3
        plain: visible
  key:
    type: kubernetes:core/v1:Secret
    properties: {metadata: {name: key}, data: {key: {fn::toBase64: hunter4}}}
