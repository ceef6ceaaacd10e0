//! The rules: one for each control of the Pod Security Standards, and one for registries.

/// A rule's id, and what it demands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub description: &'static str,
}

macro_rules! rules {
    ($($name:ident = $id:literal: $description:literal;)+) => {
        $(pub const $name: Rule = Rule { id: $id, description: $description };)+

        /// Every rule.
        pub const ALL: &[Rule] = &[$($name),+];
    };
}

rules! {
    HOST_PROCESS = "host-process": "Windows containers must not run as host processes";
    HOST_NAMESPACES = "host-namespaces": "A pod must not share the host's network, process or IPC namespace";
    HOST_CGROUPS = "host-cgroups": "Containers must not share the host's cgroup namespace";
    PRIVILEGED = "privileged": "Containers must not be privileged";
    CAPABILITIES = "capabilities": "Containers must not add capabilities beyond the default set";
    HOST_PATH_VOLUMES = "host-path-volumes": "A pod must not have hostPath volumes";
    HOST_PORTS = "host-ports": "Containers must not use ports of the host";
    HOST_PROBES = "host-probes": "Probes and lifecycle hooks must not name a host";
    APP_ARMOR = "app-armor": "An AppArmor profile must be the runtime's default or a local one";
    SE_LINUX = "se-linux": "SELinux options must set no user or role, and only a container type";
    PROC_MOUNT = "proc-mount": "Containers must keep the default masks on /proc";
    SECCOMP = "seccomp": "A seccomp profile must be RuntimeDefault or Localhost";
    SYSCTLS = "sysctls": "A pod must set only safe sysctls";

    VOLUME_TYPES = "volume-types": "Volumes must be of a type that the restricted profile allows";
    PRIVILEGE_ESCALATION = "privilege-escalation": "Containers must set allowPrivilegeEscalation to false";
    RUN_AS_NON_ROOT = "run-as-non-root": "The pod or each container must set runAsNonRoot to true, and none to false";
    RUN_AS_USER = "run-as-user": "runAsUser must not be 0";
    SECCOMP_REQUIRED = "seccomp-required": "The pod or each container must set a seccomp profile";
    CGROUP_OPTIONS = "cgroup-options": "Containers must not mount their cgroups writable";
    DROP_CAPABILITIES = "drop-capabilities": "Containers must drop ALL capabilities, and add only NET_BIND_SERVICE";

    REGISTRIES = "registries": "Images must come from an allowed registry";
}
