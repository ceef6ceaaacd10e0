//! The `fn::` built-ins.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use unicode_segmentation::UnicodeSegmentation;

use super::files::{read_bytes, read_file};
use super::go;
use super::scope::ProgramScope;
use crate::base::budget::{Budget, VALUE_BYTES};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Marks, Opaque, Value};

/// Each built-in, with what it takes.
const FUNCTIONS: [(&str, &str); 24] = [
    ("fn::assetArchive", "a map of assets and archives"),
    ("fn::fileArchive", "a path"),
    ("fn::fileAsset", "a path"),
    ("fn::filebase64", "a path"),
    ("fn::filebase64sha256", "a path"),
    ("fn::fromBase64", "UTF-8 text in base64"),
    ("fn::invoke", "a map with `function` and `arguments`"),
    ("fn::join", "a delimiter and a list of texts"),
    ("fn::length", "a list, a map or a text"),
    ("fn::pulumiResourceName", "a resource"),
    ("fn::pulumiResourceType", "a resource"),
    ("fn::readFile", "a path"),
    ("fn::remoteArchive", "a URL"),
    ("fn::remoteAsset", "a URL"),
    ("fn::secret", "any value"),
    ("fn::select", "an index and a list that has it"),
    ("fn::sha1", "a text"),
    ("fn::singleOrNone", "a list of one item at most"),
    ("fn::split", "a delimiter and a text"),
    ("fn::stackReference", "a stack and the name of an output"),
    ("fn::stringAsset", "a text"),
    ("fn::toBase64", "a text"),
    ("fn::toJSON", "a value without assets or resources"),
    ("fn::unsecret", "any value"),
];

pub(super) fn names() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|(name, _)| *name).collect()
}

/// Whether `written` makes an asset or an archive from a text. Any other built-in is a plain key beside others.
pub(super) fn makes_asset(written: &str) -> bool {
    let assets = ["fn::stringAsset", "fn::fileAsset", "fn::remoteAsset", "fn::fileArchive", "fn::remoteArchive"];
    assets.iter().any(|name| name.eq_ignore_ascii_case(written))
}

/// The result of the built-in `written`, if inlay knows it. It has all of its argument's marks, as in Pulumi.
pub(super) fn call(
    written: &str,
    argument: &Value,
    scope: &ProgramScope<'_>,
    budget: &Budget,
) -> Result<Option<Value>, Diagnostic> {
    let (mut marks, folder) = (argument.marks_within(), &scope.program.folder);
    let Some((name, takes)) = FUNCTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) else {
        // `fn::aws:s3:getBucket` is short for an invoke.
        let parts: Vec<_> = written["fn::".len()..].split(':').collect();
        let is_invoke = matches!(parts.len(), 2 | 3) && !parts.contains(&"");
        return Ok(is_invoke.then(|| Value::new(Data::Unknown, marks)));
    };
    let result = match name {
        "fn::secret" => return Ok(Some(argument.clone().into_secret())),
        "fn::unsecret" => {
            let mut plain = argument.clone();
            reveal(&mut plain);
            return Ok(Some(plain));
        }
        "fn::invoke" | "fn::stackReference" => Some(Value::unknown()),
        "fn::pulumiResourceName" | "fn::pulumiResourceType" if !argument.is_unknown() => {
            // Neither is an output, so neither waits for the resource.
            marks = Marks::default();
            let resource = argument.urn().and_then(|urn| scope.registry.by_urn(urn));
            resource.map(|it| if name == "fn::pulumiResourceName" { &it.name } else { &it.type_token }.as_str().into())
        }
        _ if argument.contains(&Value::is_unknown) => Some(Value::unknown()),
        "fn::readFile" => {
            let text = argument.as_text().map(|file| read_file(folder, file, marks.secret)).transpose()?;
            budget.spend(text.as_ref().map_or(0, String::len))?;
            text.map(Value::from)
        }
        "fn::filebase64" | "fn::filebase64sha256" => {
            let bytes = argument.as_text().map(|file| read_bytes(folder, file, marks.secret, budget)).transpose()?;
            let bytes =
                bytes.map(|bytes| if name == "fn::filebase64" { bytes } else { Sha256::digest(bytes).to_vec() });
            bytes.map(|bytes| STANDARD.encode(bytes).into())
        }
        _ => {
            budget.spend(size_of_result(name, argument))?;
            compute(name, argument)
        }
    };
    Ok(Some(result.ok_or_else(|| Diagnostic::new(format!("`{name}` takes {takes}")))?.marked(&marks)))
}

/// Takes the secrecy off `value` and all that is in it.
fn reveal(value: &mut Value) {
    value.change_where(&Value::is_secret, &mut |found| {
        *found = Value::new(found.data().clone(), Marks { secret: false, ..found.marks().clone() });
        reveal(found);
    });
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
        ("fn::singleOrNone", Some([])) => Data::Null.into(),
        ("fn::singleOrNone", Some([only])) => only.clone(),
        ("fn::length", items) => {
            let length = items.map(<[Value]>::len).or(argument.as_map().map(Map::len));
            Data::Number(length.or_else(|| Some(text?.graphemes(true).count()))?.into()).into()
        }
        ("fn::sha1", _) => hex::encode(Sha1::digest(text?)).into(),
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
