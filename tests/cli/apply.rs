//! `inlay apply`.

use serde_json::{Value as Json, json};

use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::{Run, Stack};

const FORCE: &str = "transforms: [{uses: patch-force, match: {name: patched*}}]";

fn apply(steps: &str, manifests: &str) -> Run {
    piped(&folder(&[("inlay.yaml", steps)]).with_pack("unruly").with_pack("puppet"), manifests)
}

fn piped(stack: &Stack, manifests: &str) -> Run {
    stack.write("piped", manifests).unwrap();
    stack
        .run(stack.command("inlay").arg("apply").stdin(std::fs::File::open(stack.project().join("piped")).unwrap()))
        .unwrap()
}

const STREAM: &str = r#"# Source: first.yaml
apiVersion:   v1
kind: ConfigMap
metadata: { name: 'left alone' }
data:
  script: |
    ---
    not a separator
---
---
# only a comment
--- # on the separator
kind: Pod   # the kind comes first
apiVersion: v1
metadata:
  name: patched
  labels: &labels
    app: web # why

spec: {nodeSelector: *labels}
"#;

#[test]
fn a_key_for_anchors_may_look_like_transforms() {
    let steps = "x-transforms: [&force {uses: patch-force}]\ntransforms: [*force]";
    let stack = crate::support::folder(&[("inlay.yaml", steps), ("stream.yaml", STREAM)]);
    stack.inlay(&["apply", "stream.yaml"]).succeeds().says("patch-force: 2 matched");
}

#[test]
fn only_the_edited_lines_change() {
    let expected = STREAM.replace("# why\n", "# why\n  annotations:\n    pulumi.com/patchForce: \"true\"\n");
    let run = apply(FORCE, STREAM).succeeds();
    assert_eq!((&run.stdout, run.stderr.as_str()), (&expected, "patch-force: 1 matched, 1 changed\n0 unjudged\n"));
    assert_eq!(apply(FORCE, &expected).says("1 matched, 0 changed").stdout, expected);

    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(apply(FORCE, &windows(STREAM)).stdout, windows(&expected));
}

#[test]
fn a_failure_leaves_standard_output_empty() {
    let run = apply(
        "transforms: [{uses: ./unruly.wasm, match: {kind: Pod}, with: {error: \"no\\e[2J\\nerror: fake\"}}]",
        STREAM,
    );
    insta::assert_snapshot!(run.transcript());
}

#[test]
fn bad_manifests_are_located_and_never_quoted() {
    let bad = ["kind: Secret\ndata: [hunter2\n", "apiVersion: v1\nhunter2: x\n", "hunter2\n", "a:\n\tb: hunter2\n"];
    let runs = bad.map(|text| apply(FORCE, &format!("{STREAM}---\n{text}")).never_says("hunter2").transcript());
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn lists_and_json_are_patched_in_their_own_form() {
    let pod = |name: &str| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}});
    let mut list = json!({"apiVersion": "v1", "kind": "List", "items": [pod("other"), pod("patched")]});
    let run = apply(FORCE, &format!("{list:#}\n")).succeeds();
    list["items"][1]["metadata"]["annotations"] = json!({"pulumi.com/patchForce": "true"});
    assert_eq!(run.stdout, format!("{list:#}\n"));
}

#[test]
fn several_files_make_one_stream() {
    let (one, two) = ("apiVersion: v1\nkind: Pod", "\u{feff}apiVersion: v1\nkind: Service\n");
    let stack =
        folder(&[("steps.yaml", FORCE), ("one.yaml", one), ("two.yaml", two)]).with_env("INLAY_CONFIG", "steps.yaml");
    let run = stack.inlay(&["apply", "one.yaml", "two.yaml"]).succeeds().says("patch-force: matched nothing");
    assert_eq!(run.stdout, "apiVersion: v1\nkind: Pod\n---\napiVersion: v1\nkind: Service\n");
}

#[test]
fn scalars_mean_what_they_mean_to_kubernetes() {
    let texts =
        ["on", "no", "y", "true", "=", "007", "1e3", "null", "~", "12:30", "a: b", "# c", " d", "e\n---\n", "<<"];
    let data: Json = texts.iter().enumerate().map(|(index, text)| (format!("k{index}"), *text)).collect();
    // `defaults` writes only if inlay too reads the bare `~` as null. The second step blocks unless it reads the rest alike.
    let steps = json!({"transforms": [{"uses": "set", "with": {"defaults": {"data": data}}}, {
        "uses": "set", "level": "mandatory", "with": {"props": {"immutable": true, "metadata.annotations.a": "on", "metadata.annotations.b": "="}},
    }]});
    let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: scalars\n  annotations: {a: \"on\", b: =}\n\
                    immutable: yes\ndata: ~\n";
    let patched = apply(&steps.to_string(), manifest).succeeds().stdout;
    assert!(patched.contains("immutable: yes\n"));

    let stored = Cluster::shared().kubectl(&["create", "--dry-run=server", "-o", "json", "-f", "-"], &patched).unwrap();
    let stored: Json = serde_json::from_slice(&stored.stdout).unwrap();
    assert_eq!((&stored["data"], &stored["immutable"]), (&data, &json!(true)));
}

#[test]
fn advisory_reports_and_remediate_fixes_all_but_the_exception() {
    let steps = |level: &str| {
        format!(
            "transforms: [{{uses: patch-force, level: {level}, except: [{{kind: ConfigMap, reason: owned by ops}}]}}]"
        )
    };
    let (advisory, mandatory) = (apply(&steps("advisory"), STREAM).succeeds(), apply(&steps("mandatory"), STREAM));
    assert_eq!(advisory.stdout, STREAM);
    let fixed = apply(&steps("remediate"), STREAM).succeeds();
    assert_eq!(fixed.stdout, apply(FORCE, STREAM).stdout);
    insta::assert_snapshot!([advisory.stderr, mandatory.transcript(), fixed.stderr].join("\n"));
}

#[test]
fn misses_are_reported() {
    let steps =
        "transforms:\n- {uses: images, with: {mirror: {'*': m.test}}}\n- {uses: set, with: {remove: [spec.replica]}}";
    let run = apply(steps, "{apiVersion: acme.test/v1, kind: Widget, metadata: {name: w}, spec: {image: 'a/b:1'}}");
    insta::assert_snapshot!(run.succeeds().stderr);
}

#[test]
fn an_effect_that_a_manifest_cannot_have_is_an_error() {
    for with in ["{options: {protect: true}}", "{secret: [metadata.name]}"] {
        let run = apply(&format!("transforms: [{{uses: set, with: {with}}}]"), STREAM).says("under `runtime: inlay`");
        assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    }
}

#[test]
fn a_pack_can_leave_objects_out() {
    let steps = r#"transforms: [{uses: ./puppet.wasm, match: {kind: Pod}, with: {script: '[["omit"]]'}}]"#;
    assert_eq!(apply(steps, STREAM).says("1 left out").stdout, STREAM[..STREAM.find("--- # on").unwrap()]);
    let list = "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n- {apiVersion: v1, kind: Service}\n";
    assert_eq!(apply(steps, list).stdout, list.replace("- {apiVersion: v1, kind: Pod}\n", ""));
}

#[test]
fn a_secrets_data_is_hidden_from_packs_and_written_as_it_came() {
    let steps =
        r#"transforms: [{uses: patch-force}, {uses: ./puppet.wasm, with: {script: '[["log", {"prop": ""}]]'}}]"#;
    let run = apply(steps, "apiVersion: v1\nkind: Secret\nstringData: {password: 'hunter2'}\n").succeeds();
    assert!(run.stdout.contains("stringData: {password: 'hunter2'}\n") && run.stdout.contains("patchForce"));
    assert!(run.stderr.contains("[secret]") && !run.stderr.contains("hunter2"));
}

#[test]
fn one_huge_object_and_many_small_ones_keep_their_order() {
    let huge = format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {}\n",
        "x".repeat(20 << 20)
    );
    let pod = |index, image: &str| {
        format!("---\napiVersion: v1\nkind: Pod\nspec: {{containers: [{{image: {image}{index}}}]}}\n")
    };
    let stream = |image| huge.clone() + &(0..500).map(|index| pod(index, image)).collect::<String>();
    let steps = "transforms:\n- {uses: images, with: {mirror: {docker.io: m.test}}}\n- {uses: set, with: {remove: [a]}}\n\
                 - {uses: ./unruly.wasm, match: {kind: Job}, with: {panic: entered}}";
    assert!(apply(steps, &stream("a/b")).succeeds().stdout == stream("m.test/a/b"));
}

#[test]
fn it_is_a_helm_post_renderer() {
    let stack = folder(&[("inlay.yaml", "transforms: [{uses: patch-force}]")]).with_example("ingress");
    let helm = ["template", "web", "./chart", "--post-renderer", "inlay", "--post-renderer-args", "apply"];
    let rendered = stack.run(stack.command("helm").args(helm)).unwrap().succeeds().stdout;
    assert_eq!((rendered.matches("patchForce").count(), rendered.matches("# Source: ").count()), (4, 4));
}

#[test]
fn a_damaged_cache_entry_is_not_loaded() {
    let stack = folder(&[("inlay.yaml", FORCE)]).with_env("INLAY_CACHE_DIR", "cache");
    let expected = piped(&stack, STREAM).succeeds().stdout;
    let entry = std::fs::read_dir(stack.project().join("cache/compiled")).unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&entry).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 4..whole.len() / 2].fill(0xcc);
    std::fs::write(&entry, damaged).unwrap();
    assert_eq!(piped(&stack, STREAM).succeeds().stdout, expected);
    assert!(std::fs::read(&entry).unwrap() == whole);
}
