//! `examples/ingress`, offline or with a real `pulumi up`. Neither touches anything of the user's.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::process::CommandExt;
use crate::support::cluster::Cluster;
use crate::support::stack::Stack;
use crate::support::tools::{bin, root};
use crate::{host, progress, tools};

const ENGINE_TOOLS: [&str; 7] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kubectl",
    "pulumi",
    "pulumi-language-yaml",
    "pulumi-resource-kubernetes",
];

/// Builds inlay and previews the example, or with `engine` deploys it and prints what the API server then holds.
pub fn run(engine: bool) -> Result<()> {
    tools::install(if engine { &ENGINE_TOOLS[..] } else { &["helm"] })?;
    let (inlay, example) = (host::build("dev")?, root().join("examples/ingress"));
    if engine { deploy(&inlay, &example) } else { preview(&inlay, &example) }
}

fn preview(inlay: &Path, program: &Path) -> Result<()> {
    progress::step("Running", "`inlay preview examples/ingress`");
    let home = tempfile::tempdir()?;
    let mut command = Command::new(inlay);
    command.arg("preview").arg(program).env("PATH", bin());
    command.envs(
        ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECONFIG"]
            .map(|name| (name, home.path().join(name))),
    );
    command.run()
}

fn deploy(inlay: &Path, program: &Path) -> Result<()> {
    progress::step("Starting", "a throw-away Kubernetes API server");
    let cluster = Cluster::start()?;

    progress::step("Running", "`inlay install` in a temporary Pulumi home");
    let stack = Stack::new(inlay)?.with_cluster(&cluster);
    stack.copy_from(program)?;

    progress::step("Running", format!("`pulumi up` on a copy of {}", program.display()));
    let mut up = stack.pulumi_command(&["up", "--yes", "--skip-preview"])?;
    up.run()?;

    progress::step("Reading", "back from the API server");
    let output = cluster.kubectl(&["get", "deployments", "-n", "default", "-ojson"], "")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let list: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(list["items"][0].is_object(), "the program made no Deployment");
    items(&list["items"]).for_each(print_deployment);
    Ok(())
}

fn print_deployment(deployment: &Value) {
    let metadata = &deployment["metadata"];
    println!("Deployment {}", text(&metadata["name"]));
    for container in items(&deployment["spec"]["template"]["spec"]["containers"]) {
        println!("  image: {}", text(&container["image"]));
    }
    println!("  annotations:");
    for (key, value) in metadata["annotations"].as_object().into_iter().flatten() {
        println!("    {key}: {value}");
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
