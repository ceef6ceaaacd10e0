//! The `fn::` built-ins.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::files::read_file;
use super::go;
use crate::base::budget::{Budget, VALUE_BYTES};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Opaque, Value};

/// Each built-in, with what it takes.
const FUNCTIONS: [(&str, &str); 17] = [
    ("fn::assetArchive", "a map of assets and archives"),
    ("fn::fileArchive", "a path"),
    ("fn::fileAsset", "a path"),
    ("fn::fromBase64", "UTF-8 text in base64"),
    ("fn::invoke", "a map with `function` and `arguments`"),
    ("fn::join", "a delimiter and a list of texts"),
    ("fn::method", "a map"),
    ("fn::readFile", "a path"),
    ("fn::remoteArchive", "a URL"),
    ("fn::remoteAsset", "a URL"),
    ("fn::secret", "any value"),
    ("fn::select", "an index and a list that has it"),
    ("fn::split", "a delimiter and a text"),
    ("fn::stackReference", "a stack and the name of an output"),
    ("fn::stringAsset", "a text"),
    ("fn::toBase64", "a text"),
    ("fn::toJSON", "a value without assets or resources"),
];

/// The result of the built-in `written`. It has all of its argument's marks, as in Pulumi.
pub(super) fn call(written: &str, argument: &Value, folder: &Path, budget: &Budget) -> Result<Value, Diagnostic> {
    let marks = argument.marks_within();
    let Some((name, takes)) = FUNCTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) else {
        // `fn::aws:s3:getBucket` is short for an invoke.
        if written["fn::".len()..].contains(':') {
            return Ok(Value::new(Data::Unknown, marks));
        }
        let unknown = Diagnostic::new(format!("there is no built-in called `{written}`"));
        return Err(unknown.suggest(written, FUNCTIONS.map(|(name, _)| name)));
    };
    let result = match name {
        "fn::secret" => return Ok(argument.clone().into_secret()),
        "fn::invoke" | "fn::method" | "fn::stackReference" => Some(Value::unknown()),
        _ if argument.contains(&Value::is_unknown) => Some(Value::unknown()),
        "fn::readFile" => {
            let text = argument.as_text().map(|file| read_file(folder, file, marks.secret)).transpose()?;
            budget.spend(text.as_ref().map_or(0, String::len))?;
            text.map(Value::from)
        }
        _ => {
            budget.spend(size_of_result(name, argument))?;
            compute(name, argument)
        }
    };
    Ok(result.ok_or_else(|| Diagnostic::new(format!("`{name}` takes {takes}")))?.marked(&marks))
}

/// The size of a built-in's result, which is paid for before that is made.
fn size_of_result(name: &str, argument: &Value) -> usize {
    fn text(value: &Value) -> &str {
        value.as_text().unwrap_or_default()
    }
    match (name, argument.as_list()) {
        ("fn::join", Some([delimiter, parts])) => {
            parts.members().map(|part| text(delimiter).len() + text(part).len()).sum()
        }
        // Unlike what a reference repeats, each part is new, and takes the memory of several.
        ("fn::split", Some([delimiter, source])) => {
            text(source).len() + text(source).split(text(delimiter)).count() * 4 * VALUE_BYTES
        }
        ("fn::toJSON", _) => go::marshalled_length(argument),
        ("fn::toBase64", _) => text(argument).len() / 3 * 4,
        _ => 0,
    }
}

/// Nothing if the argument does not fit.
fn compute(name: &str, argument: &Value) -> Option<Value> {
    let opaque = |kind, key: &str, inside: &Value| {
        let content = Map::from_iter([(key.to_owned(), inside.clone())]).into();
        Value::from(Data::Opaque(Opaque { kind, content }))
    };
    let text = argument.as_text();
    Some(match (name, argument.as_list()) {
        ("fn::join", Some([delimiter, parts])) => {
            let parts: Option<Vec<&str>> = parts.as_list()?.iter().map(Value::as_text).collect();
            parts?.join(if delimiter.is_null() { "" } else { delimiter.as_text()? }).into()
        }
        ("fn::split", Some([delimiter, source])) => {
            let (delimiter, source) = (delimiter.as_text()?, source.as_text()?);
            let parts = source.split(delimiter).filter(|part| !(delimiter.is_empty() && part.is_empty()));
            parts.map(Value::from).collect::<Vec<_>>().into()
        }
        ("fn::select", Some([index, items])) => {
            items.as_list()?.get(go::marshal(index)?.parse::<usize>().ok()?)?.clone()
        }
        ("fn::toJSON", _) => go::marshal(argument)?.into(),
        ("fn::toBase64", _) => STANDARD.encode(text?).into(),
        ("fn::fromBase64", _) => String::from_utf8(STANDARD.decode(text?.replace(['\r', '\n'], "")).ok()?).ok()?.into(),
        ("fn::stringAsset", _) if text.is_some() => opaque("asset", "text", argument),
        ("fn::fileAsset", _) if text.is_some() => opaque("asset", "path", argument),
        ("fn::remoteAsset", _) if text.is_some() => opaque("asset", "uri", argument),
        ("fn::fileArchive", _) if text.is_some() => opaque("archive", "path", argument),
        ("fn::remoteArchive", _) if text.is_some() => opaque("archive", "uri", argument),
        ("fn::assetArchive", _) if argument.as_map().is_some() => opaque("archive", "assets", argument),
        _ => return None,
    })
}
