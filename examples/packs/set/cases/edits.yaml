name: every kind of edit
with:
  props: {"$pod.containers[name=web].image": "web:2"}
  defaults: {"$pod.containers[*].tty": false}
  ensure: {"$pod.containers[*].args": [-a, -b]}
  remove: [$pod.hostname]
  secret: [$pod.subdomain]
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      hostname: old
      subdomain: inner
      containers:
        - {name: web, image: "web:1", args: [-a]}
        - {name: side, tty: true}
expect:
  props:
    spec:
      subdomain: {fn::secret: inner}
      containers:
        - {name: web, image: "web:2", args: [-a, -b], tty: false}
        - {name: side, tty: true, args: [-a, -b]}
---
name: options merge
with:
  options: {protect: true, ignoreChanges: [tags.owner], customTimeouts: {create: 5m}}
resource:
  type: aws:s3/bucket:Bucket
  options: {ignoreChanges: [acl]}
expect:
  options: {ignoreChanges: [acl, tags.owner], protect: true, customTimeouts: {create: 5m}}
---
name: a key added to a secret map leaves it secret
with:
  props: {tags.team: shop}
resource:
  type: aws:s3/bucket:Bucket
  props:
    tags: {fn::secret: {env: dev}}
expect:
  props:
    tags: {fn::secret: {env: dev, team: shop}}
---
name: refuses a setting that it does not know
with: {prop: {a: 1}}
resource: {type: "aws:s3/bucket:Bucket"}
expect:
  error: unknown key `prop`
