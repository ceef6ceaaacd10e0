//! `images`: moves container images to a mirror, and replaces one image with another.
//!
//! The `editor` rewrites the places that are made for images. `search` finds them in all other text, whose `words` are
//! judged by `evidence`, and in fields that `split` one.

mod editor;
mod evidence;
mod label;
mod reference;
mod rewrite;
mod search;
mod settings;
mod split;
#[cfg(test)]
mod tests;
mod texts;
mod words;

use std::collections::BTreeSet;

use inlay_sdk::{CONTAINER_LISTS, KUBERNETES_OBJECTS, Kind, Outputs, Path, Resource, Result, Transform};

use crate::editor::{Editor, LEFT_UPSTREAM, NOT_PINNED};
use crate::rewrite::Rewrite;
use crate::search::search;
use crate::settings::Settings;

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
    let ignored = resource.select_public(&settings.ignore).map(|place| place.path).collect();
    let mut editor =
        Editor { resource, settings, rewrite: &rewrite, outputs: Outputs::new(), handled: BTreeSet::new(), ignored };
    // Once a secret is read, edits are secret and notes are withheld. So secrets come last.
    editor = resource.select_public(&fields).try_fold(editor, Editor::field)?;
    editor = resource.select_public(&arguments).try_fold(editor, Editor::argument)?;
    let json = props.json_text();
    let texts = texts::read(&json)?;
    editor = search(&texts, &rewrite).into_iter().fold(editor, Editor::text);
    if texts.has_secret() {
        editor.ignored.extend(resource.select_secret(&settings.ignore).map(|place| place.path));
        editor = resource.select_secret(&fields).try_fold(editor, Editor::field)?;
        editor = resource.select_secret(&arguments).try_fold(editor, Editor::argument)?;
    }
    Ok(editor.outputs)
}

fn described() -> Transform {
    Transform::new("images", transform)
        .summary("Mirrors and replaces container images")
        .types(KUBERNETES_OBJECTS)
        .rule(LEFT_UPSTREAM, "no image may stay upstream")
        .rule(NOT_PINNED, "each image must have its digest in inlay.lock")
}

inlay_sdk::pack!("images", [described()]);
