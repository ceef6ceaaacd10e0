//! What the `restricted` profile adds to `baseline`.
//!
//! A place that `baseline` forbids is left to that rule, so one exception is enough to waive it.

use crate::baseline::DEFAULT_CAPABILITIES;
use crate::field::Field;
use crate::pod::{Findings, Pod};
use crate::rules;
use crate::truth::Truth;
use crate::version::Version;

const VOLUME_TYPES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// Judges the added controls. `applies` is whether the profile was chosen.
pub fn judge(pod: &Pod, version: &Version, applies: Truth, findings: &mut Findings) {
    if applies == Truth::No {
        return;
    }
    // Windows has no privilege escalation, seccomp or capabilities.
    let on_linux = applies & !pod.spec.at("os.name").is_among(&["windows"]);

    // A volume with no source passes, since the server makes it an `emptyDir`.
    let is_other_type = |key: &str| !matches!(key, "name" | "hostPath") && !VOLUME_TYPES.contains(&key);
    let sources = pod.spec.at("volumes").items().into_iter().flat_map(|volume| volume.entries(is_other_type));
    findings.judge_each(rules::VOLUME_TYPES, sources, |source| applies & source.is_set());

    let escalations = pod.in_containers("securityContext.allowPrivilegeEscalation");
    findings.judge_each(rules::PRIVILEGE_ESCALATION, escalations, |allowed| on_linux & !allowed.is(false));

    // This profile never relaxes the masks on `/proc`, so it takes over where `baseline` does.
    let is_relaxed = version.relaxes_for(pod);
    findings.judge_each(rules::PROC_MOUNT, pod.in_containers("securityContext.procMount"), |mount| {
        applies & is_relaxed & mount.is_outside(&["Default"])
    });

    let forbids_root = applies & !is_relaxed;
    let non_root = pod.in_security_contexts("runAsNonRoot");
    findings.judge_each(rules::RUN_AS_NON_ROOT, non_root, |flag| forbids_root & flag.is_set() & !flag.is(true));
    require(rules::RUN_AS_NON_ROOT, "securityContext.runAsNonRoot", pod, forbids_root, findings);

    findings.judge_each(rules::RUN_AS_USER, pod.in_security_contexts("runAsUser"), |user| {
        forbids_root & user.is_set() & !user.passes(|id| id.as_f64().is_some_and(|id| id != 0.0))
    });

    let cgroup_mounts = pod.in_containers("securityContext.cgroupOptions.mountMode");
    findings.judge_each(rules::CGROUP_OPTIONS, cgroup_mounts, |mode| applies & mode.is_outside(&["ReadOnly"]));

    require(rules::SECCOMP_REQUIRED, "securityContext.seccompProfile", pod, on_linux, findings);

    findings.judge_each(rules::DROP_CAPABILITIES, pod.in_containers("securityContext.capabilities.drop"), |dropped| {
        on_linux & !Truth::any(dropped.items().iter().map(|capability| capability.is_among(&["ALL"])))
    });
    findings.judge_each(rules::DROP_CAPABILITIES, pod.added_capabilities(), |added| {
        on_linux & added.is_among(&DEFAULT_CAPABILITIES) & !added.is_among(&["NET_BIND_SERVICE"])
    });
}

/// Unless the pod sets the field at `keys`, each container must.
fn require(rule: rules::Rule, keys: &str, pod: &Pod, applies: Truth, findings: &mut Findings) {
    let needed = applies & !pod.spec.at(keys).is_set();
    findings.judge_each(rule, pod.in_containers(keys), |field: &Field| needed & !field.is_set());
}
