//! What users are told about their expressions.

use crate::support::folder;

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {note: 'a: [', copy: hunter2-copy}}
spec:
  containers: [{name: web, image: nginx}, {name: proxy, image: envoy, tty: true}]
";

/// What `inlay check` says of each step, whose lines are indented as those of a list's item.
fn told(steps: &[&str], explain: bool) -> String {
    let stack = folder(&[
        ("in.yaml", POD),
        ("shared.yaml", "transforms: [{uses: set, vars: {a: '${a}'}, with: {remove: [b]}}]"),
    ]);
    let stack = if explain { stack.with_env("INLAY_EXPLAIN", "web") } else { stack };
    let mut told = String::new();
    for step in steps {
        stack.write("inlay.yaml", format!("transforms:\n- {step}\n")).unwrap();
        let run = stack.inlay(&["check", "in.yaml"]);
        told += &format!("- {step}\n{}exit {}\n\n", run.text(), run.code);
    }
    told
}

#[test]
fn mistakes_at_load_have_a_caret_inside_the_expression() {
    let steps = [
        "{uses: omit, when: object.kind = 'Pod'}",
        "{uses: omit, when: \"objet.kind == \\\"Pod\\\"\"}",
        "{uses: omit, when: 'object.kind == ''é'' && stack.nam == ''a'''}",
        "uses: omit\n  when: >-\n    object.kind == 'Pod' &&\n      object.kind.startswith('P')",
        "{uses: omit, when: object.kind.startsWith()}",
        "{uses: omit, when: '(object.kind'}",
        "{uses: omit, when: self.tty}",
        "{uses: omit, vars: {team: a}, when: vars.teams == 'a'}",
        "{uses: omit, when: \"object.kind == '${kind}'\"}",
        "uses: omit\n  when: ! has(object.spec)",
        "{uses: omit, when: [a]}",
        "{uses: omit, when: {fn::secret: hunter2}}",
        "{uses: omit, each: $containers}",
        "{uses: chart-outputs, each: values}",
        "{uses: ./shared.yaml, each: $containers}",
        "{uses: ./shared.yaml, with: {a: {$cel: object.kind}}}",
        "{uses: set, with: {props: {$self.tty: true}}}",
        "{uses: set, with: {remove: [$self]}}",
        "{uses: set, each: '$containers[0]', with: {remove: [$self]}}",
        "{uses: set, each: [], with: {remove: [a]}}",
        "{uses: set, with: {props: {a: {$cel: 1 +}}}}",
        "{uses: set, with: {props: {a: {$cel: '1', b: 2}}}}",
        "{uses: set, match: {name: {$cel: a}}, with: {remove: [a]}}",
        "{uses: require, each: $containers, with: {that: 'self.?tty != true'}}",
        "{uses: omit, when: \"object.?spec.type in ['NodePort']\"}",
        "{uses: omit, when: has(resource.knd)}",
        "{uses: set, each: $containers, with: {props: {self.tty: true}}}",
        "{uses: set, with: {props: {a: {$cell: '1'}}}}",
        "{uses: require}",
        "{uses: require, with: {that: 'true', mesage: a}}",
    ];
    insta::assert_snapshot!(told(&steps, false));
}

#[test]
fn errors_at_run_time_name_the_resource_and_the_part() {
    let steps = [
        "{uses: require, each: $containers, with: {that: \"self.name != '' && !self.tty\"}}",
        "{uses: require, level: advisory, each: $containers, with: {that: '!self.tty'}}",
        "{uses: require, with: {that: object.?spec}}",
        "{uses: require, with: {that: object.kind > 1}}",
        "{uses: require, with: {that: 'false', message: {$cel: 1}}}",
        "{uses: require, vars: {pw: {fn::secret: hunter2}}, with: {that: 'object[vars.pw]'}}",
        "{uses: require, vars: {pw: {fn::secret: hunter2}}, with: {that: 'object[object.metadata.annotations.copy]'}}",
        "{uses: require, level: advisory, vars: {pw: {fn::secret: hunter2}}, with: {that: 'object[object.metadata.annotations.copy]'}}",
        "{uses: require, with: {that: stack.name != 'prod'}}",
        "{uses: set, with: {remove: {$cel: object.kind}}}",
        "{uses: set, each: $containers, with: {props: {metadata.labels.image: {$cel: self.image}}}}",
        "{uses: set, with: {props: {metadata.annotations.note.$yaml.a: 1}}}",
        "{uses: set, each: spec.$json, with: {remove: [$self]}}",
    ];
    insta::assert_snapshot!(told(&steps, false));
}

#[test]
fn an_explanation_says_where_a_step_did_not_apply() {
    let steps = [
        "{uses: omit, when: object.kind != 'Pod'}",
        "{uses: set, each: $pod.volumes, with: {remove: [$self]}}",
        "{uses: set, each: $containers, when: has(self.tty), with: {remove: [$self.tty]}}",
    ];
    insta::assert_snapshot!(told(&steps, true));
}

#[test]
fn what_config_brings_is_data() {
    let program = "name: a\nruntime: inlay\nconfig: {given: {default: {$cel: 1 + 1}}}
transforms: [{uses: set, with: {props: {spec.given: '${given}', spec.own: {$cel: 1 + 1}}}}]
resources: {a: {type: 'kubernetes:a.test/v1:Thing', properties: {spec: {}}}}";
    let stack = folder(&[("Pulumi.yaml", &program.replace("default", "value"))]);
    let report: serde_json::Value =
        serde_json::from_str(&stack.inlay(&["preview", "--json"]).succeeds().stdout).unwrap();
    let after: Vec<_> =
        report["resources"][0]["changes"].as_array().unwrap().iter().map(|it| it["after"].to_string()).collect();
    assert_eq!(after, [r#""1 + 1""#, "2"]);

    let whole_step = "name: a\nruntime: inlay\nconfig: {step: {value: {uses: omit, when: 'true'}}}\ntransforms: ['${step}']\nresources: {a: {type: 'kubernetes:core/v1:ConfigMap'}}";
    stack.write("Pulumi.yaml", whole_step).unwrap();
    assert!(stack.inlay(&["preview"]).stderr.contains("`when` cannot come from config"));
}
