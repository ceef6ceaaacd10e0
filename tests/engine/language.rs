//! The language plugin: what it wraps, what it forwards and how it ends.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{config_map, project};
use crate::support::stack::Stack;
use crate::support::tools;

#[test]
fn config_reaches_settings_with_its_declared_or_apparent_type() {
    let steps = "config:
  tag: {type: string}
  tier: {default: web}
transforms:
  - uses: set
    match: {name: '${target}'}
    with:
      props: {data: {tag: '${tag}', id: '${pulumi.project}-${pulumi.stack}-${tier}', deep: '${team.names[0]}', text: '$${tag}'}}
      options: {protect: '${locked}'}";
    let stack = project(steps, &config_map("map", "{}", "{}"));
    let values = ["tag=1", "target=map", "locked=true", "team.names[0]=ops"];
    let arguments: Vec<_> = values.iter().flat_map(|value| ["--plaintext", value]).collect();
    stack.pulumi(&[&["config", "set-all", "--path"], &arguments[..]].concat()).unwrap().succeeds();
    stack.up().succeeds();
    let stored = stack.resource("::map");
    assert_eq!(stored["inputs"]["data"], json!({"tag": "1", "id": "test-dev-web", "deep": "ops", "text": "${tag}"}));
    assert_eq!(stored["protect"], true);
}

#[test]
fn options_language_names_the_host_to_wrap() {
    let stack = project("transforms: [{uses: patch-force}]", &config_map("map", "{}", "{}"));
    stack.pulumi(&["stack"]).unwrap();
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: {name: inlay, options: {language: other}}");
    stack.preview().fails().says("cannot find `pulumi-language-other`");

    let plugin = stack.pulumi_home().join("plugins/language-other-v1.0.0");
    std::fs::create_dir_all(&plugin).unwrap();
    std::os::unix::fs::symlink(tools::tool("pulumi-language-yaml").unwrap(), plugin.join("pulumi-language-other"))
        .unwrap();
    stack.preview().succeeds().says("patch-force: 1 matched, 1 changed");

    stack.edit("Pulumi.yaml", "language: other", "language: inlay");
    stack.preview().fails().says("a language other than inlay");
}

#[test]
fn a_project_without_a_language_or_a_program_deletes_nothing() {
    let stack = project("transforms: [{uses: patch-force}]", &config_map("map", "{}", "{}"));
    stack.up().succeeds();
    let with_runtime = |runtime: &str| {
        stack.write("Pulumi.yaml", format!("name: test\nruntime: {runtime}\nconfig: {{a: b}}\n")).unwrap();
    };
    stack.write("package.json", "{}").unwrap();
    for (runtime, error) in [
        ("inlay", "`package.json` suggests `runtime: {name: inlay, options: {language: nodejs}}`"),
        ("{name: inlay, language: nodejs}", "'language' not allowed"),
        ("{name: inlay, options: {langauge: nodejs}}", "did you mean `options.language`?"),
        ("{name: inlay, options: {language: nodjs}}", "did you mean `language: nodejs`?"),
    ] {
        with_runtime(runtime);
        stack.up().fails().says(error);
        stack.inlay(&["preview"]).fails();
    }
    stack.write("app/__main__.py", "").unwrap();
    with_runtime("inlay\nmain: app/__main__.py");
    stack.inlay(&["preview"]).fails().says("language: python").says("write `language: yaml`");

    with_runtime("{name: inlay, options: {language: yaml}}");
    stack.resource("::map");
    stack.up().succeeds().says("2 deleted");
}

#[test]
fn other_calls_and_the_programs_own_errors_pass_through() {
    let stack = project("transforms: [{uses: patch-force}]", &config_map("map", "{a: '${nowhere}'}", "{}"));
    stack.preview().fails().says("\"nowhere\" not found").never_says("matched nothing");
    stack.edit("Pulumi.yaml", "${nowhere}", "b");
    stack.pulumi(&["install"]).unwrap().succeeds();
    stack.pulumi(&["about"]).unwrap().succeeds().says("kubernetes");
}

/// Starts a preview whose pack never ends, and sends the CLI `signals` once the program is running.
fn interrupt(signals: &[Signal]) {
    let steps = "transforms: [{uses: ./unruly.wasm, with: {count: 0}, limits: {time: 1h}}]";
    let stack = project(steps, &config_map("map", "{}", "{}")).with_pack("unruly");
    let output = std::fs::File::create(stack.project().join("output")).unwrap();
    let mut pulumi = stack.pulumi_command(&["preview"]).unwrap().stdout(output).stderr(Stdio::null()).spawn().unwrap();
    wait_until(&stack, || stack.read("output").contains("pulumi:providers:kubernetes files"));
    for signal in signals {
        kill_process(Pid::from_child(&pulumi), *signal).unwrap();
    }
    wait_until(&stack, || pulumi.try_wait().unwrap().is_some());
    assert!(!pulumi.wait().unwrap().success());
    wait_until(&stack, || !stack.leftover_processes().iter().any(|process| process.contains("pulumi-language-")));
}

fn wait_until(stack: &Stack, mut done: impl FnMut() -> bool) {
    let in_time = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        done()
    });
    assert!(in_time, "{:?}\n{}", stack.leftover_processes(), stack.read("output"));
}

#[test]
fn ctrl_c_leaves_no_process() {
    interrupt(&[Signal::INT]);
}

#[test]
fn a_killed_engine_leaves_no_process() {
    interrupt(&[Signal::KILL]);
}
