//! The transforms that every SDK is held to. Their cases are in `tests/foreign/cases`.

use std::collections::BTreeMap;

use inlay_sdk::print::println;
use inlay_sdk::{
    JsonSchema, KUBERNETES_OBJECTS, Need, NoSettings, Output, Outputs, Path, Resource, Result, Severity, Transform,
    Value, matching, rule,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Size {
    #[default]
    Small,
    Large,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Protocol {
    #[default]
    Tcp,
    Udp,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Port {
    #[serde(rename = "containerPort")]
    number: u16,
    #[serde(default)]
    protocol: Protocol,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Everything {
    at: Path,
    ratio: Option<f64>,
    #[serde(default)]
    size: Size,
    anything: Option<Value>,
    #[serde(default)]
    ports: Vec<Port>,
    #[serde(default)]
    labels: BTreeMap<String, Output<String>>,
}

fn settings(_: &Resource, given: &Everything) -> Result<Outputs> {
    Ok(Outputs::new().set(&given.at, given))
}

fn edits(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    let outputs = Outputs::new()
        .set(Path::from("spec").key("a.b/c"), json!({"on": true}))
        .set_default("spec.kept", 2)
        .set_default("spec.filled", 2)
        .ensure("spec.tags", "x")
        .remove("spec.old")
        .make_secret("spec.token")
        .merge("spec.env", json!([{"name": "a", "value": 2}]))
        .fill("spec.env", json!([{"name": "a", "value": 3, "more": 4}]))
        .prepend_once("spec.flags", ["-a", "1"])
        .append_once("spec.flags", ["-z", "1"]);
    Ok(match resource.prop::<Vec<String>>("spec.steps")?.known() {
        None => outputs.set("spec.steps", Output::<()>::unknown()),
        Some(steps) if steps.iter().any(|step| step == "first") => outputs,
        Some(_) => outputs.insert(Path::from("spec.steps").index(0), "first").append("spec.steps", "last"),
    })
}

fn options(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    Ok(Outputs::new()
        .set("protected", resource.option::<Option<bool>>("protect")?)
        .set_option("customTimeouts.create", "5m")
        .ensure_option("ignoreChanges", "spec.replicas")
        .remove_option("retainOnDelete"))
}

#[derive(Deserialize, JsonSchema)]
struct Login {
    password: Output<String>,
}

fn combinators(resource: &Resource, Login { password }: &Login) -> Result<Outputs> {
    let total = Output::all([resource.prop::<u32>("a")?, resource.prop("b")?]).map(|both| both.iter().sum::<u32>());
    let url = Output::concat(["db://".into(), password.clone(), "@".into(), resource.prop("host")?, ":5432".into()]);
    Ok(Outputs::new().set("total", total).set("url", url).set("copy", password))
}

fn update(_: &Resource, _: &NoSettings) -> Result<Outputs> {
    Outputs::new().update("data[*]", |text: String| Some(text.to_uppercase()).filter(|upper| *upper != text).into())
}

#[derive(Deserialize)]
struct Container {
    image: String,
}

fn workloads(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    if !resource.is_workload() {
        resource.omit();
    }
    for container in resource.containers() {
        let problem =
            container.read()?.map(|Container { image }| (!image.contains(':')).then(|| format!("{image} has no tag")));
        resource.check("pinned", container.get("image").path, problem);
    }
    Ok(Outputs::new())
}

fn context(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    let found = resource.context();
    println!("printed {:?}", Output::<u8>::unknown());
    let kind = found.kubernetes.map(|object| object.kind).unwrap_or_default();
    resource
        .note("metadata", format!("{} {} {kind} {}", resource.type_token(), resource.name(), found.ancestors.len()));
    Ok(Outputs::new())
}

fn private(resource: &Resource) -> Result<Option<String>> {
    let acl = resource.prop::<Option<String>>("acl")?.get()?;
    Ok(acl.filter(|acl| acl != "private").map(|acl| format!("it is {acl}")))
}

fn encrypt(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    Ok(Outputs::new().set("encrypted", resource.prop::<String>("tags.tier")?.map(|tier| tier == "prod")))
}

fn fenced(resource: &Resource) -> Result<Option<String>> {
    if resource.related_by("fences", "object.around", &resource.name())?.next().transpose()?.is_some() {
        return Ok(None);
    }
    let mut names: Vec<String> = Vec::new();
    for fence in resource.related("fences")? {
        names.push(fence?.get("name").read()?.get()?);
    }
    Ok(Some(format!("not among {}", names.join(", "))))
}

fn facts(resource: &Resource) -> Result<Option<String>> {
    let mut words = vec![resource.urn()?];
    for told in
        [resource.provider()?.at("inputs.region"), resource.stack_tags()?.get("team"), resource.outputs()?.get("id")]
    {
        words.push(told.read()?.get()?);
    }
    Ok(Some(words.join(" ")))
}

inlay_sdk::pack!(
    "conforming",
    [
        Transform::new("settings", settings),
        Transform::new("edits", edits),
        Transform::new("options", options),
        Transform::new("combinators", combinators),
        Transform::new("update", update),
        Transform::new("workloads", workloads).types(KUBERNETES_OBJECTS).rule("pinned", "Every image has a tag"),
        Transform::new("context", context),
        rule("private", "Things are private", private)
            .severity(Severity::High)
            .url("https://example.com/private")
            .remediation("Take out the ACL"),
        Transform::new("encrypt", encrypt).adds("encrypted"),
        rule("fenced", "Each thing has a fence", fenced).related("fences", matching!({"type": "test:index:Fence"})),
        rule("facts", "Says what it is told", facts).needs(Need::Provider).needs(Need::StackTags).needs(Need::Outputs),
    ]
);
