//! Reading case files, and writing new expectations into them.

use std::path::{Path as FilePath, PathBuf};

use super::{Case, Expectation, Input};
use crate::author::replace_file;
use crate::call::{Grants, Resource};
use crate::diagnostic::Diagnostic;
use crate::manifest::stream;
use crate::value::{Data, Map, Path, Secrets, Value};
use crate::yaml::{self, Dialect, Document};

/// What a value in a case must be.
enum Form {
    Text,
    Boolean,
    /// Any map. Only here may a value be unknown or secret.
    Values,
    OneOf(&'static [&'static str]),
    ListOf(&'static Form),
    /// A map with these keys, of which those named second must be there.
    Keys(&'static [(&'static str, Form)], &'static [&'static str]),
}

use Form::{Boolean, Keys, ListOf, OneOf, Text, Values};

const RESOURCE: Form = Keys(&[("type", Text), ("name", Text), ("props", Values), ("options", Values)], &["type"]);
const FINDING: Form = Keys(&[("rule", Text), ("path", Text), ("message", Text), ("decided", Boolean)], &["rule"]);
const EXPECT: Form = Keys(
    &[
        ("props", Values),
        ("options", Values),
        ("findings", ListOf(&FINDING)),
        ("notes", ListOf(&Keys(&[("path", Text), ("message", Text)], &[]))),
        ("omitted", Boolean),
        ("error", Text),
    ],
    &[],
);
const CASE: Form = Keys(
    &[
        ("name", Text),
        ("transform", Text),
        ("allow", ListOf(&OneOf(&["secrets", "programs"]))),
        ("with", Values),
        ("preview", Boolean),
        ("resource", RESOURCE),
        ("expect", EXPECT),
    ],
    &["resource"],
);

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
                // Blank lines stand in for the earlier documents, so that messages count as the file does.
                let padded = "\n".repeat(lines_before) + chunk.text();
                cases.push(parse(&Document::parse(&name, padded, Dialect::Kubernetes)?)?);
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
    check(&CASE, &case, &Path::default(), document)?;
    let expected = case.get("expect");
    if expected.is_some_and(|expect| expect.get("error").is_some() && expect.members().count() > 1) {
        let mixed = Diagnostic::new("a case that expects an `error` can expect nothing else");
        return Err(mixed.at(document.locate_key(&Path::from_iter(["expect", "error"]))));
    }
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
        expected: expected.cloned().map(Expectation),
    })
}

fn check(form: &Form, value: &Value, path: &Path, document: &Document) -> Result<(), Diagnostic> {
    let place = if path.is_empty() { "a case".to_owned() } else { format!("`{path}`") };
    let wrong = |problem: &str| Diagnostic::new(format!("{place} {problem}")).at(document.locate(path));
    match (form, value.data()) {
        _ if value.is_secret() => Err(wrong("cannot be secret as a whole")),
        (Text, Data::Text(_)) | (Boolean, Data::Boolean(_)) | (Values, Data::Map(_)) => Ok(()),
        (OneOf(names), Data::Text(text)) if names.contains(&text.as_str()) => Ok(()),
        (OneOf(names), Data::Text(text)) => {
            Err(wrong(&format!("cannot be `{text}`")).suggest(text, names.iter().copied()))
        }
        (ListOf(form), Data::List(items)) => {
            items.iter().enumerate().try_for_each(|(index, item)| check(form, item, &path.join(index), document))
        }
        (Keys(keys, required), Data::Map(entries)) => {
            for (key, entry) in entries {
                let path = path.join(key.as_str());
                let Some((_, form)) = keys.iter().find(|(known, _)| known == key) else {
                    let unknown = Diagnostic::new(format!("unknown key `{key}` in {place}"));
                    return Err(unknown.suggest(key, keys.iter().map(|(key, _)| *key)).at(document.locate_key(&path)));
                };
                check(form, entry, &path, document)?;
            }
            let missing = required.iter().find(|key| !entries.contains_key(**key));
            missing.map_or(Ok(()), |key| Err(wrong(&format!("needs the key `{key}`"))))
        }
        _ => {
            let wanted = match form {
                Text | OneOf(_) => "text",
                Boolean => "a boolean",
                ListOf(_) => "a list",
                Values | Keys(..) => "a map",
            };
            Err(wrong(&format!("must be {wanted}, not {}", value.describe())))
        }
    }
}
