//! Reading case files, and writing new expectations into them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::observed::Input;
use super::spec::{CaseSpec, ResourceSpec, marked};
use super::{Case, Expectation};
use crate::author::replace_file;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::call::Grants;
use crate::model::value::{Secrets, Value};
use crate::steps::Grant;
use crate::yaml::stream;
use crate::yaml::{self, Dialect, Document};

/// A YAML file with a case in each of its documents.
pub struct CaseFile {
    path: PathBuf,
    text: String,
    /// Its cases, in order.
    pub cases: Vec<Case>,
}

impl CaseFile {
    /// Reads every YAML file in `folder`, in order of name. A missing folder has none.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, Diagnostic> {
        let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = match entries {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|error| Diagnostic::unreadable(folder, &error))?,
        };
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml"));
        paths.sort();
        paths.into_iter().map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Result<Self, Diagnostic> {
        let (name, text) = (path.display().to_string(), yaml::read_text(&path)?);
        let (mut cases, mut lines_before) = (Vec::new(), 0);
        for chunk in stream::split(&name, &text) {
            if chunk.parse()?.value().is_some() {
                let text = chunk.text().to_owned();
                let document = Document::parse_part(&name, lines_before, text, Dialect::Kubernetes)?;
                cases.push(parse(&Arc::new(document))?);
            }
            lines_before += chunk.text().matches('\n').count();
        }
        Ok(Self { path, text, cases })
    }

    /// Writes new expectations, given for each case in order. All other text stays as it is.
    pub fn update(&self, expectations: &[Option<Expectation>]) -> anyhow::Result<()> {
        let (name, mut expectations) = (self.path.display().to_string(), expectations.iter());
        let mut text = String::new();
        for chunk in stream::split(&name, &self.text) {
            let parsed = chunk.parse()?;
            match parsed.value().and_then(Value::as_map).and_then(|case| Some((case, expectations.next()?.as_ref()?))) {
                Some((case, Expectation(expect))) => {
                    let Ok(spelt) = Value::from_json_with::<std::convert::Infallible>(
                        &expect.to_json(Secrets::Mark),
                        &mut |_, _| Ok(None),
                    );
                    let mut case = case.clone();
                    case.insert("expect".to_owned(), spelt);
                    text += &parsed.rewrite(&case.into())?;
                }
                None => text += chunk.text(),
            }
        }
        anyhow::ensure!(yaml::read_text(&self.path)? == self.text, "`{name}` changed while its cases ran");
        replace_file(&self.path, text.as_bytes())
    }
}

fn parse(document: &Arc<Document>) -> Result<Case, Diagnostic> {
    let CaseSpec { name, transform, allow, with, preview, resource, expect } = CaseSpec::read(document)?;
    let ResourceSpec { type_token, name: resource_name, props, options } = resource;
    let resource = Resource::new(type_token, resource_name.as_deref().unwrap_or("example"), marked(props));
    let (resource, settings) = (Resource { options: marked(options), ..resource }, marked(with));
    let has_unknown = [&resource.props, &resource.options, &settings].iter().any(|it| it.contains(&Value::is_unknown));
    Ok(Case {
        name,
        location: document.locate(&[]),
        settings_location: document.locate_key(&["with".into()]),
        transform,
        grants: Grants { secrets: allow.contains(&Grant::Secrets), programs: allow.contains(&Grant::Programs) },
        input: Input { resource, settings, preview: preview.unwrap_or(has_unknown) },
        expected: expect.map(|expect| Expectation(marked(expect))),
    })
}
