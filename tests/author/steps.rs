//! `inlay test` and `inlay inspect` on files of steps.

use serde_json::{Value as Json, json};

use crate::support::stack::{Run, Stack};
use crate::support::{folder, tools};

const OWNER: &str = "transforms:\n  - {uses: set, name: owner, match: {kind: Deployment}, with: {props: {metadata.labels.team: shop}}}\n";
const WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}";
const OWNED_WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {team: shop}}}";
const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web}}";

fn test(stack: &Stack, args: &[&str], code: i32) -> Run {
    let run = stack.inlay(&[&["test"], args].concat());
    assert_eq!(run.code, code, "{}", run.text());
    run
}

fn with_case(steps: &str, case: &str) -> Stack {
    folder(&[("inlay.yaml", steps), ("cases/a.yaml", case)])
}

/// Has the case record what happens, sees that it passes then, and gives the text of `file`.
fn recorded(stack: &Stack, file: &str) -> String {
    test(stack, &["--update"], 0).says("1 updated");
    test(stack, &[], 0);
    stack.read(file)
}

#[test]
fn the_manuals_example_works_as_written() {
    let manual = std::fs::read_to_string(tools::root().join("docs/testing.md")).unwrap();
    let blocks: Vec<_> = manual.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let stack = folder(&[("inlay.yaml", blocks[0]), ("cases/web.yaml", blocks[1]), ("cases/more.yaml", blocks[3])]);
    test(&stack, &[], 1)
        .says("metadata.labels.team\n      - expected: nothing")
        .says("owner: changed `metadata.labels.team`");
    assert_eq!(recorded(&stack, "cases/web.expect.yaml"), blocks[2]);
    assert_eq!(stack.read("cases/web.yaml"), blocks[1]);

    stack.write("cases/web.expect.yaml", format!("# Why.\n{}", blocks[2].replace("shop", "old"))).unwrap();
    assert_eq!(recorded(&stack, "cases/web.expect.yaml"), format!("# Why.\n{}", blocks[2]));
}

#[test]
fn a_case_on_which_no_step_ran_fails_and_says_why() {
    let stack = with_case(OWNER, SERVICE);
    for args in [&[][..], &["--update"]] {
        test(&stack, args, 1)
            .says("no step ran")
            .says("owner: skipped: `match.kind` does not match: it has \"Service\"");
    }
    let excepted = OWNER.replace("match:", "except: [{name: web, reason: old}], match:");
    test(&with_case(&excepted, WEB), &[], 0);
    test(&with_case(OWNER, &format!("{OWNED_WEB}\n---\n{SERVICE}\n")), &[], 0);
}

#[test]
fn manifests_in_files_are_parts_of_the_case_that_names_them() {
    let case = "manifest: in.yaml\nexpect: {manifest: out.yaml}\n";
    let stack = with_case(OWNER, case);
    stack.write("cases/in.yaml", format!("{WEB}\n---\n{SERVICE}\n")).unwrap();
    test(&stack, &[], 1).says("`cases/out.yaml` does not exist");
    let out = recorded(&stack, "cases/out.yaml");
    assert_eq!(stack.read("cases/a.yaml"), case);

    stack.write("cases/out.yaml", out.replace("shop", "old")).unwrap();
    test(&stack, &[], 1).says("Deployment/web: metadata.labels.team").says("0 passed, 1 failed");
    stack.write("cases/out.yaml", OWNED_WEB).unwrap();
    test(&stack, &[], 1).says("the number of objects");
    stack.write("cases/a.yaml", case.replace("out.yaml", "in.yaml")).unwrap();
    test(&stack, &["--update"], 2).says("has another use too");
}

#[test]
fn an_expectation_without_its_manifest_is_an_error() {
    let stack = with_case(OWNER, OWNED_WEB);
    stack.write("cases/b.expect.yaml", "findings: []\n").unwrap();
    test(&stack, &[], 2).says("is for a plain manifest");
    stack.write("cases/b.yaml", OWNED_WEB).unwrap();
    test(&stack, &[], 0).says("2 passed");
    stack.write("cases/b.expect.yaml", "finding: []\n").unwrap();
    test(&stack, &[], 2).says("did you mean `findings`?").says("b.expect.yaml:1:1");
}

#[test]
fn a_case_gives_the_parameters_the_stack_and_the_ancestors() {
    let steps = "transforms:
  - {uses: set, match: {under: top}, with: {props: {a: '${team} ${pulumi.project} ${pulumi.stack}'}}}";
    let case = "with: {team: shop}
stack: {name: prod, project: store}
ancestors: [{type: 'a:b:Middle', name: middle}, {type: 'a:b:Top', name: top}]
resource: {type: 'a:b:C'}
expect: {props: {a: shop store prod}}";
    test(&with_case(steps, case), &[], 0).says("previews checked: 1");
    test(&with_case(steps, &case.replace("name: top", "name: other")), &[], 1).says("it has \"middle\" and \"other\"");
    test(&with_case(steps, &case.replace("{team: shop}", "{}")), &[], 2).says("the parameter `team` is not given");
    let extra = case.replace("team: shop", "team: shop, tema: a");
    test(&with_case(steps, &extra), &[], 2)
        .says("has no parameter `tema`")
        .says("a.yaml:1:1")
        .never_says("transforms[0]");
}

#[test]
fn findings_are_expected_at_any_level() {
    for level in ["mandatory", "advisory"] {
        let case = format!("level: {level}\nmanifest: {WEB}\n");
        let expect =
            |step| format!("{case}expect: {{findings: [{{step: {step}, rule: would-change, level: {level}}}]}}");
        test(&with_case(OWNER, &expect("owner")), &[], 0);
        test(&with_case(OWNER, &expect("other")), &[], 1).says("findings[0]");
        assert!(recorded(&with_case(OWNER, &case), "cases/a.yaml").contains(level));
    }
}

#[test]
fn omission_is_expected_by_name() {
    let steps = "transforms: [{uses: omit, match: {kind: Service, name: web}}, {uses: set, with: {props: {a: 1}}}]";
    let stack = with_case(steps, &format!("{WEB}\n---\n{SERVICE}\n"));
    test(&stack, &[], 1).says("+ got:      [\"Service/web\"]");
    let expected = recorded(&stack, "cases/a.expect.yaml");
    assert!(expected.contains("- Service/web") && !expected.contains("kind: Service"), "{expected}");
}

#[test]
fn what_is_unjudged_must_be_expected() {
    let case = "resource: {type: 'kubernetes:helm.sh/v3:Release'}\nexpect: {}\n";
    let stack = with_case(OWNER, case);
    test(&stack, &[], 1).says("unjudged[0]");
    assert!(recorded(&stack, "cases/a.yaml").contains("reason: release-not-rendered"));
}

#[test]
fn a_project_takes_config_and_cannot_leave_a_resource_out() {
    let project = "name: store\nruntime: inlay\nconfig: {size: {default: 1}}\ntransforms:
  - {uses: set, with: {props: {a: '${size}', b: '${pulumi.organization}/${pulumi.project}'}}}
  - {uses: omit, match: {kind: Service}}";
    let cases = format!(
        "resource: {{type: 'a:b:C'}}\nexpect: {{props: {{a: 1, b: organization/store}}}}\n---
with: {{size: 3}}\nstack: {{organization: acme}}\nresource: {{type: 'a:b:C'}}\nexpect: {{props: {{a: 3, b: acme/store}}}}\n---
manifest: {SERVICE}\nexpect: {{error: 'step `omit`'}}\n---
manifest: {SERVICE}\nancestors: [{{type: 'kubernetes:helm.sh/v4:Chart', name: c}}]\nexpect: {{omitted: true}}"
    );
    let stack = folder(&[("Pulumi.yaml", project), ("cases/a.yaml", &cases)]);
    test(&stack, &[], 0).says("4 passed");
    stack.inlay(&["inspect", "Pulumi.yaml"]).succeeds().says("config: size\n");
    stack.write("Pulumi.yaml", project.replace("inlay", "yaml")).unwrap();
    test(&stack, &[], 2).says("the project runs no steps");
}

#[test]
fn a_policys_steps_are_mandatory() {
    let stack = folder(&[("PulumiPolicy.yaml", &format!("runtime: inlay\n{OWNER}")), ("cases/a.yaml", WEB)]);
    assert!(recorded(&stack, "cases/a.expect.yaml").contains("level: mandatory"));
}

#[test]
fn steps_get_the_automatic_checks() {
    let faulty = |transform: &str, case: &str| {
        let stack = with_case(&format!("transforms: [{{uses: 'faulty.wasm#{transform}'}}]"), case).with_pack("faulty");
        test(&stack, &["--update"], 1)
    };
    let case = "resource: {type: 'a:b:C', props: {tier: web}}";
    faulty("lies", case).says("unsound preview: with `tier` unknown");
    faulty("overlooks", case).says("`no-web` at `tier` vanishes");

    // Each step is idempotent, and the two together are not.
    let steps = "transforms:
  - {uses: set, match: {labels: {team: shop}}, with: {props: {a: 1}}}
  - {uses: set, with: {props: {metadata.labels.team: shop}}}";
    test(&with_case(steps, WEB), &["--update"], 1).says("not idempotent");
}

#[test]
fn a_case_can_be_run_alone() {
    let good = format!("name: keeps the team\nmanifest: {OWNED_WEB}\nexpect: {{}}\n");
    let stack = with_case(OWNER, &format!("name: bad\nmanifest: {WEB}\nexpect: {{}}\n---\n{good}"));
    stack.write("cases/b.yaml", OWNED_WEB).unwrap();
    test(&stack, &[], 1).says("2 passed, 1 failed");
    for name in ["keeps the team", "keeps*", "cases/a.yaml:5", "b", "./cases/b.yaml"] {
        test(&stack, &["inlay.yaml", "--case", name], 0).says("1 passed, 0 failed");
    }
    test(&stack, &["cases/b.yaml"], 0).says("1 passed, 0 failed");
    let mut inside = stack.command(env!("CARGO_BIN_EXE_inlay"));
    inside.args(["test", "b.yaml"]).current_dir(stack.project().join("cases"));
    stack.run(&mut inside).unwrap().succeeds().says("1 passed, 0 failed");
    test(&stack, &["--case", "keeps the teem"], 2).says("did you mean `keeps the team`?");
    test(&stack, &["cases/b.yaml", "--case", "bad"], 2).says("names no case");
    test(&stack, &["--update", "--case", "bad"], 0).says("1 updated");
    assert!(stack.read("cases/a.yaml").ends_with(&good));
}

#[test]
fn each_file_of_steps_may_have_a_folder_of_cases() {
    let stack = folder(&[("all/owner.yaml", OWNER), ("all/cases/owner/a.yaml", OWNED_WEB), ("all/cases/b.yaml", WEB)]);
    for path in ["all/owner.yaml", "all/cases/owner/a.yaml"] {
        test(&stack, &[path], 0).says("1 passed, 0 failed");
    }
    test(&stack, &["all", "--pack", "all/owner.yaml"], 1).says("FAILED  all/cases/b.yaml");
    test(&stack, &["all"], 2).says("or a file of steps");
}

#[test]
fn a_failure_shows_no_secret() {
    let steps = "transforms: [{uses: set, with: {props: {data.a: '${token}', b: {fn::secret: planted-1}}}}]";
    let case = "with: {token: {fn::secret: planted-2}}
manifest: {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: planted-3}}
expect: {}";
    let stack = with_case(steps, case);
    test(&stack, &[], 1).says("[secret]").never_says("planted");
    stack.inlay(&["inspect", "inlay.yaml"]).succeeds().says("b: [secret]").never_says("planted");
    stack.inlay(&["inspect", "inlay.yaml", "--json"]).succeeds().never_says("planted");
}

#[test]
fn inspect_shows_the_steps_and_what_they_come_to() {
    let steps = "transforms:
  - {uses: ./owner.yaml, name: platform, level: advisory, match: {namespace: '${space}'}}
  - {uses: pod-security}";
    let stack = folder(&[("steps.yaml", steps), ("owner.yaml", OWNER)]);
    let text = stack.inlay(&["inspect", "steps.yaml"]).succeeds().says("parameters: space\n");
    text.says("step platform\n  uses: ./owner.yaml\n").says("  platform/owner (advisory)").says("    rule privileged");

    let json: Json = serde_json::from_str(&stack.inlay(&["inspect", "steps.yaml", "--json"]).stdout).unwrap();
    assert_eq!((&json["parameters"], &json["runs"][0]["name"]), (&json!(["space"]), &json!("platform/owner")));
    let pinned = format!("transforms: [{{uses: steps.yaml, sha256: {}, with: {{space: a}}}}]", json["sha256"]);
    stack.write("pinned.yaml", pinned).unwrap();
    stack.inlay(&["inspect", "pinned.yaml"]).succeeds();

    stack.write("keyed.yaml", "transforms: [{uses: set, with: {props: {'${key}': 1}}}]").unwrap();
    stack.inlay(&["inspect", "keyed.yaml"]).succeeds().says("parameters: key").says("runs: not known");
    stack.write("steps.yaml", steps.replace("pod-security", "pod-securty")).unwrap();
    stack.inlay(&["inspect", "steps.yaml"]).fails().says("did you mean `pod-security`?").says("steps.yaml:3");
}
