//! The rows.

use super::Way::*;
use super::{Case, Expected, Way, assert_ways_agree};

const POLICIES: &[Way] = &[CheckPolicy, Policy, ExportPolicy, Analyze];

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {mode: fast}";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\nstringData: {key: hunter2}";
const WEB: &str = "apiVersion: v1\nkind: PodTemplate\nmetadata: {name: web}
template: {spec: {containers: [{name: web, image: 'nginx:1'}]}}";
const NOSY: &str = "apiVersion: v1\nkind: PodTemplate\nmetadata: {name: nosy}
template: {spec: {hostPID: true, containers: [{name: nosy, image: 'nginx:1'}]}}";

const MIRRORED: &str = r#"web template.spec.containers[0].image="m.test/docker.io/library/nginx:1""#;
const HOST_PID: &[&str] = &["nosy host-namespaces template.spec.hostPID"];

fn passes() -> Expected {
    Expected { passes: true, ..Expected::default() }
}

fn blocks() -> Expected {
    Expected::default()
}

#[test]
fn each_step_sees_the_edits_before_it_and_an_exception_skips_one() {
    assert_ways_agree(&Case {
        name: "ways-edits",
        steps: "[{uses: images, level: remediate, with: {mirror: {'*': m.test}}}, \
                {uses: set, level: remediate, match: {kind: '*'}, with: {props: {metadata.labels.team: a}}, \
                 except: [{name: web, reason: later}]}, \
                {uses: set, level: remediate, match: {labels: {team: a}}, with: {props: {data.mode: safe}}}]",
        objects: &[WEB, SETTINGS],
        result: Expected {
            edits: &[MIRRORED, r#"settings metadata.labels.team="a""#, r#"settings data.mode="safe""#],
            says: "excepted",
            ..passes()
        },
        ..Case::default()
    });
}

#[test]
fn lists_merge_by_their_keys() {
    assert_ways_agree(&Case {
        name: "ways-merge",
        steps: "[{uses: set, level: remediate, match: {kind: PodTemplate}, with: {\
                 merge: {$pod.containers: [{name: dns, ports: [{containerPort: 53, name: tcp}]}]}, \
                 fill: {$pod.containers: [{name: dns, image: other, workingDir: /srv}]}, \
                 prepend: {'$pod.containers[*].args': [-v]}, append: {'$pod.containers[*].args': [-p, '53']}}}]",
        objects: &["apiVersion: v1\nkind: PodTemplate\nmetadata: {name: dns}
template: {spec: {containers: [{name: dns, image: dns, args: [-p, '53'],
  ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}]}]}}"],
        result: Expected {
            edits: &[
                r#"dns template.spec.containers[0].args[0]="-v""#,
                r#"dns template.spec.containers[0].ports[1].name="tcp""#,
                r#"dns template.spec.containers[0].workingDir="/srv""#,
            ],
            ..passes()
        },
        ..Case::default()
    });
}

#[test]
fn a_number_that_is_used_as_text_keeps_its_spelling() {
    assert_ways_agree(&Case {
        name: "ways-spelling",
        steps: "[{uses: set, level: remediate, match: {labels: {version: 1.10}}, with: {props: {metadata.labels.tag: 7.20}}}]",
        objects: &[
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: old, labels: {version: '1.1'}}",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: new, labels: {version: '1.10'}}",
        ],
        result: Expected { edits: &[r#"new metadata.labels.tag="7.20""#], ..passes() },
        // Pulumi has read these steps before inlay gets them.
        differences: vec![(&[Transforms], Expected { edits: &[r#"old metadata.labels.tag="7.2""#], ..passes() })],
        ..Case::default()
    });
}

#[test]
fn a_mandatory_finding_blocks() {
    assert_ways_agree(&Case {
        name: "ways-mandatory",
        steps: "[{uses: pod-security, level: mandatory, with: {profile: baseline}}]",
        objects: &[WEB, NOSY],
        result: Expected { findings: HOST_PID, says: "hostPID", ..blocks() },
        ..Case::default()
    });
}

#[test]
fn advisory_and_waived_findings_pass_and_an_unused_exception_is_named() {
    assert_ways_agree(&Case {
        name: "ways-advisory",
        steps: "[{uses: pod-security, level: advisory, with: {profile: baseline}}, \
                {name: waived, uses: pod-security, level: mandatory, with: {profile: baseline}, \
                 except: [{name: nosy, rules: [host-namespaces], reason: ours}, {name: gone, reason: stale}]}, \
                {name: spare, uses: omit, level: mandatory, match: {name: other}, unmatched: ignore}]",
        objects: &[NOSY],
        is_strict: true,
        result: Expected { findings: HOST_PID, says: "waived: `except[1]` was never used: stale", ..passes() },
        ..Case::default()
    });
}

/// A list runs as it is written. A policy makes all its edits first, but `pulumi policy analyze` applies none.
#[test]
fn a_rule_before_the_edit_that_satisfies_it() {
    assert_ways_agree(&Case {
        name: "ways-order",
        steps: "[{uses: pod-security, level: mandatory, with: {registries: [m.test]}}, \
                {uses: images, level: remediate, with: {mirror: {'*': m.test}}}]",
        objects: &[WEB],
        result: Expected { findings: &["web registries template.spec.containers[0].image"], ..blocks() },
        differences: vec![(&[CheckPolicy, Policy, ExportPolicy], Expected { edits: &[MIRRORED], ..passes() })],
        ..Case::default()
    });
}

#[test]
fn a_rule_before_the_edit_that_breaks_it() {
    let findings = &["web registries template.spec.containers[0].image"];
    assert_ways_agree(&Case {
        name: "ways-reverse",
        steps: "[{uses: pod-security, level: mandatory, with: {registries: [docker.io]}}, \
                {uses: images, level: remediate, with: {mirror: {'*': m.test}}}]",
        objects: &[WEB],
        result: Expected { edits: &[MIRRORED], ..passes() },
        differences: vec![(&[CheckPolicy, Policy, ExportPolicy], Expected { findings, ..blocks() })],
        ..Case::default()
    });
}

#[test]
fn an_object_is_left_out_or_the_run_says_that_it_cannot_be() {
    assert_ways_agree(&Case {
        name: "ways-omit",
        steps: "[{uses: omit, level: remediate, match: {name: settings}}]",
        objects: &[WEB, SETTINGS],
        result: Expected { edits: &["settings left out"], ..passes() },
        differences: vec![(POLICIES, Expected { says: "a policy cannot drop a resource", ..blocks() })],
        ..Case::default()
    });
}

#[test]
fn an_option_that_cannot_be_seen_is_unjudged() {
    let unseen =
        Expected { unjudged: &["option-not-visible set"], says: "`retainOnDelete` cannot be seen", ..passes() };
    assert_ways_agree(&Case {
        name: "ways-option",
        steps: "[{uses: set, level: mandatory, match: {kind: ConfigMap}, with: {options: {retainOnDelete: true}}}]",
        objects: &[SETTINGS],
        result: Expected { findings: &["settings would-change $options.retainOnDelete"], ..blocks() },
        // `inlay check` reads the option in the state itself.
        differences: vec![(&[CheckPolicy, Policy, Analyze], unseen)],
        ..Case::default()
    });
}

const READS_A_SECRET: &str = r#"[{name: nosy, uses: ./puppet.wasm, level: advisory, with: {script: '[["log", {"reveal": {"prop": "stringData"}}]]'}}]"#;

#[test]
fn an_advisory_step_without_its_grant_is_unjudged() {
    assert_ways_agree(&Case {
        name: "ways-grant",
        steps: READS_A_SECRET,
        objects: &[SECRET],
        result: Expected { unjudged: &["secret-not-readable nosy"], says: "allow: [secrets]", ..passes() },
        ..Case::default()
    });
}

/// Every row checks that the marker shows in no output and no report.
#[test]
fn a_secrets_new_data_and_copies_of_its_data_are_shown_nowhere() {
    assert_ways_agree(&Case {
        name: "ways-copies",
        steps: "[{uses: set, level: advisory, match: {kind: Secret}, \
                  with: {props: {data.new: hunter2, metadata.annotations.url: 'https://u:hunter2@db'}}}]",
        objects: &[SECRET],
        result: Expected {
            findings: &["token would-change data", "token would-change metadata.annotations.url"],
            says: "https://u:[secret]@db",
            ..passes()
        },
        ..Case::default()
    });
}

#[test]
fn a_strict_run_blocks_on_what_is_unjudged() {
    assert_ways_agree(&Case {
        name: "ways-strict",
        steps: READS_A_SECRET,
        objects: &[SECRET],
        is_strict: true,
        result: Expected { unjudged: &["secret-not-readable nosy"], says: "a strict run does not allow", ..blocks() },
        ..Case::default()
    });
}

#[test]
fn a_strict_run_blocks_on_a_path_that_named_nothing() {
    assert_ways_agree(&Case {
        name: "ways-path",
        steps: "[{uses: set, level: remediate, with: {props: {'$pod.containers[name=wbe].tty': true}}}]",
        objects: &[WEB, SETTINGS],
        is_strict: true,
        result: Expected { says: "`$pod.containers[name=wbe].tty` named nothing", ..blocks() },
        differences: vec![(&[Transforms], Expected { says: "cannot fail one that has ended", ..passes() })],
        ..Case::default()
    });
}

#[test]
fn so_does_one_that_a_pack_was_given_to_read() {
    assert_ways_agree(&Case {
        name: "ways-read-path",
        steps: "[{uses: images, level: remediate, with: {mirror: {quay.io: m.test}, paths: [data.mode, data.imgae]}}]",
        objects: &[SETTINGS],
        is_strict: true,
        result: Expected { says: "`data.imgae` named nothing", ..blocks() },
        differences: vec![(&[Transforms], Expected { says: "cannot fail one that has ended", ..passes() })],
        ..Case::default()
    });
}

#[test]
fn a_step_that_must_match_fails_the_run() {
    assert_ways_agree(&Case {
        name: "ways-unmatched",
        steps: "[{uses: patch-force, level: advisory, match: {kind: Deploymnet}, unmatched: fail}]",
        objects: &[WEB],
        result: Expected { says: "patch-force: matched nothing", ..blocks() },
        differences: vec![(&[Transforms], Expected { says: "cannot use `unmatched: fail`", ..blocks() })],
        ..Case::default()
    });
}

#[test]
fn a_failed_pack_blocks_at_any_level() {
    assert_ways_agree(&Case {
        name: "ways-failure",
        steps: r#"[{uses: ./puppet.wasm, level: advisory, with: {script: '[["fail", "out of cheese"]]'}}]"#,
        objects: &[SETTINGS],
        result: Expected { says: "out of cheese", ..blocks() },
        ..Case::default()
    });
}

#[test]
fn a_condition_chooses_the_places_and_a_value_is_computed_at_each() {
    assert_ways_agree(&Case {
        name: "ways-expressions",
        steps: "[{uses: set, level: remediate, each: $containers, when: \"self.name == 'web' && resource.kind == 'PodTemplate'\", \
                  vars: {tag: ':2'}, with: {props: {$self.image: {$cel: \"self.image.replace(':1', vars.tag)\"}}}}, \
                 {uses: set, level: remediate, match: {kind: ConfigMap}, with: {props: {data.app.$yaml.log: warn}}}]",
        objects: &[
            WEB,
            NOSY,
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: file}\ndata: {app: 'log: info # ours'}",
        ],
        result: Expected {
            edits: &[r#"web template.spec.containers[0].image="nginx:2""#, r#"file data.app="log: warn # ours""#],
            ..passes()
        },
        ..Case::default()
    });
}

#[test]
fn a_rule_is_one_expression_and_may_read_a_secret_without_showing_it() {
    assert_ways_agree(&Case {
        name: "ways-require",
        steps: "[{uses: require, name: no-host, level: advisory, each: $pod, with: {that: '!has(self.hostPID)', message: keep out}}, \
                 {uses: require, name: long, level: advisory, match: {kind: Secret}, each: 'data[*]', \
                  with: {that: 'size(self) > 20', message: {$cel: \"self + ' is short'\"}}}]",
        objects: &[WEB, NOSY, "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\ndata: {key: aHVudGVyMg==}"],
        result: Expected { findings: &["nosy no-host template.spec", "token long data"], says: "keep out", ..passes() },
        ..Case::default()
    });
}

#[test]
fn a_rule_that_is_false_blocks() {
    assert_ways_agree(&Case {
        name: "ways-require-blocks",
        steps: "[{uses: require, name: no-host, level: mandatory, with: {that: 'pod == null || !has(pod.hostPID)'}}]",
        objects: &[WEB, NOSY, SETTINGS],
        result: Expected { findings: &["nosy no-host "], says: "!has(pod.hostPID)` must be true", ..blocks() },
        ..Case::default()
    });
}

#[test]
fn an_expression_that_needs_what_a_way_in_lacks_is_unjudged() {
    let findings = &["settings stack ", "settings kept "];
    assert_ways_agree(&Case {
        name: "ways-facts",
        steps: "[{uses: require, name: stack, level: advisory, match: {kind: ConfigMap}, with: {that: \"stack.name != 'dev'\"}}, \
                 {uses: require, name: kept, level: advisory, match: {kind: ConfigMap}, with: {that: 'has(resource.options.retainOnDelete)'}}, \
                 {uses: require, name: slip, level: advisory, match: {kind: ConfigMap}, with: {that: object.nope}}]",
        objects: &[SETTINGS],
        result: Expected { findings, unjudged: &["expression-failed slip"], says: "object.?nope", ..passes() },
        differences: vec![
            (
                &[Apply, Check],
                Expected {
                    findings: &["settings kept "],
                    unjudged: &["expression-failed slip", "fact-not-known stack"],
                    ..passes()
                },
            ),
            (
                &[CheckPolicy],
                Expected {
                    unjudged: &["expression-failed slip", "fact-not-known stack", "option-not-visible kept"],
                    ..passes()
                },
            ),
            (
                &[Policy, Analyze],
                Expected {
                    findings: &["settings stack "],
                    unjudged: &["expression-failed slip", "option-not-visible kept"],
                    ..passes()
                },
            ),
        ],
        ..Case::default()
    });
}

#[test]
fn admission_policies_mutate_and_then_validate() {
    const POLICIES: &str = "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: labelled}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods]}]}
  validations: [{expression: 'has(object.metadata.labels.team) && !has(object.spec.hostPID)'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: label}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods]}]}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: \"Object{metadata: Object.metadata{labels: {'team': 'a'}}}\"}";
    let steps = "[{uses: admission, level: remediate, with: {policies: [./admission.yaml], workloads: true}}]";
    for (name, objects, result) in [
        ("ways-admitted", &[WEB], Expected { edits: &[r#"web template.metadata.labels.team="a""#], ..passes() }),
        ("ways-denied", &[NOSY], Expected { findings: &["nosy labelled template"], ..blocks() }),
    ] {
        assert_ways_agree(&Case { name, steps, objects, policies: POLICIES, result, ..Case::default() });
    }
}

#[test]
fn an_image_in_an_embedded_file_is_mirrored_and_a_leftover_blocks() {
    let steps = "[{uses: images, level: remediate, with: {mirror: {'*': m.test}, everywhere: true, leftovers: block}}]";
    const FILE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: file}\ndata: {pod: 'image: nginx:1'}";
    const PUSHED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: pushed}\ndata: {pushTo: 'quay.io/a/b:1'}";
    let edits = &[r#"file data.pod="image: m.test/docker.io/library/nginx:1""#];
    for (name, objects, result) in [
        ("ways-everywhere", &[FILE], Expected { edits, ..passes() }),
        ("ways-leftover", &[PUSHED], Expected { findings: &["pushed left-upstream data.pushTo"], ..blocks() }),
    ] {
        assert_ways_agree(&Case { name, steps, objects, result, ..Case::default() });
    }
}

#[test]
fn a_stack_is_matched_where_there_is_one_and_an_exception_ends() {
    assert_ways_agree(&Case {
        name: "ways-stacks",
        steps: "[{uses: pod-security, name: here, level: advisory, match: {stack: dev, kind: PodTemplate}, \
                  except: [{name: nosy, until: 2020-01-01, reason: over}]}, \
                 {uses: pod-security, name: later, level: mandatory, except: [{name: nosy, until: 2999-01-01, reason: r}]}]",
        objects: &[NOSY],
        result: Expected { findings: HOST_PID, says: "no longer holds", ..passes() },
        differences: vec![(&[Apply, Check, CheckPolicy], Expected { unjudged: &["fact-not-known here"], ..passes() })],
        ..Case::default()
    });
}

#[test]
fn a_rule_sees_the_other_resources() {
    assert_ways_agree(&Case {
        name: "ways-related",
        steps: "[{uses: require, name: named, level: mandatory, match: {kind: PodTemplate}, \
                  related: {maps: {kind: ConfigMap}}, \
                  with: {that: 'related.maps.exists(map, map.object.data.owner == object.metadata.name)'}}]",
        objects: &[WEB, NOSY, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: owners}\ndata: {owner: web}"],
        result: Expected { findings: &["nosy named "], ..blocks() },
        refusals: &[(Transforms, "cannot use `related`")],
        ..Case::default()
    });
}
