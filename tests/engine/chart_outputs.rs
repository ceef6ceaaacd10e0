//! `uses: chart-outputs`.

use inlay::model::UNKNOWN_SENTINELS;
use serde_json::{Value as Json, json};

use super::component::{previewed, transforms};
use super::{chart, config_map, project};
use crate::support::cluster::Cluster;
use crate::support::folder;

const STEP: &str = "transforms: [{uses: chart-outputs}, {uses: patch-force}]";

#[test]
fn unknown_and_secret_values_reach_only_their_own_leaves() {
    let stack = folder(&[]).with_example("chart-outputs").with_cluster(Cluster::shared());
    let group = "
  group:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      objs: [{apiVersion: v1, kind: ConfigMap, metadata: {name: grouped}, data: {role: '${role.id}', plain: known}}]
";
    stack.write("Pulumi.yaml", stack.read("Pulumi.yaml") + group).unwrap();
    stack.edit("Pulumi.yaml", "data: {version: one}", "data: {version: one}\n    options: {replaceOnChanges: [data]}");
    stack.pulumi(&["config", "set", "--secret", "password", "hunter2"]).unwrap().succeeds();

    let mut children = previewed(&stack);
    children.retain(|urn, _| urn.contains('$'));
    let unknown = UNKNOWN_SENTINELS[0];
    let child = |ending| children.iter().find(|(urn, _)| urn.ends_with(ending)).unwrap().1;
    assert_eq!(
        child("Account::worker:default/worker")["metadata"]["annotations"]["eks.amazonaws.com/role-arn"],
        unknown
    );
    assert_eq!(
        child("Deployment::worker:default/worker")["spec"]["template"]["metadata"]["annotations"]["checksum/account"],
        unknown
    );
    assert_eq!(
        child("Map::worker:default/worker")["data"],
        json!({"url": "[secret]", "header": "[secret]", "mode": "batch"})
    );
    assert_eq!(child("grouped")["data"], json!({"role": unknown, "plain": "known"}));
    assert_eq!((children.len(), json!(children).to_string().matches(unknown).count()), (4, 3));

    let stack = stack.with_env("PULUMI_EXPERIMENTAL", "true");
    stack.pulumi(&["preview", "--save-plan", "plan.json"]).unwrap().succeeds().never_says("warning: inlay");
    stack.pulumi(&["up", "--yes", "--skip-preview", "--plan", "plan.json"]).unwrap().succeeds();
    let stored = stack.export().unwrap().to_string() + &stack.read("plan.json");
    for leak in ["hunter2", "d29ya2VyOmh1bnRlcjI", "inlay7x"] {
        assert!(!stored.contains(leak), "{leak}");
    }
    assert_eq!(
        Cluster::shared().get("configmap", "default", "worker").unwrap()["data"]["url"],
        "db://worker:hunter2@db"
    );
    let depends = |ending| stack.resource(ending)["propertyDependencies"].to_string().contains("ConfigMap::role");
    assert!(depends("Account::worker:default/worker") && !depends("Map::worker:default/worker"));
    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();

    stack.edit("Pulumi.yaml", "version: one", "version: two");
    stack.preview().succeeds().says("ServiceAccount worker:default/worker update").never_says("to delete");
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn it_works_with_an_explicit_provider_assets_and_typed_defaults_and_offline() {
    let stack = project(STEP, &(config_map("first", "{}", "{}") + &chart("web")));
    let values = "values: {replicas: {fn::select: [0, [3, '${first.id}']]}}, valueYamlFiles: [{fn::stringAsset: 'workerProcesses: four'}]";
    stack.edit("Pulumi.yaml", "namespace: default", values);
    stack.edit("chart/templates/deployment.yaml", "{{ .Values.replicas }}", "{{ add .Values.replicas 1 }}");
    let real = previewed(&stack);
    let real = |kind: &str| real.iter().find(|(urn, _)| urn.contains(&format!("{kind}::web:"))).unwrap().1;
    assert_eq!(real("Deployment")["spec"]["replicas"], UNKNOWN_SENTINELS[0]);
    assert_eq!(real("ConfigMap")["data"]["worker-processes"], "four");
    assert_eq!(real("Service")["metadata"]["annotations"]["pulumi.com/patchForce"], "true");

    let offline: Json = serde_json::from_str(&stack.inlay(&["preview", "--json"]).succeeds().stdout).unwrap();
    assert_eq!(offline.to_string().matches(r#""spec":{"replicas":{"fn::unknown":null}"#).count(), 1);
    super::offline::assert_agrees(&stack);
    assert_eq!(stack.resource("Deployment::web:default/web")["inputs"]["spec"]["replicas"], 4);
}

#[test]
fn where_it_gives_up_it_says_why_and_still_hides_secrets() {
    let stack = project(STEP, &(config_map("first", "{}", "{}") + &chart("web")));
    stack.edit(
        "Pulumi.yaml",
        "namespace: default",
        "values: {suffix: '${first.id}', workerProcesses: {fn::secret: hunter2}}",
    );
    let picky = "{{ if ne .Values.workerProcesses \"hunter2\" }}{{ fail \"wrong\" }}{{ end }}\n\
                 apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a{{ sha1sum .Values.suffix }}}\n";
    stack.write("chart/templates/picky.yaml", picky).unwrap();
    for preview in [stack.preview(), stack.inlay(&["preview"])] {
        preview.succeeds().says("some children not evaluated").says("ServiceAccount `a");
    }
    stack.up().succeeds().says("the secret `values.workerProcesses` is marked only where its text shows");
    assert!(!stack.export().unwrap().to_string().contains("hunter2"));
}

#[test]
fn a_secret_inside_a_groups_text_is_secret_in_state() {
    let group = r"
  group:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: from-text, namespace: default, annotations: {copy: 'is ${pw}'}}
        data:
          url: db://app:${pw}@host
";
    let stack = folder(&[("Pulumi.yaml", &format!("name: test\nruntime: inlay\n{STEP}\nresources:{group}"))]);
    let stack = stack.with_cluster(Cluster::shared()).with_env("INLAY_REPORT", "report.json");
    stack.pulumi(&["config", "set", "--secret", "pw", "hunter2"]).unwrap().succeeds();
    stack.up().succeeds().never_says("hunter2").never_says("warning");
    assert!(!(stack.export().unwrap().to_string() + &stack.read("report.json")).contains("hunter2"));
    assert_eq!(
        Cluster::shared().get("configmap", "default", "from-text").unwrap()["data"]["url"],
        "db://app:hunter2@host"
    );
}

#[test]
fn without_the_step_a_chart_gets_a_hint() {
    for value in ["'${first.id}'", "{fn::secret: hunter2}"] {
        let stack = project("transforms: [{uses: patch-force}]", &(config_map("first", "{}", "{}") + &chart("web")));
        stack.edit("Pulumi.yaml", "namespace: default", &format!("values: {{workerProcesses: {value}}}"));
        stack.preview().succeeds().says("`uses: chart-outputs`");
    }
}

#[test]
fn it_works_in_a_transforms_resource_and_beside_omit() {
    let patches = transforms("patches", "[{uses: chart-outputs}, {uses: omit, match: {kind: Service}}]", "{}");
    let web = chart("web").replace("options: {", "options: {dependsOn: ['${patches}'], ");
    let stack = project("", &(config_map("first", "{}", "{}") + &patches + &web));
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    let values = "namespace: default, values: {workerProcesses: {fn::secret: 'hunter2 ${first.id}'}}";
    stack.edit("Pulumi.yaml", "namespace: default", values);
    let children: Vec<_> = previewed(&stack).into_iter().map(|(urn, _)| urn).filter(|urn| urn.contains('$')).collect();
    assert!(children.len() == 3 && !children.iter().any(|urn| urn.contains(":Service::")), "{children:?}");
    stack.up().succeeds().never_says("warning: inlay");
    assert!(!stack.export().unwrap().to_string().contains("hunter2"));
    assert!(stack.resource("ConfigMap::web:default/web").to_string().contains("hunter2 first"));
}
