name: a secret is copied and joined without a grant
transform: secrets
with: {token: {fn::secret: abc}}
resource: {type: "example:index:Thing", props: {spec: {}}}
expect:
  props: {spec: {copy: {fn::secret: abc}, header: {fn::secret: Bearer abc}}}
---
name: reading a secret needs a grant
transform: secrets
with: {token: {fn::secret: abc}, read: true}
resource: {type: "example:index:Thing", props: {spec: {}}}
expect: {error: reads a secret}
---
name: what is computed from a secret is secret, and the edits before it are not
transform: secrets
allow: [secrets]
with: {token: {fn::secret: abc}, read: true}
resource: {type: "example:index:Thing", props: {spec: {length: 0}}}
expect:
  props: {spec: {length: {fn::secret: 3}, copy: {fn::secret: abc}, header: {fn::secret: Bearer abc}}}
