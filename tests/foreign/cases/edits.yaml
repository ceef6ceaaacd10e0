name: each kind of edit
transform: edits
resource:
  type: test:index:Thing
  props: {spec: {kept: 1, old: 1, token: hush, steps: [middle], env: [{name: a, value: 1}], flags: [-m]}}
expect:
  props:
    spec:
      kept: 1
      token: {fn::secret: hush}
      steps: [first, middle, last]
      env: [{name: a, value: 2, more: 4}]
      flags: [-a, "1", -m, -z, "1"]
      a.b/c: {"on": true}
      filled: 2
      tags: [x]
---
name: options
transform: options
resource:
  type: test:index:Thing
  options: {protect: true, retainOnDelete: true}
expect:
  props: {protected: true}
  options: {protect: true, customTimeouts: {create: 5m}, ignoreChanges: [spec.replicas]}
---
name: update leaves an unknown entry unknown
transform: update
resource:
  type: test:index:Thing
  props: {data: {a: low, b: UP, c: {fn::unknown: null}}}
expect:
  props: {data: {a: LOW, b: UP, c: {fn::unknown: null}}}
