//! Each mistake in a step gets its line, its cause and a hint.

use crate::support::folder;

#[test]
fn mistakes_are_explained() {
    let stack = folder(&[("in.yaml", ""), ("text.wasm", "version 1")]).with_pack("teaching");
    stack.write("module.wasm", wat::parse_str("(module)").unwrap()).unwrap();
    stack.write("empty.wasm", wat::parse_str("(component)").unwrap()).unwrap();
    let wasi = r#"(component (import "wasi:clocks/wall-clock@0.2.0" (instance (export "now" (func)))))"#;
    stack.write("wasi.wasm", wat::parse_str(wasi).unwrap()).unwrap();

    let steps = [
        "patch-force",
        "{name: a}",
        "{uses: patchforce}",
        "{uses: patch-force, mach: {kind: Pod}}",
        "{uses: patch-force, match: {kinds: Pod}}",
        "{uses: patch-force, match: {kind: []}}",
        "{uses: patch-force, match: {kind: }}",
        "{uses: patch-force, match: {labels: [a]}}",
        "{uses: patch-force, level: advisery}",
        "{uses: patch-force, allow: [secret]}",
        "{uses: patch-force, limits: {time: soon}}",
        "{uses: patch-force, limits: {memory: 64}}",
        "{uses: patch-force, except: [{name: a}]}",
        "{uses: patch-force, except: [{reason: all}]}",
        "{uses: patch-force, except: [{name: a, reason: b, rules: [nope]}]}",
        "{uses: patch-force, with: {force: true}}",
        "{uses: patch-force, match: {name: {fn::secret: hunter2}}}",
        "{uses: images}",
        "{uses: images, with: {mirrors: {}}}",
        "{uses: images, with: {mirror: {docker.io: 'https://m.test'}}}",
        "{uses: images, with: {mirror: {docker.io: {fn::secret: hunter2!}}}}",
        "{uses: images, with: {paths: ['spec..image']}}",
        "{uses: set, with: {props: {metadata.labels.example.com/team: a}}}",
        "{uses: set, with: {options: {protected: true}}}",
        "{uses: set, with: {options: {protect: 'yes'}}}",
        "{uses: set, with: {props: {a: '${team}'}}}",
        "{uses: set, with: {props: {a: {fn::toBase64: b}}}}",
        "{uses: ./teaching.wasm, with: {tier: web}}",
        "{uses: ./teaching.wasm, with: {tier: web, minimum: many}}",
        "{uses: './teaching.wasm#minimum'}",
        "{uses: ./text.wasm, sha256: abc}",
        "{uses: ./missing.wasm}",
        "{uses: ./text.wasm}",
        "{uses: ./module.wasm}",
        "{uses: ./empty.wasm}",
        "{uses: ./wasi.wasm}",
    ];
    let files = ["transform: []", "transforms: {uses: set}", "- uses: set", "transforms: []\nlevel: advisory"];
    let mut transcript = String::new();
    for text in steps.iter().map(|step| format!("transforms:\n  - {step}\n")).chain(files.map(String::from)) {
        stack.write("inlay.yaml", &text).unwrap();
        let run = stack.inlay(&["apply", "in.yaml"]).never_says("hunter2");
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{text}");
        transcript += &format!("{}\n", run.stderr);
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_step_file_as_people_save_it_reads_like_a_clean_one() {
    let steps = "\u{feff}---\r\n# nothing\r\n---\r\nx-web: &web {kind: Pod} # shared\r\ntransforms:\r\n\
                 - uses: set\r\n  match: {<<: *web}\r\n  with: {props: {a: '$${b}'}}\r\n---\r\n";
    let stack = folder(&[("inlay.yaml", steps), ("in.yaml", "apiVersion: v1\nkind: Pod\n")]);
    assert_eq!(stack.inlay(&["apply", "in.yaml"]).succeeds().stdout, "apiVersion: v1\nkind: Pod\na: ${b}\n");
}
