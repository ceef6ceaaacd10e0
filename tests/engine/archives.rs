//! The archives of `cargo xtask dist`, installed by Pulumi with no `inlay install`.

use std::path::Path;
use std::process::Command;

use super::component::transforms;
use crate::support::cluster::Cluster;
use crate::support::stack::{Run, Stack};
use crate::support::tools;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const KINDS: [&str; 2] = ["language", "resource"];
const PLATFORM: &str = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-amd64" };

fn dist(binary: &Path, folder: &Path) -> std::process::Output {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["xtask", "dist", "--binary"]).arg(binary).arg("--out").arg(folder).current_dir(tools::root());
    cargo.output().unwrap()
}

fn run(stack: &Stack, program: &str, args: &[&str]) -> Run {
    stack.run(stack.command(program).args(args)).unwrap()
}

#[test]
fn every_way_in_works_from_them() {
    let cluster = Cluster::shared();
    assert!(cluster.kubectl(&["create", "namespace", "archives"], "").unwrap().status.success());
    let stack = Stack::without_inlay().unwrap().with_cluster(cluster).with_example("release");
    let made = dist(Path::new(env!("CARGO_BIN_EXE_inlay")), stack.project());
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let checked = run(&stack, "sha256sum", &["--check", &format!("inlay-v{VERSION}-{PLATFORM}.sha256")]);
    assert_eq!(checked.succeeds().stdout.matches(": OK").count(), KINDS.len());

    run(&stack, "pulumi", &["plugin", "ls"]).succeeds().never_says("inlay");
    for kind in KINDS {
        let archive = format!("pulumi-{kind}-inlay-v{VERSION}-{PLATFORM}.tar.gz");
        run(&stack, "pulumi", &["plugin", "install", kind, "inlay", VERSION, "--file", &archive]).succeeds();
    }

    let patches = transforms("patches", "[{uses: set, with: {props: {data.by: component}}}]", "{}");
    let map = "  settings:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {name: settings, namespace: default}}
    options: {dependsOn: ['${patches}']}
";
    stack.edit("Pulumi.yaml", "resources:\n", &format!("resources:\n{patches}{map}"));
    stack.edit("Pulumi.yaml", "namespace: default", "namespace: archives");
    let step = "{uses: set, level: remediate, match: {name: settings}, with: {props: {data.and: policy}}}";
    stack.write("policy/PulumiPolicy.yaml", format!("runtime: inlay\ntransforms: [{step}]")).unwrap();
    // A policy says that it cannot see a Release's objects, which at this level does not block.
    stack.pulumi(&["up", "--yes", "--skip-preview", "--policy-pack", "policy"]).unwrap().succeeds();

    let pod = &cluster.get("deployment", "archives", "web").unwrap()["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["image"], "mirror.example.com/hub/library/nginx:1.27");
    let data = &cluster.get("configmap", "archives", "settings").unwrap()["data"];
    assert_eq!(*data, serde_json::json!({"by": "component", "and": "policy"}));

    // Under the name `inlay` the plugin is the command, and installing from there must not replace it with a link.
    let plugin = stack.pulumi_home().join(format!("plugins/language-inlay-v{VERSION}/pulumi-language-inlay"));
    stack.link_inlay(&plugin).unwrap();
    stack.inlay(&["install"]).succeeds();
    assert!(plugin.symlink_metadata().unwrap().is_file());
}

#[test]
fn the_same_binary_gives_the_same_bytes_and_another_program_none() {
    let stack = Stack::without_inlay().unwrap();
    let pack = |name: &str, version: &str, mode: &str, time: &str| {
        stack.write(name, format!("#!/bin/sh\necho inlay {version}\n")).unwrap();
        run(&stack, "chmod", &[mode, name]).succeeds();
        run(&stack, "touch", &["--date", time, name]).succeeds();
        let folder = stack.project().join(format!("{name}-dist"));
        let made = dist(&stack.project().join(name), &folder);
        std::fs::read_to_string(folder.join(format!("inlay-v{VERSION}-{PLATFORM}.sha256")))
            .map_err(|_| String::from_utf8_lossy(&made.stderr).into_owned())
    };
    assert_eq!(pack("one", VERSION, "700", "2001-01-01").unwrap(), pack("two", VERSION, "775", "2002-02-02").unwrap());
    let archive = format!("one-dist/pulumi-resource-inlay-v{VERSION}-{PLATFORM}.tar.gz");
    let listed = run(&stack, "tar", &["--list", "--verbose", "--utc", "--file", &archive]).succeeds();
    listed.says("-rwxr-xr-x 0/0").says("1970-01-01 00:00 pulumi-resource-inlay").says("LICENSE");

    assert!(pack("old", "0.0.1", "755", "now").unwrap_err().contains("is not inlay"));
}
