name: allows images by their full names, and a prefix ends at a folder
with: {registries: [docker.io/library, m.test/team]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers: [{image: "redis:7"}, {image: m.test/team/app}, {image: m.test/teams/app}, {image: not an image}]
      volumes: [{image: {reference: acme/data}}]
expect:
  findings:
    - {rule: registries, path: "spec.containers[2].image"}
    - {rule: registries, path: "spec.containers[3].image"}
    - {rule: registries, path: "spec.volumes[0].image.reference"}
---
name: an unknown registry leaves undecided only what no other allows
with: {registries: [m.test, {fn::unknown: null}]}
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {containers: [{image: m.test/app}, {image: redis}]}}
expect:
  findings: [{rule: registries, path: "spec.containers[1].image", decided: false}]
---
name: refuses an empty list
with: {registries: []}
resource: {type: "kubernetes:core/v1:Pod"}
expect: {error: registries}
