# What a pack built for inlay:pack@0.1.0 relies on. If a case fails, mend the host: never run `--update` here.
name: reads each kind of value
transform: read
resource:
  type: kubernetes:apps/v1:Deployment
  name: web
  options: {protect: true}
  props:
    spec: {template: {spec: {}}}
    items:
      - {name: a}
      - {name: b, value: null}
      - {name: c, value: true}
      - {name: d, value: 1.5}
      - {name: picked, value: é}
      - {name: f, value: [1, {fn::unknown: null}]}
      - {name: g, value: {z: 1, a: {fn::secret: word}}}
      - {name: h, value: {fn::unknown: null}}
      - {name: i, value: {fn::secret: word}}
expect:
  notes:
    - message: kubernetes:apps/v1:Deployment web "project" "test" true [] "apps" "v1" "Deployment"
    - message: protect true, pods under Some("spec")
    - {path: "items[0].value", message: Kind::Absent null secret false from 0}
    - {path: "items[1].value", message: Kind::Null null secret false from 0}
    - {path: "items[2].value", message: Kind::Boolean true secret false from 0}
    - {path: "items[3].value", message: Kind::Number 1.5 secret false from 0}
    - {path: "items[4].value", message: Kind::Text "é" secret false from 0}
    - {path: "items[5].value", message: 'Kind::Sequence [1,{"fn::unknown":null}] length 2 secret false from 0'}
    - path: items[6].value
      message: Kind::Mapping {"z":1,"a":{"fn::secret":"[secret]"}} keys ["z", "a"] length 2 secret false from 0
    - {path: "items[7].value", message: 'Kind::Unknown {"fn::unknown":null} secret false from 0'}
    - {path: "items[8].value", message: 'Kind::Withheld {"fn::secret":"[secret]"} secret true from 0'}
    - {path: "items[4].value", message: Kind::Text "é" secret false from 0}
---
name: reads a resource that is no Kubernetes object
transform: read
resource: {type: "aws:s3/bucket:Bucket"}
expect:
  notes:
    - message: aws:s3/bucket:Bucket example "project" "test" false [] null null null
    - message: protect null, pods under None
---
name: makes each kind of edit, and only those of the outputs that it returns
transform: write
with: {team: shop}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {name: web, generateName: web-}
    spec: {template: {spec: {containers: [{name: proxy, image: "proxy:1"}, {name: web, image: "web:1"}]}}}
expect:
  props:
    metadata: {name: web, namespace: default, labels: {a.b/team: shop-1}}
    data: {list: [a, b, b, c], team: shop, token: {fn::secret: t}}
    spec:
      template:
        metadata: {labels: {team: shop}}
        spec: {containers: [{name: proxy, image: "proxy:1"}, {name: web, image: "web:2"}]}
  options: {protect: true}
---
name: moves a secret setting without reading it
transform: write
with: {team: {fn::secret: shop}}
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect:
  props:
    metadata: {name: default, namespace: default, labels: {a.b/team: {fn::secret: shop-1}}}
    data: {list: [a, b, b, c], team: {fn::secret: shop}, token: {fn::secret: t}}
  options: {protect: true}
---
name: is not called for a type that it excludes
transform: write
with: {team: shop}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect: {}
---
name: has its settings checked
transform: write
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect: {error: team}
---
name: reveals a secret, and what it writes is secret
transform: reveal
allow: [secrets]
resource: {type: "kubernetes:core/v1:ConfigMap", props: {data: {word: {fn::secret: open}}}}
expect: {props: {data: {word: {fn::secret: OPEN}}}}
---
name: cannot reveal without the grant
transform: reveal
resource: {type: "kubernetes:core/v1:ConfigMap", props: {data: {word: {fn::secret: open}}}}
expect: {error: does not allow}
---
name: reports a violation
transform: judge
resource: {type: "kubernetes:core/v1:ConfigMap", props: {metadata: {}}}
expect: {findings: [{rule: named, path: metadata.name, message: there is none}]}
---
name: leaves a rule undecided
transform: judge
resource: {type: "kubernetes:core/v1:ConfigMap", props: {metadata: {fn::unknown: null}}}
expect: {findings: [{rule: named, path: metadata.name, decided: false}]}
---
name: leaves a resource out
transform: omit
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect: {omitted: true}
---
name: fails through the host
transform: fail
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect: {error: it called fail}
---
name: fails by its result
transform: refuse
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect: {error: it returned an error}
