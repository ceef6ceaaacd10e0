//! `helm-release`: writes the arguments of Terraform's `helm_release` into a Release's inputs.

mod arguments;
mod assignment;
mod guard;
mod number;
mod tree;
mod values;
mod write;
mod yaml;

use std::collections::BTreeMap;

use inlay_sdk::{Kind, Output, Outputs, Resource, Result, Transform, Value, bail};

use crate::arguments::{Arguments, COPIED, REFUSED};
use crate::values::{Gatherer, Secrets};

/// Whatever is written after a secret is read becomes secret. So the values are written twice: first all that can be
/// told without reading one, and then only the places that the secrets change.
fn transform(release: &Resource, arguments: &Arguments) -> Result<Outputs> {
    refuse_unsupported(arguments)?;
    let mut outputs = copy(arguments);
    outputs = repository(outputs, release, arguments)?;
    outputs = postrender(outputs, arguments);

    let mut public = Gatherer::new(Secrets::Skip);
    let values = public.gather(arguments)?;
    if public.met_a_secret() || !values.is_empty_map() {
        // Without this the provider closes up the nulls in lists, and makes empty lists nil.
        outputs = outputs.set_default("allowNullValues", true).set_default("values", serde_json::Map::new());
        outputs = write::merge(outputs, release, &values, None);
    }
    if let Some(wait) = arguments.get("wait") {
        outputs = outputs.set("skipAwait", wait.read::<bool>()?.map(|wait| !wait));
    }
    if public.met_a_secret() {
        outputs = write::merge(outputs, release, &Gatherer::new(Secrets::Read).gather(arguments)?, Some(&values));
    }
    Ok(outputs)
}

fn refuse_unsupported(arguments: &Arguments) -> Result<()> {
    for (name, advice) in REFUSED {
        let Some(value) = arguments.get(name) else { continue };
        let json = value.json();
        if value.kind() != Kind::Unknown && json != false && json != serde_json::json!([]) {
            bail!("a Release has nothing like `{name}`: {advice}");
        }
    }
    Ok(())
}

/// The arguments that only change their name, over Terraform's defaults.
fn copy(arguments: &Arguments) -> Outputs {
    let mut outputs = Outputs::new();
    for (name, input, _) in COPIED {
        if let Some(value) = arguments.get(name) {
            outputs = outputs.set(input, value);
        }
    }
    if arguments.get("repository_password").is_some() {
        outputs = outputs.make_secret("repositoryOpts.password");
    }
    outputs
        .set_default("namespace", "default")
        .set_default("timeout", 300)
        .set_default("renderSubchartNotes", true)
        .set_default("skipAwait", false)
}

/// A Release takes an OCI registry only as part of the chart's name.
fn repository(outputs: Outputs, release: &Resource, arguments: &Arguments) -> Result<Outputs> {
    const REPO: &str = "repositoryOpts.repo";
    let Some(repository) = arguments.get("repository") else { return Ok(outputs) };
    if repository.is_secret() {
        return Ok(outputs.set(REPO, repository));
    }
    let Some(address) = repository.read::<String>()?.known() else {
        return Ok(outputs.set(REPO, repository).set("chart", repository));
    };
    if !address.starts_with("oci://") {
        return Ok(outputs.set(REPO, repository));
    }
    let chart = arguments.get("chart").cloned().unwrap_or_else(|| release.props().get("chart"));
    if chart.kind() == Kind::Absent {
        bail!("an OCI `repository` needs a `chart`");
    }
    if chart.json().as_str().is_some_and(|chart| chart.starts_with("oci://")) {
        return Ok(outputs);
    }
    Ok(outputs.set("chart", Output::concat([address.trim_end_matches('/').into(), "/".into(), chart.read()?])))
}

fn postrender(outputs: Outputs, arguments: &Arguments) -> Outputs {
    let Some(given) = arguments.get("postrender") else { return outputs };
    // Version 2 of the provider has a list of at most one block, and version 3 an object.
    let block: Value = if given.kind() == Kind::Sequence { given.at("[0]") } else { given.clone() };
    if block.kind() == Kind::Absent {
        return outputs;
    }
    let (command, args) = (block.get("binary_path"), block.get("args"));
    match args.kind() {
        Kind::Unknown => outputs.set("postrender", args),
        Kind::Absent | Kind::Null => outputs.set("postrender", command),
        _ if args.json() == serde_json::json!([]) => outputs.set("postrender", command),
        // A Release runs one executable without arguments. The host turns this map into one.
        _ => outputs.set("postrender", BTreeMap::from([("command", command), ("args", args)])),
    }
}

inlay_sdk::pack!(
    "helm-release",
    [Transform::new("helm-release", transform)
        .summary("Writes the arguments of Terraform's helm_release into a Release")
        .types(["kubernetes:helm.sh/v3:Release"])]
);
