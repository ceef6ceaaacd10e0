name: names nest, with escaped dots and indices
with:
  set:
    - {name: 'ingress.annotations.example\.com/x', value: a}
    - {name: "hosts[1].name", value: b}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      ingress: {annotations: {example.com/x: a}}
      hosts: [null, {name: b}]
---
name: values have the types that Helm gives them
with:
  set:
    - {name: auto, value: "true"}
    - {name: text, value: true, type: string}
    - {name: count, value: "3"}
    - {name: padded, value: "007"}
    - {name: comma, value: 'a\,b'}
    - {name: braces, value: "{a,b}"}
    - {name: literal, value: "{a,b}", type: literal}
    - {name: gone, value: "null"}
  set_list:
    - {name: list, value: [a, b]}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  notes: [{path: values.gone}]
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      auto: true
      text: "true"
      count: 3
      padded: "007"
      comma: a,b
      braces: [a, b]
      literal: "{a,b}"
      gone: null
      list: [a, b]
---
name: each argument overrides the one before, and all override the Release's own
with:
  set_sensitive: [{name: at.e, value: sensitive}]
  set_list: [{name: at.d, value: [list]}, {name: at.e, value: [list]}]
  set: [{name: at.c, value: set}, {name: at.d, value: set}, {name: "ports[1]", value: 8443}]
  values:
    - "at: {a: first, b: first}\nports: [80, 443]"
    - "at: {b: second, c: second}"
resource:
  type: kubernetes:helm.sh/v3:Release
  props: {values: {at: {own: kept, a: own}}}
expect:
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      at: {own: kept, a: first, b: second, c: set, d: [list], e: {fn::secret: sensitive}}
      ports: [80, 8443]
---
name: only secret leaves are secret, and the map to which a secret text adds a key
with:
  values: ["{db: {host: h}, auth: {user: u}}", {fn::secret: "auth: {token: t}"}]
  set: [{name: db.user, value: app}]
  set_list: [{name: keys, value: [open, {fn::secret: shut}]}]
  set_sensitive:
    - {name: db.password, value: {fn::secret: "p,w=d"}}
    - {name: db.pin, value: {fn::secret: "1234"}}
    - {name: db.code, value: {fn::secret: "1234"}, type: string}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      db:
        host: h
        user: app
        password: {fn::secret: "p,w=d"}
        pin: {fn::secret: 1234}
        code: {fn::secret: "1234"}
      auth: {fn::secret: {user: u, token: {fn::secret: t}}}
      keys: [open, {fn::secret: shut}]
---
name: only the leaves that come from unknowns are unknown
with:
  set: [{name: role.arn, value: {fn::unknown: null}}, {name: role.create, value: false}]
  set_list: [{name: zones, value: [a, {fn::unknown: null}]}]
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      role: {arn: {fn::unknown: null}, create: false}
      zones: [a, {fn::unknown: null}]
---
name: a long integer is pointed out
with:
  set: [{name: account, value: "123456789012"}]
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  notes: [{path: values.account}]
  props:
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
    allowNullValues: true
    values:
      account: 123456789012
---
name: a bare comma is refused, as by Helm
with: {set: [{name: hosts, value: "a,b"}]}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect: {error: "cannot use `set[0]`: Helm finds a name without a value"}
---
name: a text of values must be a map
with: {values: ["- a"]}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect: {error: "cannot use `values[0]`: the YAML is not a map"}
