name: baseline is the default, and passes a plain pod
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {containers: [{name: web, image: redis}]}}
expect: {}
---
name: finds each place that baseline forbids, in any kind of workload and container
resource:
  type: kubernetes:batch/v1:CronJob
  props:
    spec:
      jobTemplate:
        spec:
          template:
            metadata:
              annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined}
            spec:
              hostNetwork: true
              initContainers: [{securityContext: {privileged: true}}]
              containers: [{name: web, ports: [{containerPort: 80}]}]
              ephemeralContainers: [{securityContext: {capabilities: {add: [CHOWN, SYS_ADMIN]}}}]
expect:
  findings:
    - {rule: host-namespaces, path: spec.jobTemplate.spec.template.spec.hostNetwork}
    - {rule: privileged, path: "spec.jobTemplate.spec.template.spec.initContainers[0].securityContext.privileged"}
    - rule: capabilities
      path: spec.jobTemplate.spec.template.spec.ephemeralContainers[0].securityContext.capabilities.add[1]
      message: Containers must not add capabilities beyond the default set (found `SYS_ADMIN`)
    - {rule: host-ports, path: "spec.jobTemplate.spec.template.spec.containers[0].ports[0].containerPort"}
    - rule: app-armor
      path: spec.jobTemplate.spec.template.metadata.annotations["container.apparmor.security.beta.kubernetes.io/web"]
---
name: restricted passes a pod that sets what it must, and a volume with no source
with: {profile: restricted}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
      volumes: [{name: scratch}]
expect: {}
---
name: restricted finds what is missing, and each place breaks one rule
with: {profile: restricted}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers: [{securityContext: {runAsUser: 0}}]
      volumes: [{name: a, hostPath: {path: /}}, {name: b, nfs: {server: files.test, path: /}}]
expect:
  findings:
    - {rule: host-path-volumes, path: "spec.volumes[0].hostPath"}
    - {rule: volume-types, path: "spec.volumes[1].nfs"}
    - {rule: privilege-escalation, path: "spec.containers[0].securityContext.allowPrivilegeEscalation"}
    - {rule: run-as-non-root, path: "spec.containers[0].securityContext.runAsNonRoot"}
    - {rule: run-as-user, path: "spec.containers[0].securityContext.runAsUser"}
    - {rule: seccomp-required, path: "spec.containers[0].securityContext.seccompProfile"}
    - {rule: drop-capabilities, path: "spec.containers[0].securityContext.capabilities.drop"}
---
name: a Windows pod is spared the controls that only Linux has
with: {profile: restricted}
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {os: {name: windows}, containers: [{name: web}]}}
expect:
  findings: [{rule: run-as-non-root}]
---
name: passes over what is not a workload
with: {profile: restricted}
resource:
  type: kubernetes:example.com/v1:Widget
  props: {spec: {hostNetwork: true}}
expect: {}
---
name: refuses a profile that does not exist
with: {profile: strict}
resource: {type: "kubernetes:core/v1:Pod"}
expect: {error: cannot be `strict`}
