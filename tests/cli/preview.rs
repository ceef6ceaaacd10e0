//! `inlay preview`.

use serde_json::{Value as Json, json};

use crate::support::stack::{Run, Stack};
use crate::support::{folder, tools};

fn program(body: &str) -> Stack {
    let stack = folder(&[]).with_example("ingress");
    stack.write("Pulumi.yaml", format!("name: test\nruntime: inlay\n{body}\n")).unwrap();
    stack
}

fn report(run: Run) -> Json {
    serde_json::from_str(&run.succeeds().never_says("hunter2").stdout).unwrap()
}

#[test]
fn the_example_needs_only_helm() {
    let stack = folder(&[]).with_example("ingress");
    let bin = stack.project().join("bin");
    std::fs::create_dir(&bin).unwrap();
    let preview = |colour: &str| {
        let mut command = stack.command(env!("CARGO_BIN_EXE_inlay"));
        stack
            .run(command.arg("preview").env("PATH", &bin).env("CLICOLOR_FORCE", colour).env_remove("NO_COLOR"))
            .unwrap()
    };
    preview("").fails().says("`helm` is not on PATH");
    std::os::unix::fs::symlink(tools::tool("helm").unwrap(), bin.join("helm")).unwrap();
    let plain = preview("").transcript();
    insta::assert_snapshot!(plain);
    preview("1").says("\u{1b}[31m  - \"nginx/nginx-ingress:2.3.1\"");

    std::fs::remove_file(bin.join("helm")).unwrap();
    std::os::unix::fs::symlink(tools::tool("helm4").unwrap(), bin.join("helm")).unwrap();
    assert_eq!(preview("").transcript(), plain);
}

#[test]
fn what_only_a_provider_knows_is_unknown_with_its_secrecy_and_dependencies() {
    let stack = program(
        "transforms: [{uses: set, match: {type: 'aws:s3/bucket:Bucket'}, with: {props: {tags.size: '${size}'}}}]
variables: {ami: {fn::aws:ec2:getAmi: {owners: [self]}}}
resources:
  database: {type: aws:rds:Instance, properties: {password: {fn::secret: hunter2}}}
  bucket:
    type: aws:s3:Bucket
    properties: {a: '${database.arn}', b: 'x${database.password}', c: '${ami.id}', d: '${token}'}",
    );
    stack.write("Pulumi.prod.yaml", "config:\n  test:size: 1\n  test:token: {secure: 'v1:abc'}\n").unwrap();
    let report = report(stack.inlay(&["preview", "--json", "--config", "size=3"]));
    let [database, bucket] = [0, 1].map(|index| &report["resources"][index]);
    assert_eq!(bucket["urn"], "urn:pulumi:prod::test::aws:s3/bucket:Bucket::bucket");
    let (unknown, secret) = (json!({"fn::unknown": null}), json!({"fn::secret": "[secret]"}));
    assert_eq!(bucket["props"], json!({"a": unknown, "b": secret, "c": unknown, "d": secret, "tags": {"size": 3}}));
    assert_eq!(bucket["options"], json!({"dependsOn": [database["urn"]]}));
    assert_eq!(bucket["changes"], json!([{"step": "set", "path": "tags.size", "before": null, "after": 3}]));
}

#[test]
fn a_secret_chart_value_is_hidden_in_the_children() {
    let chart = "{type: 'kubernetes:helm.sh/v4:Chart', properties: {chart: ./chart, values: {workerProcesses: {fn::secret: hunter2}}}}";
    let stack = program(&format!("resources: {{web: {chart}}}"));
    assert!(report(stack.inlay(&["preview", "--json"])).to_string().contains(r#""worker-processes":{"fn::secret""#));
    stack.write("chart/templates/bad.yaml", "{{ fail .Values.workerProcesses }}").unwrap();
    stack.inlay(&["preview"]).fails().never_says("hunter2").says("withheld");
}

#[test]
fn mistakes_point_at_their_line() {
    let doubling: String =
        (1..40).map(|level| format!("\n  v{level}: ['${{v{0}}}', '${{v{0}}}']", level - 1)).collect();
    let runs = [
        "variables:\n  a: ${b}\n  b: x${c.id}\nresources:\n  c: {type: 'a:b/c:D', properties: {e: '${a}'}}",
        "variables:\n  colour: red\n  a: [x, '${color}']",
        "variables:\n  a: {key: 1}\n  b: ${a.kye}",
        "variables:\n  a: ${b",
        "variables:\n  a: {fn::select: [2, [b]]}",
        "variables:\n  a: {fn::readFile: missing.txt}",
        "config:\n  team: {type: string}\noutputs: {a: b}",
        "resources:\n  a: {type: 'a:b/c:D', propertes: {}}",
        "resources:\n  a: {type: 'a:b/c:D', options: {dependsOn: [b]}}",
        "resources:\n  a: {type: Bucket}",
        "resources:\n  a: {type: 'a:b/c:D'}\n  b: {type: 'a:b/c:D', name: a}",
        "resources:\n  a: {type: 'kubernetes:helm.sh/v4:Chart', properties: {chart: ./nowhere}}",
        &format!("variables:\n  v0: {}{doubling}", "x".repeat(100_000)),
    ];
    let stack = program("");
    let transcripts = runs.map(|body| {
        stack.write("Pulumi.yaml", format!("name: test\nruntime: inlay\n{body}\n")).unwrap();
        let run = stack.inlay(&["preview"]);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        run.stderr
    });
    insta::assert_snapshot!(transcripts.join("\n"));
}

#[test]
fn steps_that_pulumi_would_ignore_do_not_run_and_are_a_warning() {
    let steps = "transforms: [{uses: patch-force}]\n";
    let resources = "resources: {a: {type: 'kubernetes:core/v1:ConfigMap'}}\n";
    let inlay = "name: test\nruntime: inlay\n";
    for (files, place) in [
        (vec![("Pulumi.yaml", format!("{steps}name: test\nruntime: yaml\n{resources}"))], "Pulumi.yaml"),
        (vec![("Pulumi.yaml", inlay.to_owned()), ("Main.yaml", format!("{steps}{resources}"))], "Main.yaml"),
        (
            vec![("Pulumi.yaml", format!("{inlay}{resources}")), ("Pulumi.dev.yaml", steps.to_owned())],
            "Pulumi.dev.yaml",
        ),
    ] {
        let stack = folder(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
        let run = stack.inlay(&["preview"]).succeeds().never_says("patchForce");
        run.says(&format!("warning: {place}:1:1: this `transforms:` has no effect"));
        stack.inlay(&["preview", "--strict"]).fails();
    }
}

#[test]
fn only_scalars_that_come_back_as_stated_are_known_outputs() {
    let stack = program(
        "transforms: [{uses: set, match: {kind: Namespace}, with: {props: {metadata.labels.team: ops}}}]
resources:
  ns:
    type: kubernetes:core/v1:Namespace
    properties: {metadata: {name: demo, labels: {team: dev, old: x}}}
    options: {ignoreChanges: ['metadata.labels[\"old\"]']}
  quota: {type: 'kubernetes:core/v1:ResourceQuota', properties: {spec: {hard: {cpu: '0.5'}}}}
  login: {type: 'kubernetes:core/v1:Secret', properties: {stringData: {word: hunter2}}}
outputs:
  known: ['${ns.metadata.name}', '${ns.metadata.labels.team}']
  unknown: ['${ns.metadata}', '${ns.metadata.uid}', '${ns.metadata.labels.old}', '${quota.spec.hard.cpu}']
  secret: ${login.stringData.word}",
    );
    let unknown = vec![json!({"fn::unknown": null}); 4];
    let expected = json!({"known": ["demo", "ops"], "unknown": unknown, "secret": {"fn::secret": "[secret]"}});
    assert_eq!(report(stack.inlay(&["preview", "--json"]))["outputs"], expected);
}

#[test]
fn a_chart_in_a_namespace_that_the_program_names_is_judged() {
    let stack = program(
        "transforms:
  - {uses: chart-outputs}
  - {uses: set, level: mandatory, match: {kind: ConfigMap}, with: {props: {data.a: b}}}
resources:
  ns: {type: 'kubernetes:core/v1:Namespace', properties: {metadata: {name: demo}}}
  web: {type: 'kubernetes:helm.sh/v4:Chart', properties: {chart: ./chart, namespace: '${ns.metadata.name}'}}",
    );
    assert_eq!(stack.inlay(&["preview"]).says("web:demo/").code, 1);
    stack.edit("Pulumi.yaml", "${ns.metadata.name}", "${ns.id}");
    stack.inlay(&["preview"]).says("web:unknown-namespace/").never_says("provider");
}

#[test]
fn helms_progress_is_no_manifest() {
    let stack = program(
        "resources: {app: {type: 'kubernetes:helm.sh/v4:Chart', properties: {chart: ./outer, dependencyUpdate: true}}}",
    );
    let needs = "dependencies: [{name: inner, version: 1.0.0, repository: 'file://../inner'}]";
    for (name, more) in [("inner", ""), ("outer", needs)] {
        stack
            .write(format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}"))
            .unwrap();
        let object = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n");
        stack.write(format!("{name}/templates/map.yaml"), object).unwrap();
    }
    stack.inlay(&["preview"]).succeeds().says("app:default/inner").says("app:default/outer");
}

#[test]
fn a_custom_kind_under_k8s_io_has_a_guessed_scope() {
    let stack = program(
        "resources:
  all:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      objs:
        - {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: quick}}
        - {apiVersion: storage.k8s.io/v1, kind: Future, metadata: {name: new}}
        - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk}}",
    );
    let run = stack.inlay(&["preview"]).succeeds().says("all:quick").says("all:disk");
    run.says("scope of `VolumeSnapshotClass`").says("scope of `Future`").never_says("scope of `CSIDriver`");
}

#[test]
fn a_finding_blocks_but_the_report_is_still_printed() {
    let stack = folder(&[]).with_example("ingress");
    stack.edit("Pulumi.yaml", "- uses: images\n", "- uses: images\n    level: mandatory\n");
    let run = stack.inlay(&["preview", "--json"]);
    let finding = &serde_json::from_str::<Json>(&run.stdout).unwrap()["findings"][0];
    assert_eq!(run.code, 1);
    assert_eq!([&finding["step"], &finding["rule"], &finding["level"]], ["images", "would-change", "mandatory"]);
    assert!(finding["decided"] == true && finding["urn"].as_str().unwrap().contains("Deployment"));
}
