name: known values are computed
transform: combinators
with: {password: open}
resource:
  type: test:index:Thing
  props: {a: 1, b: 2, host: db}
expect:
  props: {a: 1, b: 2, host: db, total: 3, url: "db://open@db:5432", copy: open}
---
name: a secret is joined and copied without a grant
transform: combinators
with: {password: {fn::secret: hush}}
resource:
  type: test:index:Thing
  props: {a: 1, b: 2, host: db}
expect:
  props: {a: 1, b: 2, host: db, total: 3, url: {fn::secret: "db://hush@db:5432"}, copy: {fn::secret: hush}}
---
name: what is computed from an unknown is unknown
transform: combinators
with: {password: open}
resource:
  type: test:index:Thing
  props: {a: {fn::unknown: null}, b: 2, host: db}
expect:
  props: {a: {fn::unknown: null}, b: 2, host: db, total: {fn::unknown: null}, url: "db://open@db:5432", copy: open}
---
name: reading a secret needs a grant
transform: update
resource:
  type: test:index:Thing
  props: {data: {a: {fn::secret: hush}}}
expect: {error: it reads a secret}
---
name: secrets are read last, so other edits stay public
transform: update
allow: [secrets]
resource:
  type: test:index:Thing
  props: {data: {a: {fn::secret: hush}, b: open}}
expect:
  props: {data: {a: {fn::secret: HUSH}, b: OPEN}}
