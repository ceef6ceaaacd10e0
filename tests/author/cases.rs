//! `inlay test` on packs that are built already.

use crate::support::stack::{Run, Stack};
use crate::support::{folder, tools};

fn cases(text: &str) -> Stack {
    folder(&[("cases/a.yaml", text)])
}

fn test(stack: &Stack, args: &[&str], code: i32) -> Run {
    let run = stack.inlay(&[&["test"], args].concat());
    assert_eq!(run.code, code, "{}", run.text());
    run
}

fn faulty(transform: &str, props: &str, expect: &str) -> Run {
    let case = format!("transform: {transform}\nresource: {{type: 'a:b:C', props: {props}}}\nexpect: {expect}\n");
    test(&cases(&case).with_pack("faulty"), &["--pack", "faulty.wasm"], 1).never_says("expected")
}

fn passes(folder_name: &str, pack: &str) {
    test(&folder(&[]), &[tools::root().join(folder_name).to_str().unwrap(), "--pack", pack], 0).says(" 0 failed");
}

#[test]
fn every_built_in_pack_passes_its_cases() {
    inlay::pack::built_in_names().for_each(|name| passes(&format!("examples/packs/{name}"), name));
}

#[test]
fn a_preview_that_lies_is_caught() {
    let run = faulty("lies", "{tier: web}", "{props: {tier: web, replicas: 3}}");
    run.says("unsound preview: with `tier` unknown\n    replicas\n      - preview: 1\n      + update:  3\n");
}

#[test]
fn a_finding_that_vanishes_is_caught() {
    faulty("overlooks", "{tier: web}", "{findings: [{rule: no-web}]}").says("`no-web` at `tier` vanishes");
}

#[test]
fn a_pack_that_is_not_idempotent_is_caught() {
    faulty("grows", "{}", "{props: {args: [-v]}}").says("not idempotent").says("+ second run: \"-v\"");
}

#[test]
fn a_failure_shows_each_difference_and_no_secret() {
    let stack = cases(
        "with: {props: {a: 1, b: {fn::secret: planted-1}, c: {fn::secret: planted-2}}}
resource: {type: 'kubernetes:core/v1:Secret', props: {data: {key: planted-3}}}
expect:
  props: {a: 2, b: {fn::secret: planted-4}, c: planted-2, data: {key: planted-5}}
  findings: [{rule: some}]
",
    );
    let run = test(&stack, &["--pack", "set"], 1).never_says("planted").says("FAILED  cases/a.yaml:1");
    run.says("  a\n      - expected: 2\n      + got:      1\n").says("  b\n").says("  data\n").says("findings[0]");
}

#[test]
fn an_update_rewrites_only_expectations_and_keeps_comments() {
    let first = "# Top.\nwith: {props: {a: 1}}  # Why.\nresource: {type: 'a:b:C'}\nexpect:\n  # Result.\n  props:\n    a: 2  # One.\n";
    let second = "---\nwith: {props: {b: {fn::secret: x}}}\nresource: {type: 'a:b:C'}\n";
    let stack = cases(&format!("{first}{second}"));
    test(&stack, &["--pack", "set"], 1).says("has no `expect`");
    test(&stack, &["--pack", "set", "--update"], 0).says("2 updated");
    let updated = stack.read("cases/a.yaml");
    assert!(updated.starts_with(&format!("{}{second}expect:", first.replace("a: 2", "a: 1"))), "{updated}");
    test(&stack, &["--pack", "set", "--update"], 0).says("0 updated");
    assert_eq!(stack.read("cases/a.yaml"), updated);
}

#[test]
fn an_update_does_not_excuse_a_lie() {
    let stack = cases("transform: lies\nresource: {type: 'a:b:C', props: {tier: web}}\n").with_pack("faulty");
    test(&stack, &["--pack", "faulty.wasm", "--update"], 1).says("unsound preview");
}

#[test]
fn no_case_is_a_failure() {
    test(&folder(&[]), &["--pack", "set"], 1).says("no case is in `cases`");
    test(&cases("# Nothing yet.\n"), &["--pack", "set"], 1).says("no case is in `cases`");
}

#[test]
fn mistakes_in_a_case_are_located() {
    for (text, cause, place) in [
        ("resource: {type: a}\n---\nresource: {type: a}\nexpcet: {}\n", "did you mean `expect`?", "a.yaml:4:1"),
        ("resource: {props: {}}\n", "`resource` in a case needs the key `type`", "a.yaml:1:11"),
        ("allow: [secret]\nresource: {type: a}\n", "did you mean `secrets`?", "a.yaml:1:9"),
        ("resource: {type: a}\nwith: {prop: {}}\n", "did you mean `props`?", "a.yaml:2:1"),
        ("resource: {type: a}\nexpect: {error: a, props: {}}\n", "can expect nothing else", "a.yaml:2:10"),
        ("resource: {type: a}\nwith: {fn::secret: {a: b}}\n", "`with` cannot be secret", "a.yaml:2:7"),
        ("resource: {type: a}\nexpect: {findings: [{rul: a}]}\n", "did you mean `rule`?", "a.yaml:2:22"),
        ("name: a\n", "needs the key `resource` or `manifest`", "a.yaml:1:1"),
        ("resource: {type: a}\nmanifest: []\n", "and not both", "a.yaml:2:1"),
        ("manifest: []\n", "holds no object", "a.yaml:1:11"),
        ("manifest: {kind: Pod}\n", "it has no `apiVersion`", "a.yaml:1:11"),
        ("manifest: absent.yaml\n", "cannot read `cases/absent.yaml`", "a.yaml:1:11"),
        ("resource: {type: a}\nlevel: advisory\n", "cannot have `level`", "a.yaml:2:1"),
        ("resource: {type: a}\nstack: {nmae: a}\n", "did you mean `name`?", "a.yaml:2:9"),
        ("resource: {type: a}\nstack: {name: 'a::b'}\n", "`stack.name` cannot be empty", "a.yaml:2:9"),
        ("resource: {type: a}\nancestors: [{name: a}]\n", "needs the key `type`", "a.yaml:2:13"),
        ("- resource: {type: a}\n", "a case must be a map", "a.yaml:1:"),
    ] {
        test(&cases(text), &["--pack", "set"], 2).says(cause).says(place);
    }
}
