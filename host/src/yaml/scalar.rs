//! What a scalar means: null, a boolean, a number or text.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::tree::Style;
use super::{Dialect, number};
use crate::model::value::{Data, Opaque};

/// The kind of the opaque values that stand for `.inf`, `-.inf` and `.nan`.
const NON_FINITE: &str = "non-finite number";
const STANDARD_TAGS: &str = "tag:yaml.org,2002:";
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// A scalar as the parser found it, with its escapes and line folds undone.
#[derive(Clone)]
pub(super) struct Scalar {
    pub text: String,
    pub style: Style,
    pub tag: Option<String>,
}

impl Scalar {
    /// To go-yaml, a bare `!` does not make `<<` text.
    pub fn is_merge_key(&self) -> bool {
        if self.text != "<<" {
            return false;
        }
        match self.tag.as_deref() {
            Some(tag) => tag == "!" || self.standard_tag() == Some("merge"),
            None => self.style == Style::Plain,
        }
    }

    pub fn resolve(self, dialect: Dialect) -> Result<Data, &'static str> {
        if self.tag.is_none() && self.style == Style::Plain {
            return Ok(plain(&self.text, dialect).unwrap_or(Data::Text(self.text)));
        }
        let Some(tag) = self.standard_tag() else { return Ok(Data::Text(self.text)) };
        match (tag, plain(&self.text, dialect)) {
            ("binary", _) => binary(&self.text),
            ("null", Some(data @ Data::Null))
            | ("bool", Some(data @ Data::Boolean(_)))
            | ("float", Some(data @ (Data::Number(_) | Data::Opaque(_)))) => Ok(data),
            ("int", Some(Data::Number(number))) if !number.is_f64() => Ok(Data::Number(number)),
            ("null" | "bool" | "float" | "int", _) => Err("a value does not fit its tag"),
            _ => Ok(Data::Text(self.text)),
        }
    }

    pub fn into_key(self, dialect: Dialect) -> Result<String, &'static str> {
        match dialect {
            Dialect::Pulumi => Ok(self.text),
            Dialect::Kubernetes => match self.resolve(dialect)? {
                Data::Text(text) => Ok(text),
                other => spell_key(&other),
            },
        }
    }

    fn standard_tag(&self) -> Option<&str> {
        self.tag.as_deref()?.strip_prefix(STANDARD_TAGS)
    }
}

/// What an unquoted scalar means, unless it is text.
pub(super) fn plain(text: &str, dialect: Dialect) -> Option<Data> {
    let infinite = |spelling: &str| Data::Opaque(Opaque { kind: NON_FINITE, content: spelling.into() });
    let old_booleans = dialect == Dialect::Kubernetes;
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "true" | "True" | "TRUE" => Data::Boolean(true),
        "false" | "False" | "FALSE" => Data::Boolean(false),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if old_booleans => Data::Boolean(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if old_booleans => Data::Boolean(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => infinite(".inf"),
        "-.inf" | "-.Inf" | "-.INF" => infinite("-.inf"),
        ".nan" | ".NaN" | ".NAN" => infinite(".nan"),
        _ => Data::Number(number::parse(text)?),
    })
}

/// How to write an opaque value, if it came from YAML.
pub(crate) fn non_finite(opaque: &Opaque) -> Option<&str> {
    if opaque.kind == NON_FINITE { opaque.content.as_text() } else { None }
}

/// Each byte that is not UTF-8 becomes U+FFFD, as it does on the way to the API server.
fn binary(text: &str) -> Result<Data, &'static str> {
    let bytes = BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| "a `!!binary` value is not base64")?;
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    Ok(Data::Text(text))
}

/// The text that Kubernetes makes of a key.
pub(super) fn spell_key(data: &Data) -> Result<String, &'static str> {
    match data {
        Data::Text(text) => Ok(text.clone()),
        Data::Boolean(truth) => Ok(truth.to_string()),
        Data::Number(number) => Ok(number::as_key(number)),
        Data::Opaque(opaque) => Ok(non_finite(opaque).unwrap_or_default().to_owned()),
        Data::Null => Err("a key is null or missing"),
        _ => Err("a map or a list cannot be a key"),
    }
}
