name: letter-case
runtime: inlay
transforms:
  - {uses: patch-force}
Configuration:
  tag: {Type: String, Default: "1.50"}
  stackName: {Type: String, Default: "${pulumi.stack}"}
  hidden: {Type: String, Default: hunter2, Secret: true}
Variables:
  joined: {Fn::Join: ["-", ["${stackName}", "${tag}"]]}
Resources:
  child:
    TYPE: kubernetes:core/v1:ConfigMap
    Name: renamed
    Properties:
      metadata: {name: child, namespace: "${space.metadata.name}"}
      data: {tag: "${tag}", joined: "${joined}"}
    Options: {Parent: "${space}", RetainOnDelete: true}
  space:
    Type: kubernetes:core/v1:Namespace
    Properties: {metadata: {name: demo}}
Outputs:
  joined: ${joined}
  hidden: ${hidden}
