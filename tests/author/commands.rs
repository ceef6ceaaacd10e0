//! `inlay new`, `build` and `inspect`, where no toolchain runs.

use serde_json::Value as Json;

use crate::support::folder;

#[test]
fn new_refuses_an_existing_folder_or_a_bad_name_and_leaves_nothing() {
    let stack = folder(&[("taken/file", "mine")]);
    for (name, cause) in
        [("taken", "exists already"), ("a/b c", "cannot be a pack's name"), ("taken/file/x", "cannot make")]
    {
        assert_eq!(stack.inlay(&["new", name]).says(cause).code, 2);
    }
    assert_eq!(walkdir::WalkDir::new(stack.project()).min_depth(1).into_iter().count(), 2);
    assert_eq!(stack.read("taken/file"), "mine");
}

#[test]
fn a_missing_toolchain_gets_the_command_that_installs_it() {
    let stack = folder(&[]);
    for (language, advice) in [
        ("rust", "rustup target add"),
        ("python", "pip install componentize-py=="),
        ("typescript", "install Node.js"),
        ("go", "install Go"),
    ] {
        stack.inlay(&["new", language, "--language", language]).succeeds();
        let mut build = stack.command(env!("CARGO_BIN_EXE_inlay"));
        build.args(["build", language]).env("PATH", stack.project()).env_remove("RUSTC");
        assert_eq!(stack.run(&mut build).unwrap().says(advice).code, 2);
    }
    stack.inlay(&["build"]).fails().says("inlay new");
}

#[test]
fn inspect_shows_what_a_pack_holds() {
    let stack = folder(&[]).with_pack("faulty").with_pack("teaching");
    stack.inlay(&["inspect", "faulty.wasm"]).succeeds().says("no-web: The tier is not web").says(r"\u{1b}[2J");
    let teaching = stack.inlay(&["inspect", "teaching.wasm"]).says("types: kubernetes:apps/v1:Deployment");
    teaching.says("minimum (integer, required): The fewest replicas");
    stack.inlay(&["inspect", "image"]).fails().says("did you mean `images`?");

    let json: Json = serde_json::from_str(&stack.inlay(&["inspect", "set", "--json"]).succeeds().stdout).unwrap();
    let digest = inlay::pack::built_in("set").unwrap().digest().to_owned();
    assert_eq!(json["sha256"], digest);
    assert!(json["transforms"][0]["settings"]["properties"]["ensure"].is_object());
    stack.inlay(&["inspect", "set"]).says(&digest).says("      protect (boolean or null)");
}
