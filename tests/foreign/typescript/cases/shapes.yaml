name: a field that the shape lacks is not read
transform: shapes
resource:
  type: example:index:Thing
  props: {spec: {host: web, listener: {port: 443, key: {fn::secret: abc}}}}
expect:
  props:
    spec:
      host: web
      listener: {port: 443, key: {fn::secret: abc}}
      upper: WEB
      pair: [web, 443]
      all: 444/tcp
      address: web:443
      secure: web
---
name: only what needs an unknown is unknown
transform: shapes
resource:
  type: example:index:Thing
  props: {spec: {host: {fn::unknown: null}, listener: {port: 80}}}
expect:
  props:
    spec:
      host: {fn::unknown: null}
      listener: {port: 80}
      upper: {fn::unknown: null}
      pair: {fn::unknown: null}
      all: 81/tcp
      address: {fn::unknown: null}
