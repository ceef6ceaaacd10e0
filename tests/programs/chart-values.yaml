name: chart-values
runtime: inlay
transforms:
  - {uses: images, with: {mirror: {docker.io: m.test/hub}}}
  - {uses: set, match: {type: "kubernetes:helm.sh/v4:Chart", name: web}, with: {props: {values.replicas: 7}}}
resources:
  web:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      namespace: shop
      skipAwait: true
      valueYamlFiles: [{fn::fileAsset: ./values.yaml}, {fn::stringAsset: "replicas: 5"}]
  renamed:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      name: release
      resourcePrefix: ""
      values: {workerProcesses: {fn::stringAsset: from-asset}}
      postRenderer: {command: sed, args: [s/80/8080/]}
