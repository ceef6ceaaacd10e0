//! `parameters`, `requires`, `stack`, `project` and `until`.

use crate::support::stack::Run;
use crate::support::{day_in, folder};

const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";

fn check(keys: &str, flags: &[&str]) -> Run {
    let steps = format!("transforms: [{{uses: require, with: {{that: 'false'}}, {keys}}}]");
    folder(&[("inlay.yaml", &steps), ("in.yaml", MAP)]).inlay(&[&["check", "in.yaml"], flags].concat())
}

#[test]
fn an_exception_warns_in_its_last_two_weeks_and_then_ends() {
    let until = |day: &str| check(&format!("except: [{{name: a, until: {day}, reason: moving}}]"), &[]);
    until(&day_in(15)).succeeds().never_says("holds only until");
    until(&day_in(13)).succeeds().says(&format!("holds only until {}: moving", day_in(13)));
    until(&day_in(-1)).fails().says("no longer holds").never_says("never used");
    for day in ["2027-02-30", "27-03-01", "soon"] {
        assert_eq!(until(day).says("is not a day").says("inlay.yaml:1:").code, 2);
    }
}

#[test]
fn without_a_stack_a_match_is_unjudged_and_an_exception_does_not_hold() {
    check("match: {stack: 'prod-*'}", &[]).succeeds().says("1 unjudged");
    check("match: {project: '*'}", &["--strict"]).fails().says("stack.project");
    check("match: {stack: 'prod-*'}", &["--stack=prod-eu"]).fails().says("breaks");
    check("match: {stack: 'prod-*'}", &["--stack=dev", "--strict"]).succeeds().says("is for other stacks");
    let except = "except: [{stack: '*dev', reason: playground}]";
    check(except, &[]).fails();
    check(except, &["--stack=dev"]).succeeds().says("playground");
    check(except, &["--stack=prod"]).fails().never_says("never used");
}

#[test]
fn a_parameter_with_a_default_may_be_left_out() {
    let shared = "parameters: {team: {description: who owns it}, tag: {default: 7.20}, spare: {default: 1}}\n\
                  transforms: [{uses: set, with: {props: {data.a: '${team}:${tag}'}}}]";
    let apply = |shared: &str, with: &str| {
        let steps = format!("transforms: [{{uses: ./shared.yaml, with: {{{with}}}}}]");
        folder(&[("inlay.yaml", &steps), ("shared.yaml", shared), ("in.yaml", MAP)]).inlay(&["apply", "in.yaml"])
    };
    apply(shared, "team: a").succeeds().says("a:7.20");
    apply(shared, "team: a, tag: b, spare: 2").succeeds().says("a:b");
    apply(shared, "").fails().says("`team` (who owns it) is not given");
    apply(shared, "team: a, tags: b").fails().says("did you mean `tag`?");
    apply(&shared.replace("${tag}", "${tags}"), "team: a").fails().says("not among the file's `parameters`");
    apply(&shared.replace("{default: 1}", "{defualt: 1}"), "team: a").fails().says("did you mean `default`?");

    apply(&format!("requires: '>=0.1'\n{shared}"), "team: a").succeeds();
    apply(&format!("requires: '>=99'\nnovelty: 1\n{shared}"), "")
        .fails()
        .says("need inlay `>=99`")
        .says("shared.yaml:1:");
    apply(&format!("requires: new\n{shared}"), "").fails().says("not a range of versions");
}
