//! SARIF and Markdown, and a policy in `inlay preview`.

use serde_json::{Value as Json, json};

use crate::support::stack::Run;
use crate::support::{blocks_of, folder};

const STEPS: &str = "transforms: [{uses: pod-security, level: mandatory}]";
const POD: &str = "# Source: shop/templates/web.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: a
      securityContext:
        privileged: true
    - name: b
      securityContext:
        privileged: true
";
const PROGRAM: &str = "name: shop
runtime: inlay
transforms: [{uses: set, match: {kind: Pod}, with: {props: {spec.hostPID: true}}}]
resources:
  web:
    type: kubernetes:core/v1:Pod
    properties:
      spec:
        hostNetwork: true
";

fn places(run: Run) -> Vec<String> {
    let log: Json = serde_json::from_str(&run.stdout).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap().iter();
    let places = results.map(|result| &result["locations"][0]["physicalLocation"]);
    places
        .map(|it| format!("{}:{}", it["artifactLocation"]["uri"].as_str().unwrap(), it["region"]["startLine"]))
        .collect()
}

#[test]
fn a_result_stands_on_the_offending_line_and_has_what_github_asks_for() {
    let indented: String = POD.lines().map(|line| format!("    {line}\n")).collect();
    let manifest = format!("{POD}---\napiVersion: v1\nkind: List\nitems:\n  -\n{indented}").replace('\n', "\r\n");
    let stack = folder(&[("inlay.yaml", STEPS), ("app.yaml", &manifest)]);
    let run = stack.inlay(&["check", "--sarif", "app.yaml"]).fails();
    let log: Json = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(places(run), ["app.yaml:9", "app.yaml:12", "app.yaml:26", "app.yaml:29"]);
    let (rule, results) =
        (&log["runs"][0]["tool"]["driver"]["rules"][0], log["runs"][0]["results"].as_array().unwrap());
    assert!([&log["$schema"], &rule["fullDescription"]["text"], &rule["help"]["text"]].iter().all(|it| it.is_string()));
    assert!(results[0]["message"]["text"].as_str().unwrap().starts_with("Pod `web`: "));
    let fingerprints: std::collections::HashSet<_> =
        results.iter().map(|it| it["partialFingerprints"].to_string()).collect();
    assert_eq!(fingerprints.len(), 4);

    stack.write("app.yaml", format!("---\n{POD}---\n{}", POD.replace("# Source", "# From"))).unwrap();
    let piped = stack.run(stack.command("sh").args(["-c", "inlay check --sarif < app.yaml"])).unwrap();
    assert_eq!(
        places(piped),
        ["shop/templates/web.yaml:1", "shop/templates/web.yaml:1", "inlay.yaml:1", "inlay.yaml:1"]
    );
}

#[test]
fn a_policy_judges_what_the_stacks_steps_have_made() {
    let stack = folder(&[("Pulumi.yaml", PROGRAM), ("policy/PulumiPolicy.yaml", &format!("runtime: inlay\n{STEPS}"))]);
    let preview = |flags: &[&str]| stack.inlay(&[&["preview", "--policy-pack", "policy"], flags].concat());
    preview(&[]).fails().says("spec.hostPID").says("spec.hostNetwork");
    assert_eq!(places(preview(&["--sarif"]).fails()), ["Pulumi.yaml:9", "Pulumi.yaml:8"]);
    let report: Json = serde_json::from_str(&preview(&["--json"]).fails().stdout).unwrap();
    let counts = ["resources", "findings", "steps"].map(|key| report[key].as_array().unwrap().len());
    assert_eq!(counts, [1, 2, 2]);

    for config in [json!({"all": "advisory"}), json!({"pod-security": {"except": [{"stack": "dev", "reason": "r"}]}})] {
        stack.write("config.json", config.to_string()).unwrap();
        preview(&["--policy-pack-config", "config.json"]).succeeds();
    }
    stack.edit("Pulumi.yaml", PROGRAM.lines().nth(2).unwrap(), "");
    stack.edit("Pulumi.yaml", "hostNetwork: true", "hostNetwork: false");
    preview(&["--strict"]).succeeds();
}

#[test]
fn in_markdown_what_users_wrote_stays_text() {
    let steps = "transforms:
  - {uses: set, with: {props: {data.note: '``` @all </details>', data.key: {fn::secret: hunter2}}}}
  - {uses: require, name: '[a](b)', with: {that: 'false', message: \"one\\n# two `x`\"}}";
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '<b>'}, data: {note: old}}";
    let run = folder(&[("inlay.yaml", steps), ("in.yaml", map)]).inlay(&["check", "--markdown", "in.yaml"]).fails();
    insta::assert_snapshot!(run.never_says("hunter2").stdout);

    let many = format!("---\n{map}\n").repeat(2000);
    let run = folder(&[("inlay.yaml", steps), ("in.yaml", &many)]).inlay(&["check", "--markdown", "in.yaml"]);
    assert!(run.says("more, which `--json` lists").stdout.len() < 65_536);
}

#[test]
fn the_manuals_workflow_passes_actionlint() {
    let workflow = blocks_of("docs/gate.md", "yaml").into_iter().find(|block| block.contains("runs-on")).unwrap();
    folder(&[("gate.yaml", &workflow)]).tool("actionlint", &["gate.yaml"]);
}
