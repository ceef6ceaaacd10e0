//! The controls of the `baseline` profile.

use crate::field::Field;
use crate::pod::{Findings, Pod};
use crate::rules;
use crate::version::Version;

/// What a container runtime grants anyway.
pub const DEFAULT_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the minor version from which it is allowed.
const SAFE_SYSCTLS: [(u32, &str); 14] = [
    (0, "kernel.shm_rmid_forced"),
    (0, "net.ipv4.ip_local_port_range"),
    (0, "net.ipv4.ip_unprivileged_port_start"),
    (0, "net.ipv4.ping_group_range"),
    (0, "net.ipv4.tcp_syncookies"),
    (27, "net.ipv4.ip_local_reserved_ports"),
    (29, "net.ipv4.tcp_fin_timeout"),
    (29, "net.ipv4.tcp_keepalive_intvl"),
    (29, "net.ipv4.tcp_keepalive_probes"),
    (29, "net.ipv4.tcp_keepalive_time"),
    (32, "net.ipv4.tcp_rmem"),
    (32, "net.ipv4.tcp_wmem"),
    (37, "net.ipv4.tcp_notsent_lowat"),
    (37, "net.ipv4.tcp_slow_start_after_idle"),
];

/// Likewise.
const SE_LINUX_TYPES: [(u32, &str); 5] =
    [(0, ""), (0, "container_t"), (0, "container_init_t"), (0, "container_kvm_t"), (31, "container_engine_t")];
const CONFINED_PROFILES: [&str; 2] = ["RuntimeDefault", "Localhost"];
const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";
const HANDLERS: [&str; 5] =
    ["livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"];

/// Judges every control of the profile.
pub fn judge(pod: &Pod, version: &Version, findings: &mut Findings) {
    findings.judge_each(rules::HOST_PROCESS, pod.in_security_contexts("windowsOptions.hostProcess"), Field::is_on);
    let namespaces = ["hostNetwork", "hostPID", "hostIPC"].map(|key| pod.spec.at(key));
    findings.judge_each(rules::HOST_NAMESPACES, namespaces, Field::is_on);
    // The field is new in 1.38, and the standards of all versions forbid it.
    findings.judge_each(rules::HOST_CGROUPS, pod.in_containers("hostCgroupNamespace"), Field::is_on);
    findings.judge_each(rules::PRIVILEGED, pod.in_containers("securityContext.privileged"), Field::is_on);
    findings.judge_each(rules::CAPABILITIES, pod.added_capabilities(), |added| !added.is_among(&DEFAULT_CAPABILITIES));
    let host_paths = pod.spec.at("volumes").items().into_iter().map(|volume| volume.at("hostPath"));
    findings.judge_each(rules::HOST_PATH_VOLUMES, host_paths, Field::is_set);
    host_ports(pod, findings);
    host_probes(pod, version, findings);
    app_armor(pod, findings);
    se_linux(pod, version, findings);
    let proc_mounts = pod.in_containers("securityContext.procMount");
    let is_relaxed = version.relaxes_for(pod);
    findings.judge_each(rules::PROC_MOUNT, proc_mounts, |mount| !is_relaxed & mount.is_outside(&["Default"]));
    confinement(rules::SECCOMP, "seccompProfile", pod, findings);
    let sysctls = pod.spec.at("securityContext.sysctls").items().into_iter().map(|sysctl| sysctl.at("name"));
    findings.judge_each(rules::SYSCTLS, sysctls, |name| !version.allows(name, &SAFE_SYSCTLS));
}

fn host_ports(pod: &Pod, findings: &mut Findings) {
    let is_port = |port: &Field| port.is_set() & !port.passes(|number| number.as_f64() == Some(0.0));
    let host_network = pod.spec.at("hostNetwork").is_on();
    for port in pod.in_containers("ports").iter().flat_map(Field::items) {
        let (host, container) = (port.at("hostPort"), port.at("containerPort"));
        findings.judge(rules::HOST_PORTS, &host, is_port(&host));
        // On the host's network, the server makes each container port a host port.
        findings.judge(rules::HOST_PORTS, &container, host_network & !is_port(&host) & is_port(&container));
    }
}

fn host_probes(pod: &Pod, version: &Version, findings: &mut Findings) {
    let applies = version.since(34);
    for handler in HANDLERS.iter().flat_map(|handler| pod.in_containers(handler)) {
        let hosts = ["httpGet.host", "tcpSocket.host"].map(|keys| handler.at(keys));
        findings.judge_each(rules::HOST_PROBES, hosts, |host| applies & host.is_outside(&[""]));
    }
}

fn app_armor(pod: &Pod, findings: &mut Findings) {
    confinement(rules::APP_ARMOR, "appArmorProfile", pod, findings);
    let annotations = pod.metadata.at("annotations").entries(|key| key.starts_with(APP_ARMOR_ANNOTATION));
    findings.judge_each(rules::APP_ARMOR, annotations, |profile| {
        let local = profile.passes(|value| value.as_str().is_some_and(|text| text.starts_with("localhost/")));
        profile.is_outside(&["", "runtime/default"]) & !local
    });
}

fn se_linux(pod: &Pod, version: &Version, findings: &mut Findings) {
    for options in pod.in_security_contexts("seLinuxOptions") {
        findings.judge_each(rules::SE_LINUX, [options.at("type")], |name| {
            name.is_set() & !version.allows(name, &SE_LINUX_TYPES)
        });
        findings.judge_each(rules::SE_LINUX, [options.at("user"), options.at("role")], |name| name.is_outside(&[""]));
    }
}

/// Wherever the profile under `key` is set, it must confine.
fn confinement(rule: rules::Rule, key: &str, pod: &Pod, findings: &mut Findings) {
    for profile in pod.in_security_contexts(key) {
        let profile_type = profile.at("type");
        let unconfined = profile.is_set() & !profile_type.is_among(&CONFINED_PROFILES);
        findings.judge(rule, &profile_type, unconfined);
    }
}
