name: timeouts
runtime: inlay
resources:
  settings:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {name: settings}}
    # The YAML host warns of a timeout that it does not know, and goes on.
    options: {customTimeouts: {create: 1m, launch: 2m}}
