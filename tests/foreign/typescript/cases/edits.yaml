name: every edit of a property
transform: edits
resource:
  type: example:index:Thing
  props: {spec: {legacy: 1, password: abc, names: [Web, null], args: [middle]}}
expect:
  props:
    metadata: {labels: {example.com/team: shop}}
    spec: {password: {fn::secret: abc}, names: [web, null], args: [first, middle, last], replicas: 2, zones: [a]}
---
name: every edit of an option
transform: options
resource:
  type: example:index:Thing
  options: {retainOnDelete: true, deleteBeforeReplace: true}
expect:
  options: {retainOnDelete: true, protect: true, ignoreChanges: [spec.replicas]}
