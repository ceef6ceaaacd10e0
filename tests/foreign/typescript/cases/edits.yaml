name: every edit of a property
transform: edits
resource:
  type: example:index:Thing
  props:
    spec: {legacy: 1, password: abc, names: [Web, null], args: [middle]}
    env: [{name: a, value: 1}]
    flags: [-m]
expect:
  props:
    metadata: {labels: {example.com/team: shop}}
    spec: {password: {fn::secret: abc}, names: [web, null], args: [first, middle, last], replicas: 2, zones: [a]}
    env: [{name: a, value: 2, more: 4}]
    flags: [-a, "1", -m, -z, "1"]
---
name: every edit of an option
transform: options
resource:
  type: example:index:Thing
  options: {retainOnDelete: true, deleteBeforeReplace: true}
expect:
  options: {retainOnDelete: true, protect: true, ignoreChanges: [spec.replicas]}
