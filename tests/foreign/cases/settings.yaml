name: each type of setting is read, and written back
transform: settings
with:
  at: spec.copy
  size: large
  ratio: 0.5
  anything: {token: {fn::secret: hush}}
  ports: [{containerPort: 80}]
  labels: {team: "a \"shop\"", later: {fn::unknown: null}}
resource: {type: "test:index:Thing"}
expect:
  props:
    spec:
      copy:
        at: spec.copy
        ratio: 0.5
        size: large
        anything: {token: {fn::secret: hush}}
        ports: [{containerPort: 80, protocol: TCP}]
        labels: {team: "a \"shop\"", later: {fn::unknown: null}}
---
name: settings that are left out take their defaults
transform: settings
with: {at: copy, ratio: 1, anything: 1}
resource: {type: "test:index:Thing"}
expect:
  props: {copy: {at: copy, ratio: 1, size: small, anything: 1, ports: [], labels: {}}}
---
name: an unknown setting has to be an output
transform: settings
with: {at: spec.copy, ratio: {fn::unknown: null}}
resource: {type: "test:index:Thing"}
expect: {error: a setting is unknown}
---
name: a setting that is not among its choices is refused
transform: settings
with: {at: spec.copy, size: huge}
resource: {type: "test:index:Thing"}
expect: {error: size}
---
name: a setting that the pack lacks is refused
transform: settings
with: {at: spec.copy, sizes: large}
resource: {type: "test:index:Thing"}
expect: {error: sizes}
