//! Closed pipes, full disks, shared caches and signals.

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value as Json;

use crate::support::folder;
use crate::support::stack::{Run, Stack};

/// In the 512-byte blocks of `ulimit -f`. It leaves room for a pack's memory image, but not for its compiled code.
const SIZE_LIMIT: usize = 128;

fn project(objects: usize) -> Stack {
    let object = |index| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: map{index}}}\n");
    let manifests: String = (0..objects).map(object).collect();
    folder(&[("inlay.yaml", "transforms: [{uses: patch-force}]"), ("in.yaml", &manifests)])
}

fn shell(stack: &Stack, script: &str) -> Run {
    stack.run(stack.command("sh").args(["-c", script])).unwrap()
}

/// A shell that started the tests in the background has told them to ignore SIGINT.
fn interruptible(stack: &Stack, arguments: &[&str]) -> Command {
    let mut command = stack.command("env");
    command.args(["--default-signal=INT", "inlay"]).args(arguments);
    command
}

#[test]
fn a_reader_may_stop_early_but_a_full_disk_is_an_error() {
    let stack = project(2);
    let into_closed_pipe = |arguments: &[&str]| {
        // Were the reader ours to close, a child that another test is starting could still hold it.
        let mut reader = stack.command("true").stdin(Stdio::piped()).spawn().unwrap();
        let mut writer = reader.stdin.take().unwrap();
        reader.wait().unwrap();
        stack.wait_until(|| std::io::Write::write(&mut writer, b"-").is_err());
        let output = stack.command("inlay").args(arguments).stdout(writer).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap().contains("cannot write to standard output"))
    };
    assert_eq!(into_closed_pipe(&["apply", "in.yaml"]), (Some(0), false));
    assert_eq!(into_closed_pipe(&["check", "--json", "in.yaml"]), (Some(0), false));

    let full = shell(&stack, "inlay apply in.yaml > /dev/full").says("cannot write to standard output: No space left");
    assert_eq!(full.code, 2);
    for unwritable in ["inlay apply in.yaml 1< in.yaml", "inlay --help > /dev/full"] {
        assert_eq!(shell(&stack, unwritable).says("cannot write to standard output").code, 2);
    }
    assert_eq!(shell(&stack, "inlay apply in.yaml 2> /dev/full").succeeds().stdout.matches("patchForce").count(), 2);

    stack.edit("inlay.yaml", "patch-force", "patch-force, level: mandatory");
    assert_eq!(into_closed_pipe(&["check", "in.yaml"]), (Some(1), false));
}

#[test]
fn a_cache_that_cannot_be_made_or_is_full_changes_nothing() {
    let stack = project(1);
    let expected = stack.inlay(&["apply", "in.yaml"]).succeeds().transcript();
    assert_eq!(shell(&stack, "INLAY_CACHE_DIR=in.yaml inlay apply in.yaml").transcript(), expected);
    let full = format!("ulimit -f {SIZE_LIMIT}; INLAY_CACHE_DIR=cache exec inlay apply in.yaml");
    assert_eq!(shell(&stack, &full).transcript(), expected);
    assert_eq!(stack.list("cache/compiled"), [""; 0]);
}

#[test]
fn runs_that_share_an_empty_cache_agree_and_leave_one_entry_for_each_compiler() {
    let stack = project(1);
    let expected = stack.inlay(&["apply", "in.yaml"]).succeeds().transcript();
    let stack = stack.with_env("INLAY_CACHE_DIR", "cache");
    let apply = || assert_eq!(stack.inlay(&["apply", "in.yaml"]).transcript(), expected);
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(apply)));
    apply();
    assert_eq!(stack.list("cache/compiled").len(), 2);
}

#[test]
fn a_report_is_this_runs_and_whole_or_else_absent() {
    let stack = project(200);
    stack.write("reports/real.json", "an earlier report").unwrap();
    symlink("reports/real.json", stack.project().join("link.json")).unwrap();
    for name in ["reports/real.json", "link.json"] {
        let full = shell(&stack, &format!("ulimit -f {SIZE_LIMIT}; INLAY_REPORT={name} exec inlay apply in.yaml"));
        let full = full.says(&format!("cannot write the report `{name}`: File too large"));
        assert_eq!((full.code, full.stdout.as_str()), (2, ""));
        let left: Vec<_> = stack.list("reports").iter().map(|file| stack.read(&format!("reports/{file}"))).collect();
        assert_eq!(left, if name == "link.json" { vec![""] } else { vec![] });

        shell(&stack, &format!("INLAY_REPORT={name} inlay apply in.yaml")).succeeds();
        let text = stack.read("reports/real.json");
        assert_eq!(text, format!("{:#}\n", serde_json::from_str::<Json>(&text).unwrap()));
    }
    let keeps_mode = "chmod 664 link.json && INLAY_REPORT=link.json inlay check in.yaml && stat -Lc %a link.json";
    assert_eq!(shell(&stack, keeps_mode).succeeds().stdout, "664\n");
    assert_eq!(shell(&stack, "INLAY_REPORT=/dev/full inlay apply in.yaml").says("No space left").code, 2);
    shell(&stack, "INLAY_REPORT=/dev/stdout inlay check in.yaml | cat").says("\"resources\": [");
}

#[test]
fn ctrl_c_leaves_no_output_and_no_report() {
    let stack = project(2).with_pack("unruly").with_env("INLAY_REPORT", "report.json");
    stack.write("inlay.yaml", "transforms: [{uses: ./unruly.wasm, with: {count: 0}, limits: {time: 1h}}]").unwrap();
    stack.write("report.json", "an earlier report").unwrap();
    let mut apply = stack.start(&mut interruptible(&stack, &["apply", "in.yaml"]));
    stack.wait_until(|| !stack.project().join("report.json").exists());
    apply.ctrl_c();
    assert_eq!(apply.finish().transcript(), "exit 130\n--- stdout\n--- stderr\n");
    assert_eq!(stack.list("."), ["in.yaml", "inlay.yaml", "stderr", "stdout", "unruly.wasm"]);
}

#[test]
fn helm_ends_with_the_preview_and_the_preview_with_helm() {
    let stack = folder(&[]).with_example("ingress").with_stall();
    let helm = stack.project().join("../bin/helm");
    std::fs::remove_file(&helm).unwrap();
    symlink(stack.project().join("stall"), helm).unwrap();
    let stalled = || {
        let mut preview = stack.start(&mut interruptible(&stack, &["preview"]));
        let helm = preview.stalled();
        std::fs::remove_file(stack.project().join("stalled")).unwrap();
        (preview, helm)
    };
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let (mut preview, _) = stalled();
        if signal == Signal::INT {
            preview.ctrl_c()
        } else {
            preview.process().signal(signal)
        }
        assert_eq!(preview.finish().fails().stdout, "");
        stack.wait_until_alone(&[]);
    }
    let (mut preview, helm) = stalled();
    helm.kill();
    assert_eq!(preview.finish().fails().says("helm failed: signal: 9").stdout, "");
}
