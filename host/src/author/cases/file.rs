//! Reading case files, and writing new expectations into them.

use std::path::{Path as FilePath, PathBuf};

use super::{Case, Expectation, Input, form};
use crate::author::replace_file;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::call::Grants;
use crate::model::value::{Map, Path, Secrets, Value};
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
    pub fn read_all(folder: &FilePath) -> Result<Vec<Self>, Diagnostic> {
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
                cases.push(parse(&Document::parse_part(&name, lines_before, text, Dialect::Kubernetes)?)?);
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

fn parse(document: &Document) -> Result<Case, Diagnostic> {
    let case = Value::from_marked_json(&document.value().to_json(Secrets::Mark));
    form::check(&case, document)?;
    let at = |keys: &[&str]| case.at(&keys.iter().copied().collect::<Path>());
    let text = |keys: &[&str]| at(keys).and_then(Value::as_text).map(str::to_owned);
    let values = |keys: &[&str]| at(keys).cloned().unwrap_or_else(|| Map::new().into());
    let allows = |grant| at(&["allow"]).is_some_and(|grants| grants.members().any(|it| it.as_text() == Some(grant)));

    let name = text(&["resource", "name"]).unwrap_or_else(|| "example".to_owned());
    let mut resource =
        Resource::new(text(&["resource", "type"]).unwrap_or_default(), name, values(&["resource", "props"]));
    resource.options = values(&["resource", "options"]);
    let settings = values(&["with"]);
    let has_unknown = [&resource.props, &resource.options, &settings].iter().any(|it| it.contains(&Value::is_unknown));
    let preview = at(&["preview"]).map_or(has_unknown, |preview| *preview == true.into());
    Ok(Case {
        name: text(&["name"]),
        location: document.locate(&[]),
        settings_location: document.locate_key(&["with".into()]),
        transform: text(&["transform"]),
        grants: Grants { secrets: allows("secrets"), programs: allows("programs") },
        input: Input { resource, settings, preview },
        expected: case.get("expect").cloned().map(Expectation),
    })
}
