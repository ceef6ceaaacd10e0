//! `inlay:index:Transforms`.

use serde_json::{Value as Json, json};

use super::{chart, config_map, project};
use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::Stack;

pub fn transforms(name: &str, steps: &str, options: &str) -> String {
    format!(
        "  {name}:\n    type: inlay:index:Transforms\n    properties: {{transforms: {steps}}}\n    options: {options}\n"
    )
}

fn plain(resources: &str) -> Stack {
    let stack = project("", resources);
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    stack
}

fn depending(chart: &str, on: &str) -> String {
    chart.replace("options: {", &format!("options: {{dependsOn: ['${{{on}}}'], "))
}

/// What a real preview would register, by URN.
pub fn previewed(stack: &Stack) -> serde_json::Map<String, Json> {
    let plan: Json = serde_json::from_str(&stack.pulumi(&["preview", "--json"]).unwrap().succeeds().stdout).unwrap();
    let steps = plan["steps"].as_array().unwrap().iter();
    steps.map(|step| (step["urn"].as_str().unwrap().to_owned(), step["newState"]["inputs"].clone())).collect()
}

#[test]
fn an_output_reaches_a_charts_child_without_hiding_the_chart() {
    let stack = folder(&[]).with_example("external-dns").with_cluster(Cluster::shared());
    let mut children = previewed(&stack);
    children.retain(|urn, _| urn.contains("Chart$"));
    let (account, unknown) = ("ServiceAccount::external-dns:default/external-dns", inlay::model::UNKNOWN_SENTINELS[0]);
    let inputs = children.iter().find(|(urn, _)| urn.ends_with(account)).unwrap().1;
    assert_eq!(inputs["metadata"]["annotations"]["eks.amazonaws.com/role-arn"], unknown);
    assert_eq!((children.len(), json!(children).to_string().matches(unknown).count()), (3, 1));

    stack.up().succeeds().says("inlay: patches/set: 1 matched, 1 changed");
    let get = |kind, name| Cluster::shared().get(kind, "default", name).unwrap()["metadata"].clone();
    let arn = "arn:aws:iam::000000000000:role/default/dns-role";
    assert_eq!(get("serviceaccount", "external-dns")["annotations"]["eks.amazonaws.com/role-arn"], arn);
    assert_eq!(stack.resource(account)["propertyDependencies"]["metadata"], json!([stack.resource("::role")["urn"]]));
    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();

    let destroyed = stack.pulumi(&["destroy", "--yes", "--skip-preview"]).unwrap().succeeds().stdout;
    let at = |text| destroyed.find(text).unwrap_or_else(|| panic!("{destroyed}"));
    assert!(at("ServiceAccount external-dns:default/external-dns deleted") < at("ConfigMap role deleting"));
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn a_sibling_that_does_not_name_it_is_untouched_on_every_run() {
    let stack = plain(
        &(chart("b")
            + &transforms("patches", "[{uses: patch-force}]", "{}")
            + &depending(&chart("a"), "patches")
            + &chart("c")),
    );
    for _ in 0..20 {
        let mut children = previewed(&stack);
        children.retain(|urn, _| urn.contains("Chart$"));
        assert_eq!(children.len(), 12);
        for (urn, inputs) in children {
            assert_eq!(inputs.to_string().contains("patchForce"), urn.contains("::a:"), "{urn}");
        }
    }
}

#[test]
fn stack_steps_run_first_and_components_by_name_into_one_report() {
    let append = |word: &str| {
        format!("[{{uses: set, match: {{name: map}}, with: {{ensure: {{metadata.finalizers: [{word}]}}}}}}]")
    };
    // `a` waits for `z`, so it is registered later.
    let components = transforms("z", &append("z"), "{}") + &transforms("a", &append("a"), "{dependsOn: ['${z}']}");
    let map = config_map("map", "{}", "{dependsOn: ['${z}', '${a}']}");
    let stack = project(&format!("transforms: {}", append("stack")), &(components + &map));
    let stack = stack.with_env("INLAY_REPORT", "report.json").with_env("INLAY_EXPLAIN", "map");
    stack.pulumi(&["up", "--yes"]).unwrap().succeeds().says("z/set: changed `metadata.finalizers[2]`");
    assert_eq!(stack.resource("::map")["inputs"]["metadata"]["finalizers"], json!(["stack", "a", "z"]));

    let report: Json = serde_json::from_str(&stack.read("report.json")).unwrap();
    let map = report["resources"].as_array().unwrap().iter().find(|resource| resource["name"] == "map").unwrap();
    let steps: Vec<_> = map["changes"].as_array().unwrap().iter().map(|change| &change["step"]).collect();
    assert_eq!(steps, ["set", "a/set", "z/set"]);
}

#[test]
fn every_input_may_be_an_unknown_or_secret_output() {
    let steps = "[
      {uses: set, match: {name: map}, with: {props: {data.later: 'id ${first.id}', data.key: {fn::secret: hunter2}, data.now: known}}},
      {uses: set, match: {labels: {owner: '${first.id}'}}, with: {props: {data.owned: 'yes'}}},
      {uses: set, with: {props: {fn::select: [0, [{data.whole: 'yes'}, {a: '${first.id}'}]]}}},
      {uses: {fn::select: [0, [patch-force, '${first.id}']]}}]";
    let map = config_map("map", "{}", "{dependsOn: ['${patches}']}")
        .replace("name: map", "name: map, labels: {owner: first}");
    let stack = plain(&(config_map("first", "{}", "{}") + &transforms("patches", steps, "{}") + &map));
    let data = previewed(&stack).into_iter().find(|(urn, _)| urn.ends_with("::map")).unwrap().1["data"].clone();
    let unknown = inlay::model::UNKNOWN_SENTINELS[0];
    assert_eq!(data, json!({"later": unknown, "key": "[secret]", "now": "known", "owned": unknown}));
    stack.preview().says("not previewed: a setting is unknown").says("patches/transforms[3] is not previewed");
    super::offline::assert_agrees(&stack);

    let stored = stack.resource("::map");
    assert_eq!([&stored["inputs"]["data"]["later"], &stored["inputs"]["data"]["owned"]], ["id first", "yes"]);
    assert_eq!(stored["inputs"]["data"]["whole"], "yes");
    assert!(
        stored["inputs"].to_string().contains("patchForce") && !stack.export().unwrap().to_string().contains("hunter2")
    );
}

#[test]
fn one_that_reaches_nothing_is_reported() {
    let nested = config_map("nested", "{}", "{parent: '${top}', dependsOn: ['${patches}']}");
    let stack =
        plain(&(config_map("top", "{}", "{}") + &transforms("patches", "[{uses: patch-force}]", "{}") + &nested));
    for run in [stack.preview(), stack.inlay(&["preview"])] {
        run.succeeds().says("`patches` patches nothing").says("`nested` depends on `patches`, but has another parent");
    }
}

#[test]
fn a_bad_step_or_a_finding_fails_the_run() {
    for (step, error) in [
        ("{uses: images, with: {mirrors: {}}}", "at: transforms[0].with.mirrors"),
        ("{uses: patch-force, level: mandatory}", "breaks `would-change`"),
    ] {
        let map = config_map("map", "{}", "{dependsOn: ['${patches}']}");
        plain(&(transforms("patches", &format!("[{step}]"), "{}") + &map)).preview().fails().says(error);
    }
}

#[test]
fn pulumi_binds_the_schema() {
    let stack = folder(&[]);
    let schema = stack.run(stack.command("pulumi").args(["package", "get-schema", "inlay"])).unwrap().succeeds().stdout;
    let step = &serde_json::from_str::<Json>(&schema).unwrap()["types"]["inlay:index:Step"]["properties"];
    assert_eq!(step.as_object().unwrap().len(), 15);
    assert!(step.as_object().unwrap().values().all(|key| key["description"].is_string()));
    assert_eq!(step["except"]["items"]["$ref"], "#/types/inlay:index:Exception");
}

/// Sets a secret text, a secret inside a map, and a text that is no secret.
pub fn set_secret_config(stack: &Stack) {
    for arguments in [
        &["--secret", "other:user", "hunter2"][..],
        &["--secret", "--path", "other:db.password", "hunter3"],
        &["other:host", "plain-text"],
    ] {
        stack.pulumi(&[&["config", "set"], arguments].concat()).unwrap().succeeds();
    }
}

#[test]
fn a_copy_of_secret_config_is_hidden() {
    let steps = "[{uses: set, level: advisory, with: {props: {data.url: 'db://hunter2:hunter3@plain-text'}}}]";
    let stack = plain(&(transforms("patches", steps, "{}") + &config_map("map", "{}", "{dependsOn: ['${patches}']}")));
    set_secret_config(&stack);
    stack.preview().succeeds().says("db://[secret]:[secret]@plain-text").never_says("hunter");
}
