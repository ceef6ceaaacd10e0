name: app
description: An ordinary program, which knows nothing of inlay
runtime: yaml

resources:
  app:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      skipAwait: true
      values:
        privileged: {node-agent: true, web: true} # The policy blocks `web` until this is false.
