//! `inlay push`, `lock` and `cache`, and `oci://` in a step, on a real registry.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::registry::{Front, LOGIN, Manner, Registry};
use crate::support::stack::{Run, Stack};

const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}\n";
const RULE: &str = "transforms: [{uses: require, with: {that: 'false', message: first}}]";

/// A folder whose one step uses `reference`, with these other `keys`.
fn user_of(reference: &str, keys: &str) -> Stack {
    let steps = format!("transforms: [{{uses: '{reference}', {keys}}}]");
    folder(&[("inlay.yaml", &steps), ("in.yaml", MAP), ("platform/steps.yaml", RULE)]).for_registries()
}

fn check(stack: &Stack) -> Run {
    stack.inlay(&["check", "in.yaml"])
}

#[test]
fn a_run_takes_only_what_is_locked_and_then_needs_no_registry() {
    let registry = Registry::start();
    let reference = format!("oci://{}/platform/steps:1", registry.address);
    let stack = user_of(&reference, "");
    stack.inlay(&["lock"]).fails().says("the registry does not have");
    let first = stack.push("platform/steps.yaml", &reference);
    assert_eq!(stack.push("platform/steps.yaml", &reference), first);
    assert_eq!(check(&stack).says("run `inlay lock`").says("inlay.yaml:1:").code, 2);

    stack.inlay(&["lock"]).succeeds().says("Locked");
    let lock: Json = serde_json::from_str(&stack.read("inlay.lock")).unwrap();
    assert_eq!(lock, json!({"version": 1, "artifacts": {&reference: first.split_once('@').unwrap().1}, "images": {}}));
    stack.edit("platform/steps.yaml", "first", "second");
    stack.push("platform/steps.yaml", &reference);
    stack.inlay(&["lock"]).succeeds().says("needs no change");
    stack.inlay(&["cache", "clear"]).succeeds().says("downloads: 0 files");
    check(&stack).fails().says("first");
    check(&user_of(&format!("oci://{first}"), "")).fails().says("first");
    stack.inlay(&["lock", "--update"]).succeeds().says("Updated");

    drop(registry);
    stack.write("inlay.lock", format!("\u{feff}{}", stack.read("inlay.lock").replace('\n', "\r\n"))).unwrap();
    check(&stack).fails().says("second");
    for entry in stack.list("cache/downloads") {
        stack.write(format!("cache/downloads/{entry}"), "spoilt").unwrap();
    }
    assert_eq!(check(&stack).says("cannot reach").code, 2);
    stack.edit("inlay.lock", "\"version\": 1", "\"version\": 2");
    check(&stack).fails().says("upgrade inlay");
}

#[test]
fn other_tools_move_a_pack_and_push_one() {
    let registry = Registry::start();
    let name = |tag: &str| format!("{}/team/pack:{tag}", registry.address);
    let stack = user_of(&format!("oci://{}", name("copied")), "").with_pack("patch-force");
    stack.push("patch-force.wasm", &format!("oci://{}", name("1")));
    stack.tool("crane", &["copy", &name("1"), &name("copied")]);
    stack.tool("oras", &["pull", "--plain-http", &name("1")]);
    let read = |file| std::fs::read(stack.project().join(file)).unwrap();
    assert!(read("pack.wasm") == read("patch-force.wasm"));
    stack.tool("oras", &["push", "--plain-http", &name("oras"), "pack.wasm:application/wasm"]);
    stack.tool("oras", &["push", "--plain-http", &name("other"), "in.yaml"]);

    for (old, new) in [("copied", "copied"), ("copied", "oras#patch-force")] {
        stack.edit("inlay.yaml", old, new);
        stack.inlay(&["lock"]).succeeds();
        stack.inlay(&["apply", "in.yaml"]).succeeds().says("pulumi.com/patchForce");
    }
    assert!(!stack.read("inlay.lock").contains("copied"));
    stack.edit("inlay.yaml", "oras#patch-force", "other");
    stack.inlay(&["lock"]).fails().says("neither a pack nor a file of steps");
}

#[test]
fn a_bundle_holds_what_it_uses_and_can_name_nothing_else() {
    let registry = Registry::start();
    let reference = format!("oci://{}/steps:1", registry.address);
    let stack = user_of(&reference, "with: {level: remediate}").with_pack("patch-force");
    stack.write("platform/steps.yaml", "transforms: [{uses: ./more/inner.yaml, level: '${level}'}]").unwrap();
    stack.write("platform/more/inner.yaml", "transforms: [{uses: ../../patch-force.wasm}]").unwrap();
    stack.push("platform/steps.yaml", &reference);
    std::fs::remove_dir_all(stack.project().join("platform")).unwrap();
    stack.inlay(&["lock"]).succeeds();
    stack.inlay(&["apply", "in.yaml"]).succeeds().says("pulumi.com/patchForce");

    let outside = stack.project().join("inlay.yaml").display().to_string();
    for (uses, more) in [(outside.as_str(), ""), ("../../project/inlay.yaml", ""), ("./link.yaml", "link.yaml")] {
        stack.write("steps.yaml", format!("transforms: [{{uses: '{uses}'}}]")).unwrap();
        let pack = format!("ln -sf {outside} link.yaml && tar cf steps.tar steps.yaml {more}");
        stack.run(stack.command("sh").args(["-c", &pack])).unwrap().succeeds();
        stack.write("notes.json", r#"{"steps.tar": {"dev.inlay.steps.entry": "steps.yaml"}}"#).unwrap();
        let layer = "steps.tar:application/vnd.inlay.steps.layer.v1.tar";
        stack.tool("oras", &["push", "--plain-http", "--annotation-file=notes.json", &reference[6..], layer]);
        let digest = stack.tool("crane", &["digest", &reference[6..]]).stdout;
        let refused = check(&user_of(&format!("{reference}@{}", digest.trim()), "")).fails();
        refused.says(if more.is_empty() { "lies outside" } else { "holds a link" });
    }
    stack.write("open.yaml", "transforms: [{uses: '${pack}'}]").unwrap();
    stack.inlay(&["push", "open.yaml", &reference]).fails().says("cannot tell which file this names");
}

#[test]
fn remote_steps_have_only_the_grants_of_the_step_that_uses_them() {
    let registry = Registry::start();
    let reference = format!("oci://{}/steps:1", registry.address);
    let stack = user_of(&reference, "name: platform");
    let rule = "{uses: require, allow: [secrets], with: {that: 'object.stringData.key.size() > 3'}}";
    stack.write("platform/steps.yaml", format!("transforms: [{rule}]")).unwrap();
    stack.write("in.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: hunter2}}").unwrap();
    stack.push("platform/steps.yaml", &reference);
    stack.inlay(&["lock"]).succeeds();
    check(&stack).fails().says("allow: [secrets]").never_says("hunter2");
    stack.edit("inlay.yaml", "name: platform", "allow: [secrets]");
    check(&stack).succeeds();
}

#[test]
fn only_a_signature_of_that_key_on_that_digest_lets_a_run_start() {
    for format in [&["sign"][..], &["sign", "--new-bundle-format=false"]] {
        let registry = Registry::start();
        let reference = format!("oci://{}/steps:1", registry.address);
        let stack = user_of(&reference, "level: advisory");
        for name in ["ours", "theirs"] {
            stack.tool("cosign", &["generate-key-pair", "--output-key-prefix", name]);
        }
        let name = stack.push("platform/steps.yaml", &reference);
        stack.inlay(&["lock"]).succeeds();
        stack.edit("inlay.yaml", "level:", "verify: {key: ./ours.pub}, level:");
        check(&stack).fails().says("is not signed");
        stack.cosign(format, "theirs.key", &name);
        stack.cosign(&["attest", "--type=custom", "--predicate=root.json"], "ours.key", &name);
        check(&stack).fails().says("no signature that `./ours.pub` verifies");
        stack.cosign(format, "ours.key", &name);
        check(&stack).succeeds().says("first");

        stack.edit("platform/steps.yaml", "first", "second");
        stack.push("platform/steps.yaml", &reference);
        stack.inlay(&["lock", "--update"]).fails().says("is not signed");
        drop(registry);
        check(&stack).succeeds().says("first");
    }
}

#[test]
fn a_registry_with_tls_gets_dockers_login_and_no_message_holds_it() {
    let registry = Registry::start();
    let front = Front::start("127.0.0.2", &registry, Manner::AsksForPassword);
    let reference = format!("oci://{}/steps:1", front.address);
    let stack = user_of(&reference, "level: advisory");
    let push = ["push", "platform/steps.yaml", &reference];
    stack.inlay(&push).fails().says("certificate");

    stack.write("trusted.pem", &front.certificate).unwrap();
    let project = stack.project().to_owned();
    let stack = stack.with_env("SSL_CERT_FILE", project.join("trusted.pem")).with_env("DOCKER_CONFIG", &project);
    let log_in = |login: &str| {
        stack.write("config.json", json!({"auths": {front.address.to_string(): {"auth": login}}}).to_string())
    };
    stack.inlay(&push).fails().says("docker login");
    log_in("b3BzOndyb25n").unwrap();
    stack.inlay(&push).fails().says("to this login").never_says("b3BzOndyb25n");
    log_in(LOGIN).unwrap();
    stack.inlay(&push).succeeds();

    let helper = r#"printf '#!/bin/sh\ncat >/dev/null; echo "{\\"Username\\": \\"ops\\", \\"Secret\\": \\"hunter2\\"}"' > "$0"; chmod +x "$0""#;
    stack
        .run(stack.command("sh").args(["-c", helper]).arg(stack.bin().join("docker-credential-own")))
        .unwrap()
        .succeeds();
    stack.write("config.json", r#"{"credsStore": "own"}"#).unwrap();
    stack.inlay(&["lock"]).succeeds().never_says("hunter2");
    check(&user_of("oci://ops:hunter2@127.0.0.2/steps:1", "")).fails().says("not a reference").never_says("hunter2");
}

#[test]
fn a_registry_in_trouble_leaves_the_cache_and_the_lock_as_they_were() {
    let registry = Registry::start();
    let front = Front::start("127.0.0.1", &registry, Manner::Honest);
    let reference = format!("oci://{}/steps:1", front.address);
    let stack = user_of(&reference, "");
    stack.push("platform/steps.yaml", &reference);
    stack.inlay(&["lock"]).succeeds();
    let before = (stack.read("inlay.lock"), stack.list("cache/downloads"));
    stack.edit("platform/steps.yaml", "first", "second");
    stack.push("platform/steps.yaml", &reference);
    for (manner, said) in [
        (Manner::Overloaded, "status 503"),
        (Manner::HalvesBlobs, "in 3 attempts"),
        (Manner::ChangesBlobs, "do not match their digest"),
        (Manner::Silent, "within 10 s"),
    ] {
        *front.manner.lock() = manner;
        assert_eq!(stack.inlay(&["lock", "--update"]).says(said).code, 2);
        assert_eq!((stack.read("inlay.lock"), stack.list("cache/downloads")), before);
    }
}

#[test]
fn images_are_pinned_to_what_the_lock_says() {
    let registry = Registry::start();
    let image = format!("{}/shop/web:1", registry.address);
    let pod = format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: '{image}'}}]}}}}\n"
    );
    let steps =
        format!("transforms: [{{uses: images, with: {{pin: true, mirror: {{'{}': m.test}}}}}}]", registry.address);
    let stack = folder(&[("inlay.yaml", &steps), ("in.yaml", &pod)]).for_registries();
    stack.tool("oras", &["push", "--plain-http", &image, "in.yaml"]);
    let digest = stack.tool("crane", &["digest", &image]).stdout.trim().to_owned();
    check(&stack).fails().says("not-pinned").says("inlay lock");
    stack.inlay(&["lock"]).fails().says("name the manifests");
    stack.inlay(&["lock", "in.yaml"]).succeeds();
    drop(registry);

    assert_eq!(stack.inlay(&["images", "in.yaml"]).succeeds().stdout, format!("{image}@{digest} m.test/shop/web:1\n"));
    let pinned = stack.inlay(&["apply", "in.yaml"]).succeeds().stdout;
    assert_eq!(pinned, pod.replace(&image, &format!("m.test/shop/web:1@{digest}")));
    stack.write("in.yaml", &pinned).unwrap();
    assert_eq!(stack.inlay(&["apply", "in.yaml"]).succeeds().stdout, pinned);
}

#[test]
fn the_cache_drops_what_has_gone_unused_the_longest() {
    let stack = user_of("patch-force", "");
    stack.write("cache/notes", "not inlay's").unwrap();
    for (name, age) in [("older", 2000), ("newer", 1000)] {
        stack.write(format!("cache/downloads/{name}"), "").unwrap();
        let file = std::fs::File::create(stack.project().join("cache/downloads").join(name)).unwrap();
        file.set_len(600 << 20).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
    }
    check(&stack).succeeds();
    assert_eq!(stack.list("cache/downloads"), ["newer"]);
    stack.inlay(&["cache"]).succeeds().says("compiled: 1 files").says("at most 1.0 GiB");
    stack.inlay(&["cache", "clear"]).succeeds();
    assert_eq!((stack.list("cache/compiled").len(), stack.read("cache/notes").len()), (0, 11));
}
