name: each container is judged, and an unknown image is undecided
transform: workloads
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      initContainers: [{image: "setup:latest"}]
      containers: [{image: "web:1"}, {image: {fn::unknown: null}}]
expect:
  props:
    metadata: {labels: {seen: "true"}}
    spec:
      initContainers: [{image: "setup:latest"}]
      containers: [{image: "web:1"}, {image: {fn::unknown: null}}]
  findings:
    - {rule: pinned, path: "spec.initContainers[0].image", message: "setup:latest floats"}
    - {rule: pinned, path: "spec.containers[1].image", decided: false}
---
name: an object without pods gets a note
transform: workloads
resource: {type: "kubernetes:core/v1:Service"}
expect:
  notes: [{message: it has no pods}]
---
name: the type, name and context can be read
transform: context
resource: {type: "kubernetes:core/v1:Service", name: web, props: {spec: {source: [1]}}}
expect:
  props: {spec: {source: [1], about: {type: "kubernetes:core/v1:Service", name: web, kind: Service, source: [1]}}}
---
name: a resource can be left out
transform: omit
resource: {type: "kubernetes:core/v1:Service"}
expect: {omitted: true}
