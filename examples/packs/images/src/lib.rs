//! `images`: moves container images to a mirror, and replaces one image with another.

mod guess;
mod misses;
mod reference;
mod rewrite;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::{BTreeMap, BTreeSet};

use inlay_sdk::{
    CONTAINER_LISTS, JsonSchema, KUBERNETES_OBJECTS, Kind, Output, Outputs, Path, Place, Resource, Result, Transform,
};
use serde::Deserialize;
use serde_json::json;

use crate::guess::sure_image;
use crate::misses::Misses;
use crate::reference::{Reference, prefix_schema};
use crate::rewrite::Rewrite;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("minProperties" = 1))]
struct Settings {
    /// From a registry or a prefix to the prefix that takes its place. `*` stands for every other
    /// registry, and keeps it as the first folder.
    #[schemars(extend(
        "propertyNames" = {"anyOf": [{"const": "*"}, prefix_schema()]},
        "additionalProperties" = prefix_schema(),
    ))]
    mirror: BTreeMap<String, Output<String>>,
    /// From an image to the one that takes its place, before any mirroring. A key without a tag
    /// stands for every tag, and a value without one keeps the old tag.
    #[schemars(extend("propertyNames" = image_schema(), "additionalProperties" = image_schema()))]
    replace: BTreeMap<String, Output<String>>,
    /// More places that hold an image, for custom resources.
    paths: Vec<Path>,
}

fn image_schema() -> serde_json::Value {
    let pattern = "^[A-Za-z0-9][A-Za-z0-9._:@-]*(/[A-Za-z0-9._:@-]+)*$";
    json!({"title": "an image, such as `acme/app:1.2`", "type": "string", "pattern": pattern})
}

/// The kinds of prometheus-operator that run pods. Their `spec` has a pod spec's lists, and more.
const PROMETHEUS_KINDS: [&str; 4] = ["Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"];
const PROMETHEUS_IMAGES: [&str; 4] = ["spec.image", "spec.baseImage", "spec.thanos.image", "spec.thanos.baseImage"];

fn transform(resource: &Resource, settings: &Settings) -> Result<Outputs> {
    let Some(object) = resource.context().kubernetes else { return Ok(Outputs::new()) };
    // A definition is large, and holds descriptions of images rather than images.
    if object.kind == "CustomResourceDefinition" {
        return Ok(Outputs::new());
    }
    let prometheus = object.group == "monitoring.coreos.com" && PROMETHEUS_KINDS.contains(&object.kind.as_str());
    if prometheus && PROMETHEUS_IMAGES[..2].iter().all(|path| resource.props().at(path).kind() == Kind::Absent) {
        resource.note("spec.image", "not set, so the operator picks an image, which is out of reach here");
    }

    let pod = if prometheus { "spec" } else { "$pod" };
    let mut lists = Vec::from(CONTAINER_LISTS.map(|list| format!("{pod}.{list}")));
    let props = resource.props();
    lists.retain(|list| props.at(list).kind() != Kind::Absent);
    let in_containers = |field: &str| lists.iter().map(|list| format!("{list}[*].{field}")).collect::<Vec<_>>();
    let mut fields = in_containers("image");
    fields.push(format!("{pod}.volumes[*].image.reference"));
    fields.extend(PROMETHEUS_IMAGES.iter().filter(|_| prometheus).map(|path| path.to_string()));
    fields.extend(settings.paths.iter().map(Path::to_string));
    let arguments = ["command[*]", "args[*]", "env[*].value"].map(in_containers).concat();

    let rewrite = Rewrite::new(&settings.mirror, &settings.replace)?;
    let mut editor = Editor { resource, rewrite: &rewrite, outputs: Outputs::new(), handled: BTreeSet::new() };
    // Once a secret is read, edits are secret and notes are withheld. So secrets come last.
    editor = resource.select_public(&fields).try_fold(editor, Editor::field)?;
    editor = resource.select_public(&arguments).try_fold(editor, Editor::argument)?;
    let misses = Misses { resource, rewrite: &rewrite, handled: &editor.handled };
    let json = props.json_text();
    misses.note(&Path::default, "", &texts::read(&json)?);
    if json.contains("fn::secret") {
        editor = resource.select_secret(&fields).try_fold(editor, Editor::field)?;
        editor = resource.select_secret(&arguments).try_fold(editor, Editor::argument)?;
    }
    Ok(editor.outputs)
}

struct Editor<'a> {
    resource: &'a Resource,
    rewrite: &'a Rewrite,
    outputs: Outputs,
    /// The places known to hold an image.
    handled: BTreeSet<Path>,
}

impl Editor<'_> {
    /// Rewrites a place that is made for an image.
    fn field(mut self, place: Place) -> Result<Self> {
        if !matches!(place.value.kind(), Kind::Text | Kind::Unknown) || !self.handled.insert(place.path.clone()) {
            return Ok(self);
        }
        let new = place.read::<String>()?.and_then(|text| match Reference::parse(text.trim()) {
            Some(image) => self.rewrite.apply(&image),
            None if text.is_empty() => None.into(),
            None => {
                self.resource.note(&place.path, format!("`{text}` is not an image reference, and was left alone"));
                None.into()
            }
        });
        self.outputs = self.outputs.set_if_some(&place.path, new);
        Ok(self)
    }

    /// Rewrites an argument or an environment value, if it is an image or a flag whose value is one.
    fn argument(mut self, place: Place) -> Result<Self> {
        // An unknown here stays unknown either way, and is seldom an image.
        let text = (place.value.kind() == Kind::Text).then(|| place.read::<String>()).transpose()?;
        let Some(text) = text.and_then(Output::known) else { return Ok(self) };
        let (flag, value) = text.split_at(text.rfind('=').map_or(0, |equals| equals + 1));
        if !value.contains([':', '/']) || self.handled.contains(&place.path) {
            return Ok(self);
        }
        let label = if flag.is_empty() { self.label(&place.path)? } else { flag.trim_end_matches('=').into() };
        let with = |label: &str| sure_image(label, value, self.rewrite);
        let new = match label.known() {
            Some(label) => with(&label).map(|image| self.rewrite.apply(&image)),
            None => {
                with("").map(|image| self.rewrite.apply(&image)).or_else(|| with("image").map(|_| Output::unknown()))
            }
        };
        if let Some(new) = new {
            self.outputs = self.outputs.set_if_some(&place.path, new.map(|new| new.map(|new| flag.to_owned() + &new)));
            self.handled.insert(place.path);
        }
        Ok(self)
    }

    /// The name of the variable at `path`, or the flag before the argument there. A secret one is not read.
    fn label(&self, path: &Path) -> Result<Output<String>> {
        let path = path.as_ref();
        let previous = || {
            let (list, index) = path.strip_suffix(']')?.rsplit_once('[')?;
            Some(Path::from(list).index(index.parse::<usize>().ok()?.checked_sub(1)?))
        };
        let named = path.strip_suffix(".value").map(|variable| Path::from(variable).key("name")).or_else(previous);
        match named.map(|path| self.resource.props().at(path)) {
            Some(label) if matches!(label.kind(), Kind::Text | Kind::Unknown) => label.read(),
            _ => Ok("".into()),
        }
    }
}

inlay_sdk::pack!(
    "images",
    [Transform::new("images", transform).summary("Mirrors and replaces container images").types(KUBERNETES_OBJECTS)]
);
