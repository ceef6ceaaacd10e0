//! The real Pulumi CLI with the real Kubernetes provider.

mod admission;
mod archives;
mod cel;
mod chart_outputs;
mod chart_probes;
mod component;
mod endings;
mod expressions;
mod failures;
mod fleet;
mod gate;
mod helm_release;
mod ingress;
mod kinds;
mod language;
mod languages;
mod merging;
mod migration;
mod offline;
mod options;
mod policy;
mod related;
mod release;
mod release_rendering;
mod remote_charts;
mod spelling;
mod state;
mod tags;
mod unjudged;
mod wrapped_hosts;

use crate::support::folder;
use crate::support::stack::Stack;

/// A provider called `files` that needs no cluster.
const FILES: &str = "  files:
    type: pulumi:providers:kubernetes
    defaultProvider: true
    properties: {renderYamlToDirectory: rendered}
";

/// A `runtime: inlay` project on the provider `files`, with the ingress example's chart in `./chart`.
fn project(top: &str, resources: &str) -> Stack {
    let stack = folder(&[]).with_example("ingress");
    stack.write("Pulumi.yaml", format!("name: test\nruntime: inlay\n{top}\nresources:\n{FILES}{resources}")).unwrap();
    stack
}

fn chart(name: &str) -> String {
    let properties = "properties: {chart: ./chart, namespace: default}";
    format!(
        "  {name}:\n    type: kubernetes:helm.sh/v4:Chart\n    {properties}\n    options: {{provider: '${{files}}'}}\n"
    )
}

fn config_map(name: &str, data: &str, options: &str) -> String {
    let properties = format!("properties: {{metadata: {{name: {name}}}, data: {data}}}");
    format!("  {name}:\n    type: kubernetes:core/v1:ConfigMap\n    {properties}\n    options: {options}\n")
}
