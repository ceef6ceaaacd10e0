name: a privileged container beside an unknown one is a decided violation
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers:
        - securityContext: {privileged: {fn::unknown: null}}
        - {image: {fn::unknown: null}, securityContext: {privileged: true}}
expect:
  findings:
    - {rule: privileged, path: "spec.containers[1].securityContext.privileged"}
    - {rule: privileged, path: "spec.containers[0].securityContext.privileged", decided: false}
---
name: a secret is judged last, so other messages are whole
allow: [secrets]
with: {registries: [m.test]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      hostPID: {fn::secret: true}
      initContainers: {fn::secret: [{image: m.test/app, securityContext: {privileged: true}}]}
      containers: [{image: redis}, {image: {fn::secret: acme/app}}]
expect:
  findings:
    - {rule: registries, message: Images must come from an allowed registry (found `redis`)}
    - {rule: host-namespaces, path: spec.hostPID}
    - {rule: privileged, path: spec.initContainers}
    - {rule: registries, path: "spec.containers[1].image", message: Images must come from an allowed registry}
---
name: a secret that no rule needs is never read, so it needs no grant
with: {registries: [m.test]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    metadata: {annotations: {checksum: {fn::secret: abc}}}
    spec:
      containers: [{image: redis, env: [{name: PASSWORD, value: {fn::secret: hunter2}}]}]
expect:
  findings: [{rule: registries, message: Images must come from an allowed registry (found `redis`)}]
