//! Rules across resources, and what a rule says of itself, on manifests.

use serde_json::{Value as Json, json};

use crate::support::stack::Stack;
use crate::support::{blocks_of, folder};

const NAMESPACES: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: open}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence, namespace: shop}}
";

fn with_steps(steps: &str) -> Stack {
    folder(&[("inlay.yaml", &format!("transforms:\n{steps}")), ("in.yaml", NAMESPACES)])
}

fn manuals_rule() -> String {
    blocks_of("docs/related.md", "yaml").remove(0)
}

#[test]
fn items_are_taken_after_all_edits_and_without_omitted_ones() {
    let check = |more: &str| with_steps(&format!("{}{more}", manuals_rule())).inlay(&["check", "in.yaml"]).fails();
    check("").says("in.yaml:3:1: fenced: Namespace `open` breaks").says("fenced: 2 matched, 1 with findings");
    let moved = check("- {uses: set, match: {name: fence}, with: {props: {metadata.namespace: open}}}");
    moved.says("`shop` breaks").never_says("`open` breaks");
    check("- {uses: omit, match: {name: [fence, open]}}").says("`shop` breaks").never_says("`open` breaks");
    assert_eq!(with_steps(&manuals_rule()).inlay(&["apply", "in.yaml"]).fails().stdout, "");
}

#[test]
fn a_manifest_in_a_case_is_related_to_itself() {
    let stack = with_steps(&manuals_rule());
    stack
        .write(
            "cases/all.yaml",
            "{manifest: ../in.yaml, expect: {findings: [{rule: fenced, resource: Namespace/open}]}}",
        )
        .unwrap();
    stack.inlay(&["test"]).succeeds();
}

#[test]
fn mistakes_are_refused() {
    for (step, cause) in [
        ("{uses: ./other.yaml, related: {a: {kind: A}}}", "put it on the steps in that file"),
        ("{uses: omit, related: {a: {kind: A}}}", "use `require`"),
        ("{uses: require, with: {that: 'size(related.a) > 0'}}", "name the resources on the step"),
        (
            "{uses: require, related: {fence: {kind: A}}, with: {that: 'size(related.fences) > 0'}}",
            "did you mean `fence`?",
        ),
        ("{uses: require, related: {a: {knd: A}}, with: {that: 'true'}}", "did you mean `kind`?"),
        ("{uses: require, with: {that: 'true', severity: grave}}", "`severity`"),
        ("{uses: require, with: {that: 'true', url: {fn::secret: a}}}", "cannot be computed or secret"),
    ] {
        let run = with_steps(&format!("- {step}")).inlay(&["check", "in.yaml"]);
        assert_eq!(run.says(cause).says("inlay.yaml:2").code, 2);
    }
    let editing = with_steps("- {uses: set, related: {a: {kind: A}}, with: {props: {a: 1}}}");
    editing.inlay(&["apply", "in.yaml"]).fails().says("so it can only judge");
}

#[test]
fn a_rules_guidance_reaches_every_format() {
    let step = "- {uses: require, name: r, match: {name: open}, with: \
                {that: 'false', severity: high, url: 'https://example.com/r', remediation: Close it}}";
    let check = |flags: &[&str]| with_steps(step).inlay(&[&["check", "in.yaml"], flags].concat()).fails();
    check(&[]).says("\n  severity: high\n  remediation: Close it\n  see: https://example.com/r\n");
    check(&["--markdown"]).says("  - `remediation: Close it`");
    let report: Json = serde_json::from_str(&check(&["--json"]).stdout).unwrap();
    assert_eq!(report["findings"][0]["severity"], "high");
    let sarif: Json = serde_json::from_str(&check(&["--sarif"]).stdout).unwrap();
    let rule = &sarif["runs"][0]["tool"]["driver"]["rules"][0];
    assert_eq!(
        (&rule["helpUri"], &rule["properties"]["security-severity"]),
        (&json!("https://example.com/r"), &json!("8.0"))
    );
    assert!(rule["help"]["text"].as_str().unwrap().ends_with("Close it"));
}

#[test]
fn a_name_that_matches_nothing_is_said() {
    let check = |rule: String| with_steps(&rule).inlay(&["check", "in.yaml"]);
    check(manuals_rule()).never_says("matched nothing");
    check(manuals_rule().replace("kind: NetworkPolicy", "kind: NetPolicy")).says("`related.fences` matched nothing");
}
