name: each type of setting is read, with its defaults, and written back
transform: settings
with:
  at: spec.copy
  size: large
  surge: 25%
  anything: {token: {fn::secret: hush}}
  ports: [{containerPort: 80}]
  labels: {team: shop, later: {fn::unknown: null}}
resource: {type: "test:index:Thing"}
expect:
  props:
    spec:
      copy:
        at: spec.copy
        ratio: null
        size: large
        surge: 25%
        anything: {token: {fn::secret: hush}}
        ports: [{containerPort: 80, protocol: TCP}]
        labels: {team: shop, later: {fn::unknown: null}}
---
name: an unknown setting has to be an Output
transform: settings
with: {at: spec.copy, ratio: {fn::unknown: null}}
resource: {type: "test:index:Thing"}
expect: {error: does not declare that setting as an `Output`}
