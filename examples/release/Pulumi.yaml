name: release
description: A Helm Release whose objects are patched, though they never reach Pulumi's engine
runtime: inlay

transforms:
  - uses: images
    with:
      mirror: {docker.io: mirror.example.com/hub}
  - uses: omit
    match: {kind: ConfigMap, name: web-telemetry}

resources:
  web:
    type: kubernetes:helm.sh/v3:Release
    properties:
      name: web
      chart: ./chart
      namespace: default
      skipAwait: true # The mirror is made up, so no pod will become ready.
