//! inlay as the post-renderer of a Release or a Chart: `examples/release`, against a real API server.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value as Json;

use super::component::transforms;
use super::config_map;
use crate::support::cluster::Cluster;
use crate::support::stack::Stack;
use crate::support::{folder, tools};

const MIRRORED: &str = "mirror.example.com/hub/library/nginx:1.27";
const RELEASE: &str = "Release::web";
const HOOK: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: post-install}}";

/// The example, in a namespace of its own.
fn example(namespace: &str) -> Stack {
    assert!(Cluster::shared().kubectl(&["create", "namespace", namespace], "").unwrap().status.success());
    let stack = folder(&[]).with_example("release").with_cluster(Cluster::shared());
    stack.edit("Pulumi.yaml", "namespace: default", &format!("namespace: {namespace}"));
    stack
}

/// The example with `steps` in place of its own.
fn with_steps(namespace: &str, steps: &str) -> Stack {
    let stack = example(namespace);
    let program = stack.read("Pulumi.yaml");
    let (_, resources) = program.split_once("resources:").unwrap();
    stack
        .write("Pulumi.yaml", format!("name: test\nruntime: inlay\ntransforms: {steps}\nresources:{resources}"))
        .unwrap();
    stack
}

fn deployment(namespace: &str) -> Json {
    Cluster::shared().get("deployment", namespace, "web").unwrap()
}

fn image(namespace: &str) -> Json {
    deployment(namespace)["spec"]["template"]["spec"]["containers"][0]["image"].clone()
}

fn has_telemetry(namespace: &str) -> bool {
    Cluster::shared().get("configmap", namespace, "web-telemetry").is_ok()
}

#[test]
fn its_objects_arrive_patched_and_a_changed_setting_is_an_update() {
    let stack = example("release");
    stack.preview().succeeds().says("`images` will set").says("0 unjudged");
    stack.up().succeeds().says("inlay: images: 2 matched, 1 changed").says("1 left out").never_says("warning");
    assert_eq!(image("release"), MIRRORED);
    assert!(!has_telemetry("release"));
    let path = stack.resource(RELEASE)["inputs"]["postrender"].clone();
    assert!(path.as_str().unwrap().starts_with(".inlay/post-render-"), "{path}");
    let left: Vec<_> = std::fs::read_dir(stack.project().join(".inlay")).unwrap().flatten().collect();
    assert_eq!(left.iter().map(|entry| entry.file_name()).collect::<Vec<_>>(), [".gitignore"]);

    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();
    stack.edit("Pulumi.yaml", "mirror.example.com/hub", "m.test");
    stack.preview().succeeds().says("1 to update");
    stack.up().succeeds();
    assert_eq!(image("release"), "m.test/library/nginx:1.27");
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn the_programs_own_post_renderer_runs_first_then_the_stacks_steps_then_a_components() {
    let stack = example("release-order");
    stack.write("own", "#!/bin/sh\nexec sed s/nginx:1.27/nginx:1.28/\n").unwrap();
    std::fs::set_permissions(stack.project().join("own"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let steps = "[{uses: images, match: {under: web, namespace: release-order}, \
                 with: {mirror: {mirror.example.com/hub: m.test}}}]";
    let rest = "      postrender: ./own\n    options: {dependsOn: ['${later}']}\n";
    stack.write("Pulumi.yaml", stack.read("Pulumi.yaml") + rest + &transforms("later", steps, "{}")).unwrap();
    stack.up().succeeds();
    assert_eq!(image("release-order"), "m.test/library/nginx:1.28");
    assert!(!has_telemetry("release-order"));
}

#[test]
fn a_step_may_set_a_post_renderer_with_arguments() {
    let steps = "[{uses: set, match: {type: 'kubernetes:helm.sh/v3:Release'}, \
                 with: {props: {postrender: {command: sed, args: [s/1.27/1.29/]}}}}]";
    with_steps("release-arguments", steps).up().succeeds();
    assert_eq!(image("release-arguments"), "nginx:1.29");
}

#[test]
fn a_secret_setting_arrives_and_its_change_is_an_update_but_state_hides_it() {
    let steps = "[{uses: set, match: {kind: Deployment}, with: {props: {metadata.annotations.key: '${key}'}}}]";
    let stack = with_steps("release-secret", steps);
    for secret in ["first-hidden", "second-hidden"] {
        stack.pulumi(&["config", "set", "--secret", "key", secret]).unwrap().succeeds();
        stack.up().succeeds().never_says(secret);
        assert_eq!(deployment("release-secret")["metadata"]["annotations"]["key"], secret);
        let state = stack.export().unwrap().to_string();
        assert!(!state.contains(secret) && !state.contains("post-render-"), "{state}");
    }
}

#[test]
fn an_unknown_setting_holds_to_a_plan_and_is_a_dependency() {
    let stack = with_steps("release-unknown", "[]");
    // The provider fills in no version while any input is unknown, which would break the plan.
    stack.edit("Pulumi.yaml", "chart: ./chart", "chart: ./chart\n      version: 0.1.0");
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    let steps = "[{uses: set, match: {kind: Deployment}, with: {props: {metadata.annotations.id: '${first.id}'}}}]";
    let rest = ["    options: {dependsOn: ['${patches}']}\n", &transforms("patches", steps, "{}")].concat();
    let first = config_map("first", "{}", "{}").replace("name: first", "name: first, namespace: release-unknown");
    stack.write("Pulumi.yaml", stack.read("Pulumi.yaml") + &rest + &first).unwrap();
    let stack = stack.with_env("PULUMI_EXPERIMENTAL", "true");
    stack.pulumi(&["preview", "--save-plan", "plan.json"]).unwrap().succeeds();
    stack.pulumi(&["up", "--yes", "--skip-preview", "--plan", "plan.json"]).unwrap().succeeds();
    assert_eq!(deployment("release-unknown")["metadata"]["annotations"]["id"], "release-unknown/first");
    assert!(stack.resource(RELEASE)["propertyDependencies"]["postrender"].to_string().contains("ConfigMap::first"));
}

#[test]
fn a_changed_pack_is_an_update_of_a_program_in_a_subfolder() {
    let stack = example("release-pack").with_pack("puppet");
    let program = stack.read("Pulumi.yaml").replace("./chart", "../chart");
    stack.write("app/Main.yaml", &program[program.find("resources:").unwrap()..]).unwrap();
    let steps = r#"[{uses: ./puppet.wasm, match: {kind: ConfigMap}, with: {script: '[["omit"]]'}}]"#;
    stack.write("Pulumi.yaml", format!("name: test\nruntime: inlay\nmain: app/\ntransforms: {steps}\n")).unwrap();
    stack.up().succeeds().says("1 left out");
    assert!(!has_telemetry("release-pack"));

    let empty_custom_section = [0, 2, 1, b'x'];
    let pack = std::fs::read(stack.project().join("puppet.wasm")).unwrap();
    stack.write("puppet.wasm", [&pack[..], &empty_custom_section].concat()).unwrap();
    stack.preview().succeeds().says("1 to update");
}

#[test]
fn a_release_to_whose_objects_no_step_could_apply_is_left_alone() {
    let steps = "[{uses: set, match: {type: ['kubernetes:helm.sh/v3:Release', 'aws:*']}, with: {props: {timeout: 9}}}, \
                 {uses: patch-force, match: {under: other}}]";
    let stack = with_steps("release-alone", steps);
    stack.up().succeeds();
    assert_eq!(stack.resource(RELEASE)["inputs"]["timeout"], 9);
    assert!(!stack.export().unwrap().to_string().contains("post-render-"));
    assert!(!stack.project().join(".inlay").exists());
}

#[test]
fn findings_and_hooks_block_at_mandatory_and_other_gaps_are_named() {
    let steps = "[{uses: patch-force, level: mandatory}, {uses: set, with: {options: {retainOnDelete: true}}}]";
    let stack = with_steps("release-gaps", steps);
    stack.up().fails().says("Deployment `web:release-gaps/web` breaks `would-change`");
    assert!(!has_telemetry("release-gaps"));

    stack.write("chart/templates/hook.yaml", HOOK).unwrap();
    stack.preview().fails().says("ConfigMap `web:release-gaps/hook` breaks `would-change`");
    stack.edit("Pulumi.yaml", "mandatory", "remediate");
    let up = stack.up().succeeds().says("is a hook, which Helm installs unpatched");
    up.says("set: option edits do not reach the objects of Release `web`");
}

#[test]
fn following_the_advice_on_hooks_leaves_none_to_run_on_an_upgrade() {
    let stack = with_steps("release-hooks", "[{uses: pod-security, level: mandatory}]");
    let doubtful = format!("{HOOK}\ndata: {{revision: '{{{{ .Release.Revision }}}}'}}");
    let hook_on = |events| stack.write("chart/templates/hook.yaml", doubtful.replace("post-install", events)).unwrap();
    hook_on("'pre-install,pre-upgrade'");
    stack.preview().fails().says("Set `disableWebhooks` and `disableCRDHooks` on the Release");
    stack.edit("Pulumi.yaml", "chart: ./chart", "chart: ./chart\n      disableWebhooks: true");
    stack.up().fails().says("Set `disableCRDHooks` on the Release");
    hook_on("post-install");
    stack.preview().succeeds();

    hook_on("'pre-install,pre-upgrade'");
    stack.edit("Pulumi.yaml", "chart: ./chart", "chart: ./chart\n      disableCRDHooks: true\n      description: one");
    stack.up().succeeds();
    stack.edit("Pulumi.yaml", "description: one", "description: two");
    stack.up().succeeds().says("1 updated");
    assert!(Cluster::shared().get("configmap", "release-hooks", "hook").is_err());

    hook_on("pre-delete");
    stack.preview().fails().says("Nothing turns off a hook that runs on deletion");
}

#[test]
fn an_input_that_keeps_objects_in_sight_cannot_be_ignored() {
    let stack = with_steps("release-ignored", "[{uses: pod-security, level: mandatory}]");
    stack.write("chart/templates/hook.yaml", HOOK.replace("post-install", "pre-upgrade")).unwrap();
    let switches = "chart: ./chart\n      disableWebhooks: true\n      disableCRDHooks: true";
    stack.edit("Pulumi.yaml", "chart: ./chart", switches);
    stack.edit("Pulumi.yaml", "    properties:", "    options: {ignoreChanges: [values]}\n    properties:");
    let program = stack.read("Pulumi.yaml");
    stack.preview().succeeds();
    for (path, input) in [("postrender", "postrender"), ("'*'", "postrender"), ("disableCRDHooks", "disableCRDHooks")] {
        stack.write("Pulumi.yaml", program.replace("[values]", &format!("[{path}]"))).unwrap();
        stack.up().fails().says(&format!("Keep `{input}` out of its `ignoreChanges`"));
    }
    assert!(!has_telemetry("release-ignored"));
}

#[test]
fn a_long_temporary_folder_is_no_obstacle() {
    let stack = example("release-tmpdir");
    let long = stack.project().join("t".repeat(120));
    std::fs::create_dir(&long).unwrap();
    stack.with_env("TMPDIR", long).up().succeeds();
    assert_eq!(image("release-tmpdir"), MIRRORED);
}

/// The name is in users' state, so any change to it upgrades their Releases.
#[test]
fn the_digest_of_the_same_steps_stays_the_same() {
    let steps = "[{uses: './pack.wasm#write', with: {team: a}, allow: [secrets], match: {kind: [ConfigMap, 'S*'], labels: {a: b}}, \
                  except: [{name: old, namespace: legacy, reason: moves}]}, \
                 {uses: './pack.wasm#judge', level: mandatory, match: {kind: Job}, except: [{annotations: {c: 1}, rules: [named], reason: new}]}, \
                 {uses: patch-force}, {uses: pod-security, level: advisory}]";
    let stack = with_steps("release-digest", steps);
    stack.write("pack.wasm", std::fs::read(tools::root().join("tests/frozen/0.1.0/pack.wasm")).unwrap()).unwrap();
    let previewed = super::component::previewed(&stack);
    let inputs = &previewed["urn:pulumi:dev::test::kubernetes:helm.sh/v3:Release::web"];
    assert_eq!(inputs["postrender"], ".inlay/post-render-81ea6dbcb312fba733eacf3e");
}

#[test]
fn a_release_that_fails_still_names_its_hooks_and_the_count() {
    let stack = with_steps("release-failed", "[{uses: patch-force}]");
    stack.write("chart/templates/hook.yaml", format!("{HOOK}\ndata: {{'not a key': a}}")).unwrap();
    stack.up().fails().says("is a hook").says("1 unjudged before the run ended early");
}

#[test]
fn objects_whose_names_hold_a_secret_count_one_by_one() {
    let stack = with_steps("release-names", "[{uses: patch-force, level: advisory, match: {name: 'web:*/hidden-*'}}]");
    let maps = "{{- range list 1 2 3 }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ $.Values.user }}-{{ . }}'}\n{{- end }}";
    stack.write("chart/templates/maps.yaml", maps).unwrap();
    stack.edit("Pulumi.yaml", "chart: ./chart", "chart: ./chart\n      values: {user: {fn::secret: hidden}}");
    stack.up().succeeds().says("3 matched, 3 with findings").never_says("hidden-");
}

#[test]
fn children_are_named_alike_wherever_their_namespace_comes_from() {
    let steps = "[{uses: omit, match: {name: 'web:release-default/web-telemetry'}}]";
    let stack = with_steps("release-default", steps);
    stack.edit("Pulumi.yaml", "      namespace: release-default\n", "");
    stack.edit("Pulumi.yaml", "helm.sh/v3:Release", "helm.sh/v4:Chart");
    let by_context = stack.read("Pulumi.yaml");
    let provider = "  cluster: {type: 'pulumi:providers:kubernetes', properties: {namespace: release-default}}\n";
    stack.write("Pulumi.yaml", by_context.clone() + "    options: {provider: '${cluster}'}\n" + provider).unwrap();
    for run in [stack.inlay(&["preview"]), stack.preview()] {
        run.succeeds().says("1 left out");
    }

    stack.write("kubeconfig", std::fs::read(Cluster::shared().kubeconfig()).unwrap()).unwrap();
    let kubeconfig = stack.project().join("kubeconfig");
    let stack = stack.with_env("KUBECONFIG", kubeconfig);
    let arguments = ["config", "set-context", "--current", "--namespace=release-default"];
    stack.run(stack.command("kubectl").args(arguments)).unwrap().succeeds();
    stack.write("Pulumi.yaml", by_context).unwrap();
    stack.preview().succeeds().says("1 left out");
    stack.edit("Pulumi.yaml", "helm.sh/v4:Chart", "helm.sh/v3:Release");
    stack.up().succeeds().says("1 left out");
    assert!(deployment("release-default").is_object() && !has_telemetry("release-default"));
}

#[test]
fn a_policy_says_so_if_it_cannot_see_the_objects() {
    let stack = with_steps("release-policy", "[]");
    stack.edit("Pulumi.yaml", "chart: ./chart", "chart: ./chart\n      postrender: /bin/cat");
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    let preview = |step: &str| {
        stack.write("policy/PulumiPolicy.yaml", format!("runtime: inlay\ntransforms: [{step}]\n")).unwrap();
        stack.pulumi(&["preview", "--policy-pack", "policy"]).unwrap()
    };
    let gap = "the objects of Release `web` are not judged";
    preview("{uses: patch-force}").fails().says(gap);
    preview("{uses: patch-force, except: [{name: web, reason: reviewed}]}").succeeds().says(gap);
    preview("{uses: patch-force, match: {under: other}}").succeeds().never_says(gap);
}

#[test]
fn a_charts_child_is_left_out_in_the_engine_and_offline() {
    let stack = example("chart-omit");
    stack.edit("Pulumi.yaml", "helm.sh/v3:Release", "helm.sh/v4:Chart");
    stack.inlay(&["preview"]).succeeds().says("1 left out");
    stack.up().succeeds().says("inlay: images: 2 matched, 1 changed").says("1 left out");
    assert_eq!(image("chart-omit"), MIRRORED);
    assert!(!has_telemetry("chart-omit"));
    let state = stack.export().unwrap().to_string();
    assert!(!state.contains("web-telemetry") && !state.contains("post-render-"), "{state}");
}

#[test]
fn omit_warns_of_what_is_lost_with_an_object() {
    let objects = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n---\n\
                   {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}\n---\n\
                   {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: zones}}\n---\n\
                   {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}\n";
    let stack = with_steps("release-losses", "[{uses: omit}]");
    stack.write("chart/templates/more.yaml", objects).unwrap();
    for preview in [stack.preview(), stack.inlay(&["preview"])] {
        let preview = preview.succeeds().says("every object in it").says("its data").says("every object of the kind");
        preview.never_says("plain` is left out");
    }
}
