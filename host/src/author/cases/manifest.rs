//! The manifests that a case is given or expects: written in the case, or in a file that it names.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::{objects_in, objects_of};
use crate::model::Resource;
use crate::model::value::{self, Secrets, Value};
use crate::yaml::{self, Document};

/// Whether a document of a case file is a Kubernetes object, and not a case.
pub(super) fn is_object(document: &Value) -> bool {
    document.get("apiVersion").is_some() || document.get("kind").is_some()
}

/// The file that a `manifest` in `folder` names, if it is no manifest itself.
pub(super) fn file_named(written: &Value, folder: &Path) -> Option<PathBuf> {
    let name = written.as_text().filter(|text| !text.contains(['\n', '{']))?;
    Some(folder.join(name.trim_start_matches("./")))
}

/// The objects of the `manifest` at `path` in `document`, which lies in `folder`.
pub(super) fn read(document: &Document, path: &value::Path, folder: &Path) -> Result<Vec<Resource>, Diagnostic> {
    let Some(written) = document.value().at(path) else { return Ok(Vec::new()) };
    if let Some(file) = file_named(written, folder) {
        let text = yaml::read_text(&file).map_err(|error| error.at(document.locate(path)))?;
        return in_text(&file.display().to_string(), &text);
    }
    if let Some(text) = written.as_text() {
        return in_text(&format!("the text at {}", document.locate(path)), text);
    }
    let places = match written.as_list() {
        Some(items) => items.iter().enumerate().map(|(index, item)| (path.join(index), item)).collect(),
        None => vec![(path.clone(), written)],
    };
    let mut objects = Vec::new();
    for (path, item) in places {
        objects.extend(objects_of(item).map_err(|error| error.at(document.locate(&path)))?);
    }
    Ok(objects.into_iter().map(with_markers_read).collect())
}

/// The objects in the stream called `name`.
pub(super) fn in_text(name: &str, text: &str) -> Result<Vec<Resource>, Diagnostic> {
    Ok(objects_in(name, text)?.into_iter().map(with_markers_read).collect())
}

fn with_markers_read(object: Resource) -> Resource {
    Resource { props: Value::from_marked_json(&object.props.to_json(Secrets::Mark)), ..object }
}

/// `value` with a marker in place of each unknown and each secret, as a file holds it.
pub(super) fn with_markers_spelt(value: &Value) -> Value {
    let Ok(spelt) = Value::from_json_with::<Infallible>(&value.to_json(Secrets::Mark), &mut |_, _| Ok(None));
    spelt
}

/// The text of a file that holds `objects`.
pub(super) fn render(objects: &[Value]) -> String {
    objects.iter().map(|object| yaml::render(&with_markers_spelt(object))).collect::<Vec<_>>().join("---\n")
}
