//! `uses: migrate-chart`, from what the real Python and Node.js SDKs have deployed.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::wrapped_hosts::{node_project, python_project};
use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::Stack;

const PYTHON: &str = r#"import os
import pulumi
import pulumi_kubernetes as k8s

ns, prefix = os.environ["NS"], os.environ.get("PREFIX") or None
on = pulumi.ResourceOptions(provider=k8s.Provider("cluster", namespace=ns))
text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: from-text}}"
values = {"key": "a"}
if os.environ["AGE"] == "old":
    k8s.helm.v3.Chart("web", k8s.helm.v3.LocalChartOpts("chart", ns, values, resource_prefix=prefix), on)
    k8s.yaml.ConfigFile("file", "file.yaml", on, resource_prefix=prefix)
    k8s.yaml.ConfigGroup("group", ["grouped.yaml"], [text], on, resource_prefix=prefix)
    k8s.kustomize.Directory("folder", "folder", on, resource_prefix=prefix)
else:
    k8s.helm.v4.Chart("web", chart="./chart", namespace=ns, values=values, name=prefix and prefix + "-web", opts=on)
    k8s.yaml.v2.ConfigFile("file", file="file.yaml", opts=on)
    k8s.yaml.v2.ConfigGroup("group", files=["grouped.yaml"], yaml=text, opts=on)
    # The class of this SDK declares an output with the wrong type, and fails on it.
    pulumi.ComponentResource("kubernetes:kustomize/v2:Directory", "folder", {"directory": "./folder"}, on, True)
"#;

const NODE: &str = r#"const k8s = require("@pulumi/kubernetes");

const [namespace, resourcePrefix] = [process.env.NS, process.env.PREFIX || undefined];
const on = {provider: new k8s.Provider("cluster", {namespace})};
const yaml = "{apiVersion: v1, kind: ConfigMap, metadata: {name: from-text}}";
const values = {key: "a"};
if (process.env.AGE === "old") {
  new k8s.helm.v3.Chart("web", {path: "chart", namespace, values, resourcePrefix}, on);
  new k8s.yaml.ConfigFile("file", {file: "file.yaml", resourcePrefix}, on);
  new k8s.yaml.ConfigGroup("group", {files: ["grouped.yaml"], yaml, resourcePrefix}, on);
  new k8s.kustomize.Directory("folder", {directory: "folder", resourcePrefix}, on);
} else {
  new k8s.helm.v4.Chart("web", {chart: "./chart", namespace, values, name: resourcePrefix && `${resourcePrefix}-web`}, on);
  new k8s.yaml.v2.ConfigFile("file", {file: "file.yaml"}, on);
  new k8s.yaml.v2.ConfigGroup("group", {files: ["grouped.yaml"], yaml}, on);
  new k8s.kustomize.v2.Directory("folder", {directory: "./folder"}, on);
}
"#;

const TEMPLATES: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}'}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'system:{{ .Release.Namespace }}'}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations:
    helm.sh/hook: pre-install
data: {key: '{{ .Values.key }}'}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
  annotations:
    helm.sh/hook: test
";

fn write_chart(stack: &Stack) {
    stack.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}").unwrap();
    stack.write("chart/templates/all.yaml", TEMPLATES).unwrap();
}

fn uids(namespace: &str) -> BTreeMap<String, String> {
    let listed = Cluster::shared().kubectl(&["get", "configmaps", "-ojson", "-n", namespace], "").unwrap();
    let mut objects = serde_json::from_slice::<Json>(&listed.stdout).unwrap()["items"].as_array().unwrap().clone();
    objects.push(Cluster::shared().get("clusterrole", namespace, &format!("system:{namespace}")).unwrap());
    objects.iter().map(|it| (it["metadata"]["name"].to_string(), it["metadata"]["uid"].to_string())).collect()
}

fn moves(stack: Stack, namespace: &str, prefix: &str) {
    assert!(Cluster::shared().kubectl(&["create", "namespace", namespace], "").unwrap().status.success());
    let map = |metadata: &str| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{{metadata}}}\n");
    write_chart(&stack);
    stack
        .write("file.yaml", map("name: bare") + "---\n" + &map(&format!("name: placed, namespace: {namespace}")))
        .unwrap();
    stack.write("grouped.yaml", map("name: grouped")).unwrap();
    stack.write("folder/map.yaml", map("name: kustomized")).unwrap();
    stack.write("folder/kustomization.yaml", "resources: [map.yaml]").unwrap();
    let settings = if prefix.is_empty() { String::new() } else { format!(", with: {{resourcePrefix: {prefix}}}") };
    let stack = stack.with_cluster(Cluster::shared()).with_env("NS", namespace).with_env("PREFIX", prefix);
    stack.edit("Pulumi.yaml", "{uses: patch-force, level: remediate}", "");

    let stack = stack.with_env("AGE", "old");
    stack.up().succeeds();
    let before = uids(namespace);
    assert_eq!(before.len(), 8, "{before:?}");

    let stack = stack.with_env("AGE", "new");
    stack.edit("Pulumi.yaml", "transforms: []", &format!("transforms: [{{uses: migrate-chart{settings}}}]"));
    stack.up().succeeds().says("migrate-chart: 8 matched, 8 changed");
    assert_eq!(uids(namespace), before);
    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();

    stack.edit("Pulumi.yaml", "uses: migrate-chart", "uses: migrate-chart, level: disabled");
    stack.preview().succeeds().says(&format!("web:{namespace}/hook delete")).says("1 to delete");
}

#[test]
fn from_python() {
    moves(python_project(PYTHON), "migrate-python", "");
}

#[test]
fn from_python_with_a_prefix() {
    moves(python_project(PYTHON), "migrate-python-prefix", "old");
}

#[test]
fn from_node() {
    moves(node_project(NODE), "migrate-node", "");
}

#[test]
fn from_node_with_a_prefix() {
    moves(node_project(NODE), "migrate-node-prefix", "old");
}

#[test]
fn it_takes_whole_charts_and_never_goes_on_without_their_hooks() {
    let chart = |name| format!("  {name}: {{type: 'kubernetes:helm.sh/v4:Chart', properties: {{chart: ./chart}}}}\n");
    let stack = folder(&[]);
    write_chart(&stack);
    let preview = |step: &str| {
        let steps = format!("transforms: [{{uses: migrate-chart, {step}}}]");
        let program = format!("name: test\nruntime: inlay\n{steps}\nresources:\n{}{}", chart("web"), chart("new"));
        stack.write("Pulumi.yaml", program).unwrap();
        stack.inlay(&["preview"])
    };
    for step in ["match: {name: web}", "match: {under: web}", "except: [{name: new, reason: never was v3}]"] {
        let alias = "kubernetes:helm.sh/v3:Chart$kubernetes:core/v1:ConfigMap::default/hook";
        preview(step).succeeds().says(alias).says("3 changed").never_says("new:default/hook");
    }
    preview("match: {kind: Job}").fails().says("moves whole charts");
    preview("when: 'true'").fails().says("moves whole charts");
    stack.write("chart/templates/all.yaml", "{{ fail \"not today\" }}").unwrap();
    preview("").fails().says("cannot render the hooks of `web`").says("not today");
}
