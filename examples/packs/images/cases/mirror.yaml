name: mirrors containers, and arguments and variables that are images
with:
  mirror: {docker.io: m.test/hub, "*": m.test}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers:
        - image: redis:7
          args: [--helper=quay.io/a/b:1, --sidecar-image, "acme/side:2", "example.com/role"]
          env: [{name: AGENT_IMAGE, value: "acme/agent:3"}]
expect:
  props:
    spec:
      containers:
        - image: m.test/hub/library/redis:7
          args: [--helper=m.test/quay.io/a/b:1, --sidecar-image, "m.test/hub/acme/side:2", "example.com/role"]
          env: [{name: AGENT_IMAGE, value: "m.test/hub/acme/agent:3"}]
---
name: leaves alone what is under any target already
with:
  mirror: {docker.io: hub.test, "*": m.test}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers: [{image: "hub.test/library/redis:7"}]
expect: {}
---
name: replaces an image, keeping its tag and its secrecy
with:
  replace: {acme/app: acme/patched}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      initContainers: [{image: {fn::secret: "acme/app:2"}}]
      containers: [{image: "acme/app:1"}]
expect:
  props:
    spec:
      initContainers: [{image: {fn::secret: "acme/patched:2"}}]
      containers: [{image: "acme/patched:1"}]
---
name: reaches a custom resource by path, and notes what it left alone
with:
  mirror: {quay.io: m.test}
  paths: [spec.runner]
resource:
  type: kubernetes:example.com/v1:Worker
  props:
    spec: {runner: "quay.io/a/b:1", helper: "quay.io/a/c:1"}
expect:
  props:
    spec: {runner: "m.test/a/b:1", helper: "quay.io/a/c:1"}
  notes:
    - {path: spec.helper}
