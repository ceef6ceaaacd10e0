//! Whatever goes wrong, the deployment stops and the user is told where.

use super::component::transforms;
use super::{chart, config_map, project};

#[test]
fn a_pack_that_panics_loops_or_eats_memory_is_named_with_its_step_and_child() {
    for (with, cause) in [
        ("{panic: 'out of <{%fg 1%}>cheese'}", r"out of <{\%fg 1%}>cheese"),
        ("{count: 0}", "it ran for more than its limit of 5s"),
        ("{eat: 4000}", "it needed more than its limit of 256.0 MiB of memory"),
    ] {
        let steps =
            format!("transforms: [{{name: tidy, uses: ./unruly.wasm, match: {{kind: Service}}, with: {with}}}]");
        let stack = project(&steps, &chart("web")).with_pack("unruly");
        let up = stack.up().fails().says(cause);
        up.says("error: inlay: step `tidy` (pack `./unruly.wasm`) failed on Service `web:default/web`");
        assert!(stack.resources().iter().all(|resource| resource["type"] != "kubernetes:core/v1:Service"));
        assert_eq!(stack.leftover_processes(), [""; 0]);
    }
}

/// Were each to use up its 5 seconds, the run would outlast the harness's patience.
#[test]
fn two_hundred_endless_calls_end_with_the_first() {
    let maps: String = (0..200).map(|index| config_map(&format!("map{index}"), "{}", "{}")).collect();
    let stack = project("transforms: [{uses: ./unruly.wasm, with: {count: 0}}]", &maps).with_pack("unruly");
    let preview = stack.pulumi(&["preview", "--parallel", "200"]).unwrap().fails();
    assert_eq!(preview.stdout.split("Diagnostics:").nth(1).unwrap().matches("its limit of 5s").count(), 1);
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn a_bad_step_fails_before_any_resource_is_touched() {
    for (step, error) in [
        ("{uses: images, with: {mirrors: {}}}", "did you mean `mirror`?"),
        ("{uses: set, with: {props: {a: '${map.id}'}}}", "belong on an `inlay:index:Transforms` resource"),
        ("{uses: set, with: {props: {a: '${team}'}}}", "pulumi config set team VALUE"),
    ] {
        let stack = project(&format!("transforms:\n  - {step}"), &config_map("map", "{}", "{}"));
        stack.up().fails().says("Pulumi.yaml:4:").says(error);
        assert_eq!(stack.resources().len(), 0);
    }
}

#[test]
fn a_preview_lists_every_finding_and_an_update_creates_nothing_that_is_blocked() {
    let maps = config_map("one", "{}", "{}") + &config_map("two", "{}", "{}");
    let stack = project("transforms: [{uses: patch-force, level: mandatory}]", &maps);
    stack.preview().fails().says("ConfigMap `one` breaks `would-change`").says("ConfigMap `two` breaks `would-change`");
    stack.up().fails();
    assert!(stack.resources().iter().all(|resource| resource["type"] != "kubernetes:core/v1:ConfigMap"));
}

#[test]
fn leaving_a_resource_out_is_refused_with_the_alternative() {
    let steps = r#"transforms: [{uses: ./puppet.wasm, with: {script: '[["omit"]]'}}]"#;
    let stack = project(steps, &config_map("map", "{}", "{}")).with_pack("puppet");
    stack.preview().fails().says("it leaves the resource out, which cannot be done here").says("`inlay apply`");
}

#[test]
fn a_report_with_nowhere_to_go_fails_the_run() {
    let steps = "[{uses: patch-force}]";
    for stack in [project(&format!("transforms: {steps}"), ""), project("", &transforms("steps", steps, "{}"))] {
        let stack = stack.with_env("INLAY_REPORT", "Pulumi.yaml/report.json");
        stack.preview().fails().says("cannot write the report");
    }
}
