//! `pod-security` against a real API server's own admission, control by control.

mod admission;
mod pods;

use std::collections::BTreeSet;

use inlay::model::Resource;
use inlay::model::value::Value;
use serde_json::json;

use self::admission::{Admission, Reasons};
use super::load;

/// Each rule, and the server's name for its control.
const BASELINE: [(&str, &str); 12] = [
    ("host-process", "hostProcess"),
    ("host-namespaces", "host namespaces"),
    ("privileged", "privileged"),
    ("capabilities", "non-default capabilities"),
    ("host-path-volumes", "hostPath volumes"),
    ("host-ports", "hostPort"),
    ("host-probes", "probe or lifecycle host"),
    ("app-armor", "forbidden AppArmor profile"),
    ("se-linux", "seLinuxOptions"),
    ("proc-mount", "procMount"),
    ("seccomp", "seccompProfile"),
    ("sysctls", "forbidden sysctls"),
];

/// The same for `restricted`, where the server folds some controls of `baseline` into stricter ones.
const RESTRICTED: [(&str, &str); 8] = [
    ("volume-types", "restricted volume types"),
    ("host-path-volumes", "restricted volume types"),
    ("privilege-escalation", "allowPrivilegeEscalation != false"),
    ("run-as-non-root", "runAsNonRoot != true"),
    ("run-as-user", "runAsUser=0"),
    ("seccomp-required", "seccompProfile"),
    ("drop-capabilities", "unrestricted capabilities"),
    ("capabilities", "unrestricted capabilities"),
];

/// The first entry for a rule in `controls` counts.
fn agrees_with_the_server(profile: &str, version: Option<&str>, controls: &[(&str, &str)]) {
    let admission = Admission::enforcing(profile, version.unwrap_or("latest"));
    let generated = pods::generated();
    let verdicts = admission.verdicts(&generated);
    let (valid, all) = (verdicts.len(), generated.len());
    assert!(valid >= 400 && valid * 10 >= all * 9, "only {valid} of {all} pods are valid");

    let verdict = |pod: &serde_json::Value| verdicts.get(pod["metadata"]["name"].as_str().unwrap()).cloned();
    let mut judged: Vec<_> = generated.into_iter().filter_map(|pod| Some((verdict(&pod)?, pod))).collect();
    let debugged = pods::with_ephemeral_containers(&admission.create(&pods::compliant("debugged")));
    judged.extend(debugged.into_iter().map(|pod| (admission.verdict_on_debugging(&pod), pod)));

    let mut step = json!({"uses": "pod-security", "with": {"profile": profile}});
    if let Some(version) = version {
        step["with"]["version"] = json!(version);
    }
    let loaded = load(&[step], false);
    let reason = |rule: &String| controls.iter().find(|(id, _)| id == rule).unwrap().1.to_owned();
    let mut broken_by_pod = Vec::new();
    for (expected, pod) in &judged {
        let resource = Resource::new("kubernetes:core/v1:Pod", "pod", Value::from_marked_json(pod));
        let outcome = loaded.run(&resource).unwrap();
        let findings = &outcome.steps[0].findings;
        assert!(findings.iter().all(|finding| finding.decided), "{findings:?}");
        let broken: BTreeSet<_> = findings.iter().map(|finding| finding.rule.clone()).collect();
        assert_eq!(&broken.iter().map(reason).collect::<Reasons>(), expected, "{pod:#}");
        broken_by_pod.push(broken);
    }

    for (rule, _) in controls {
        let breaking = broken_by_pod.iter().filter(|broken| broken.contains(*rule)).count();
        assert!(0 < breaking && breaking < judged.len(), "{breaking} pods break `{rule}`");
    }
    let admitted = broken_by_pod.iter().filter(|broken| broken.is_empty()).count();
    assert!(admitted >= 50, "only {admitted} pods are admitted");
    println!("{profile}: {valid} of {all} generated pods valid, {} compared, {admitted} admitted", judged.len());
}

#[test]
fn baseline_agrees_with_the_server() {
    agrees_with_the_server("baseline", None, &BASELINE);
}

#[test]
fn earlier_versions_agree_with_the_server() {
    let controls: Vec<_> = BASELINE.into_iter().filter(|(rule, _)| *rule != "host-probes").collect();
    for version in ["v1.25", "v1.31"] {
        agrees_with_the_server("baseline", Some(version), &controls);
    }
}

#[test]
fn restricted_agrees_with_the_server() {
    agrees_with_the_server("restricted", None, &[&RESTRICTED[..], &BASELINE].concat());
}
