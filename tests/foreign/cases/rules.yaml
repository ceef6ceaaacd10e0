name: a plain rule passes by saying nothing
transform: private
resource: {type: "test:index:Thing", props: {acl: private}}
expect: {}
---
name: its message is a finding
transform: private
resource: {type: "test:index:Thing", props: {acl: public}}
expect: {findings: [{rule: private, message: it is public}]}
---
name: an unknown leaves it undecided
transform: private
resource: {type: "test:index:Thing", props: {acl: {fn::unknown: null}}}
expect: {findings: [{rule: private, decided: false}]}
---
name: it judges a secret with `read-secrets`, and its message is withheld
transform: private
allow: [read-secrets]
resource: {type: "test:index:Thing", props: {acl: {fn::secret: public}}}
expect: {findings: [{rule: private, message: Things are private}]}
---
name: it cannot read one without a grant
transform: private
resource: {type: "test:index:Thing", props: {acl: {fn::secret: public}}}
expect: {error: it reads a secret}
---
name: a declared property can be added after a secret was read
transform: encrypt
allow: [read-secrets]
resource: {type: "test:index:Thing", props: {tags: {fn::secret: {tier: prod}}}}
expect: {props: {tags: {fn::secret: {tier: prod}}, encrypted: {fn::secret: true}}}
---
name: a pack that reads secrets still copies none
transform: update
allow: [read-secrets]
resource: {type: "test:index:Thing", props: {data: {a: {fn::secret: hush}}}}
expect: {error: it copies a secret}
