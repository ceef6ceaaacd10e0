name: settings that are left out take their defaults
transform: settings
with: {at: spec.given}
resource: {type: "example:index:Thing"}
expect:
  props: {spec: {given: {size: small, ports: []}}}
---
name: an output or a value passes through, secret or unknown
transform: settings
with:
  at: spec.given
  size: large
  ratio: 0.5
  ports: [{port: 80}, {port: 22, open: false}]
  labels: {team: shop, token: {fn::secret: abc}, zone: {fn::unknown: null}}
  extra: [1, {a: null}]
resource: {type: "example:index:Thing"}
expect:
  props:
    spec:
      given:
        size: large
        ratio: 0.5
        ports: [{port: 80, open: true}, {port: 22, open: false}]
        labels: {team: shop, token: {fn::secret: abc}, zone: {fn::unknown: null}}
        extra: [1, {a: null}]
---
name: a setting that is not an output must be known
transform: settings
with: {at: spec.given, ratio: {fn::unknown: null}}
resource: {type: "example:index:Thing"}
expect: {error: a setting is unknown}
