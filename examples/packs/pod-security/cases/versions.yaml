name: by default a user namespace relaxes nothing
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {hostUsers: false, containers: [{securityContext: {procMount: Unmasked}}]}}
expect: {findings: [{rule: proc-mount}]}
---
name: from 1.35 baseline allows an unmasked /proc in a user namespace
with: {version: "1.35"}
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {hostUsers: false, containers: [{securityContext: {procMount: Unmasked}}]}}
expect: {}
---
name: from 1.35 restricted allows root in a user namespace, and still no unmasked /proc
with: {profile: restricted, version: v1.35}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      hostUsers: false
      securityContext: {runAsUser: 0, runAsNonRoot: false, seccompProfile: {type: RuntimeDefault}}
      containers:
        - securityContext: {procMount: Unmasked, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
expect: {findings: [{rule: proc-mount}]}
---
name: a sysctl is safe from its own version on, which may be a number
with: {version: 1.30}
resource:
  type: kubernetes:core/v1:Pod
  props: {spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}, {name: net.ipv4.tcp_rmem}]}}}
expect: {findings: [{rule: sysctls, path: "spec.securityContext.sysctls[1].name"}]}
---
name: 1.37 allows two more sysctls
with: {version: "1.37"}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_notsent_lowat}, {name: net.ipv4.tcp_slow_start_after_idle}]}}
expect: {}
---
name: the cgroup fields of 1.38 are forbidden in every version
with: {profile: restricted, version: "1.25"}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - hostCgroupNamespace: true
          securityContext: {cgroupOptions: {mountMode: Writable}, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
expect: {findings: [{rule: host-cgroups}, {rule: cgroup-options}]}
