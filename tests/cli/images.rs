//! `images` on manifests, and `inlay images`.

use serde_json::{Value as Json, json};

use crate::support::stack::Stack;
use crate::support::{blocks_of, folder};

const DIGEST: &str = "sha256:abababababababababababababababababababababababababababababababab";

fn project(settings: &str, manifest: &str) -> Stack {
    let steps = format!("transforms: [{{uses: images, with: {{mirror: {{'*': m.test}}, {settings}}}}}]");
    folder(&[("inlay.yaml", &steps), ("in.yaml", manifest)])
}

/// In `marked`, `<A|B>` is `A` before the step and `B` after it. A second run changes nothing.
fn assert_rewrites(settings: &str, marked: &str) {
    let side = |index: usize| -> String {
        marked.split(['<', '>']).map(|piece| piece.split('|').nth(index).unwrap_or(piece)).collect()
    };
    for manifest in [side(0), side(1)] {
        assert_eq!(project(settings, &manifest).inlay(&["apply", "in.yaml"]).succeeds().stdout, side(1));
    }
}

fn pod(container: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers:\n  - name: a\n    {container}\n")
}

#[test]
fn the_word_that_an_injector_replaces_stays() {
    assert_rewrites("leftovers: block", &pod("image: auto"));
}

#[test]
fn a_variable_is_an_image_wherever_its_name_says_so() {
    let variables = [
        ("IMAGE_PRUNER", format!("<|m.test/>ghcr.io/acme/prune@{DIGEST}")),
        ("IMAGE_SHELL", format!("<|m.test/>cgr.dev/acme/shell@{DIGEST}")),
        ("RELATED_IMAGE_DB", "<|m.test/>registry.redhat.io/acme/db:15".to_owned()),
        ("IMAGE_CACHE", "<|m.test/docker.io/>acme/cache:7".to_owned()),
        ("RELATED_IMAGE_QUEUE", "<|m.test/docker.io/library/>rabbitmq:3.13".to_owned()),
        ("IMAGES", "1=<|m.test/>quay.io/a/b:1,2=<|m.test/>quay.io/a/b:2".to_owned()),
        ("CACHE_ADDRESS", "redis:6379".to_owned()),
    ];
    let lines: String =
        variables.iter().map(|(name, it)| format!("\n    - {{name: {name}, value: \"{it}\"}}")).collect();
    assert_rewrites("everywhere: true, leftovers: block", &pod(&format!("env:{lines}")));
}

#[test]
fn an_api_path_stays_and_a_target_to_push_to_can_be_ignored() {
    let manifest =
        pod("args: [--notify=quay.io/api/v1/hook]\n    env: [{name: PUSH_TO, value: 'ghcr.io/acme/built:1'}]");
    assert_rewrites("", &manifest);
    project("leftovers: block", &manifest)
        .inlay(&["apply", "in.yaml"])
        .fails()
        .says("left-upstream")
        .says("acme/built");
    assert_rewrites("leftovers: block, ignore: ['$containers.env[name=PUSH_TO]']", &manifest);
}

#[test]
fn each_image_that_stays_in_a_text_is_named() {
    let manifest =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {all: 'quay.io/a/one:1 quay.io/a/two:1'}}";
    project("", manifest).inlay(&["apply", "in.yaml"]).succeeds().says("`quay.io/a/one:1`").says("`quay.io/a/two:1`");
}

#[test]
fn the_air_gap_recipe_lists_mirrors_and_then_blocks() {
    let [steps, manifest, ..] = &blocks_of("docs/images.md", "yaml")[..] else { panic!("the recipe has changed") };
    let stack = folder(&[("inlay.yaml", steps), ("shop.yaml", manifest)]);
    let shown = &blocks_of("docs/images.md", "text")[0];
    assert_eq!(
        format!("$ inlay images shop.yaml\n{}", stack.inlay(&["images", "shop.yaml"]).succeeds().stdout),
        *shown
    );

    let mirrored = stack.inlay(&["apply", "shop.yaml"]).succeeds().stdout;
    assert_eq!(mirrored, manifest.replace("nginx", "m.test/docker.io/library/nginx").replace("quay", "m.test/quay"));
    stack.write("mirrored.yaml", &mirrored).unwrap();
    assert_eq!(stack.inlay(&["apply", "mirrored.yaml"]).succeeds().stdout, mirrored);

    stack.edit("shop.yaml", "nginx:1.27", "quay.io/shop/proxy:${TAG}");
    stack.inlay(&["check", "shop.yaml"]).fails().says("left-upstream").says("quay.io/shop/proxy");
}

#[test]
fn the_list_names_leftovers_apart_and_takes_a_project() {
    let manifest = pod("image: nginx\n    env: [{name: PUSH_TO, value: 'ghcr.io/acme/built:1'}]");
    let run = project("", &manifest).inlay(&["images", "in.yaml"]).succeeds();
    assert_eq!(run.stdout, "docker.io/library/nginx m.test/docker.io/library/nginx\n");
    assert!(run.stderr.contains("ghcr.io/acme/built:1"), "{}", run.text());

    let stack = folder(&[]).with_example("ingress");
    stack.edit("Pulumi.yaml", "      replace:", "      mirror: {'*': m.test}\n      replace:");
    let listed: Json = serde_json::from_str(&stack.inlay(&["images", "--json", "."]).succeeds().stdout).unwrap();
    let source = "docker.io/nginx/nginx-ingress:2.3.1-patched";
    assert_eq!(listed, json!({"images": [{"source": source, "target": format!("m.test/{source}")}], "leftovers": []}));
    let stack = folder(&[("inlay.yaml", "transforms: [{uses: patch-force}]"), ("in.yaml", &manifest)]);
    stack.inlay(&["images", "in.yaml"]).fails().says("no step uses `images`");
}

#[test]
fn registries_can_be_checked_without_the_baseline() {
    let steps = "transforms: [{uses: pod-security, with: {profile: privileged, registries: [m.test]}}]";
    let check = |image: &str| {
        let manifest = pod(&format!("image: {image}\n    securityContext: {{privileged: true}}"));
        folder(&[("inlay.yaml", steps), ("in.yaml", &manifest)]).inlay(&["check", "in.yaml"])
    };
    check("m.test/a").succeeds();
    check("nginx").fails().says("`registries`").never_says("`privileged`");
}
