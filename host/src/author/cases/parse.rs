//! From what is written in a case file to cases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bench::Setup;
use super::spec::{AncestorSpec, CaseSpec, ResourceSpec, check_expectation, marked};
use super::{Case, Expectation, manifest};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{self, Map, Secrets, Value};
use crate::model::{Ancestor, Resource};
use crate::yaml::{self, Dialect, Document};

/// The case in one document of a file in `folder`.
pub(super) fn case(document: &Arc<Document>, folder: &Path) -> Result<Case, Diagnostic> {
    let spec = CaseSpec::read(document)?;
    let is_manifest = spec.resource.is_none();
    let resources = match spec.resource {
        Some(resource) => vec![resource.into_resource()],
        None => manifest::read(document, &value::Path::from_iter(["manifest"]), folder)?,
    };
    if resources.is_empty() {
        return Err(no_object().at(document.locate(&["manifest".into()])));
    }
    let expected = match spec.expect {
        Some(_) => Some(expectation(document, &value::Path::from_iter(["expect"]), folder, resources.len())?),
        None => None,
    };
    let settings = marked(spec.with);
    let preview = spec.preview.or(spec.stack.preview);
    let related: Vec<_> = spec.related.into_iter().map(ResourceSpec::into_resource).collect();
    let has_unknown = settings.contains(&Value::is_unknown) || resources.iter().chain(&related).any(has_unknown);
    let setup = Setup {
        transform: spec.transform,
        allow: spec.allow,
        level: spec.level,
        stack: spec.stack,
        ancestors: spec
            .ancestors
            .into_iter()
            .map(|AncestorSpec { type_token, name }| Ancestor { type_token, name })
            .collect(),
    };
    Ok(Case {
        name: spec.name,
        location: document.locate(&[]),
        document: Some(document.clone()),
        preview: preview.unwrap_or(has_unknown),
        related,
        setup,
        resources,
        is_manifest,
        settings,
        expected,
    })
}

/// The case that a file of Kubernetes objects is. What it expects, if anything, is in the file `beside` it.
pub(super) fn plain_manifest(name: &str, text: &str, beside: &Path) -> Result<Case, Diagnostic> {
    let (resources, location) = (manifest::in_text(name, text)?, Location::new(name, 1, 1));
    if resources.is_empty() {
        return Err(no_object().at(location));
    }
    let mut expected = Expectation::nothing();
    if beside.exists() {
        let text = yaml::read_text(beside)?;
        let document = Arc::new(Document::parse(&beside.display().to_string(), text, Dialect::Kubernetes)?);
        if !document.value().is_null() {
            check_expectation(&document)?;
            let folder = beside.parent().unwrap_or(beside);
            expected = expectation(&document, &value::Path::default(), folder, resources.len())?;
        }
    }
    Ok(Case {
        name: None,
        location,
        document: None,
        setup: Setup::default(),
        preview: resources.iter().any(has_unknown),
        resources,
        related: Vec::new(),
        is_manifest: true,
        settings: Map::new().into(),
        expected: Some(expected),
    })
}

/// The file that `case`, which is written in `folder`, takes its manifest from.
pub(super) fn input_file(case: &Case, folder: &Path) -> Option<PathBuf> {
    manifest::file_named(case.document.as_ref()?.value().get("manifest")?, folder)
}

/// The expectation at `path` in `document`, for a case with this `count` of resources.
fn expectation(
    document: &Document,
    path: &value::Path,
    folder: &Path,
    count: usize,
) -> Result<Expectation, Diagnostic> {
    let written = document.value().at(path).map(|expect| expect.to_json(Secrets::Mark));
    let written = Value::from_marked_json(&written.unwrap_or_default());
    let refuse = |key: &str, cause: &str| Err(Diagnostic::new(cause).at(document.locate_key(&path.join(key))));
    let objects = written.get("manifest").filter(|objects| !objects.is_null());
    if written.get("error").is_some() && written.members().count() > 1 {
        return refuse("error", "a case that expects an `error` can expect nothing else");
    }
    if written.get("props").is_some() && objects.is_some() {
        return refuse("props", "a case expects `props` or a `manifest`, and not both");
    }
    if written.get("props").is_some() && count > 1 {
        return refuse("props", "the case has several objects, so it expects a `manifest`, and not `props`");
    }
    let file = objects.and_then(|objects| manifest::file_named(objects, folder));
    let mut expected = Expectation { objects: None, file, written: written.clone() };
    if objects.is_some() && expected.file.as_ref().is_none_or(|file| file.exists()) {
        let objects = manifest::read(document, &path.join("manifest"), folder)?;
        expected.objects = Some(objects.into_iter().map(|object| object.props).collect());
    }
    Ok(expected)
}

fn has_unknown(resource: &Resource) -> bool {
    let mut parts = [&resource.props, &resource.options].into_iter().chain(&resource.provider).chain(&resource.outputs);
    parts.any(|part| part.contains(&Value::is_unknown))
}

fn no_object() -> Diagnostic {
    Diagnostic::new("the manifest holds no object")
}
