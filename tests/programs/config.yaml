name: config
runtime: inlay
config:
  greeting: {type: string, default: hello}
  replicas: {type: integer, default: 2}
  big: {type: integer}
  zones: {type: array, items: {type: string}}
  digits: {type: string}
  version: {type: string, default: "1.50"}
  debug: {type: boolean, default: false}
transforms:
  - {uses: set, with: {props: {metadata.labels.stack: "${pulumi.project}-${pulumi.stack}-${greeting}"}}}
variables:
  free: hidden by the config of its name
resources:
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata:
        name: web
        annotations: {text: "${greeting} ${replicas} ${debug} ${big} ${zones[1]}", digits: "${digits}", free: "is ${free} ${version}"}
      spec:
        replicas: ${replicas}
        paused: ${debug}
        selector: {matchLabels: {app: web}}
        template: {spec: {containers: [{name: web, image: nginx, args: "${zones}"}]}}
