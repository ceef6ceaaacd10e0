//! What a scalar means: null, a boolean, a number or text.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::Dialect;
use super::tree::Style;
use crate::value::{Data, Number, Opaque};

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
    pub fn is_merge_key(&self) -> bool {
        self.text == "<<" && (self.tag.is_none() && self.style == Style::Plain || self.standard_tag() == Some("merge"))
    }

    pub fn resolve(self, dialect: Dialect) -> Result<Data, &'static str> {
        if self.tag.is_none() && self.style == Style::Plain {
            return Ok(plain(&self.text, dialect).unwrap_or(Data::Text(self.text)));
        }
        match (self.standard_tag(), self.tag.as_ref().and_then(|_| plain(&self.text, dialect))) {
            (Some("binary"), _) => binary(&self.text),
            (Some("null"), Some(data @ Data::Null))
            | (Some("bool"), Some(data @ Data::Boolean(_)))
            | (Some("float"), Some(data @ (Data::Number(_) | Data::Opaque(_)))) => Ok(data),
            (Some("int"), Some(Data::Number(number))) if !number.is_f64() => Ok(Data::Number(number)),
            (Some("null" | "bool" | "float" | "int"), _) => Err("a value does not fit its tag"),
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
        _ => Data::Number(number(text)?),
    })
}

/// How to write an opaque value, if it came from YAML.
pub(crate) fn non_finite(opaque: &Opaque) -> Option<&str> {
    opaque.content.as_text().filter(|_| opaque.kind == NON_FINITE)
}

fn number(text: &str) -> Option<Number> {
    let bytes = text.as_bytes();
    match bytes.first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        // After a leading point, go-yaml takes an underscore only between two digits.
        b'.' if !text.ends_with('_') && bytes.windows(2).all(underscore_adjoins_digit) => {}
        _ => return None,
    }
    let digits = text.replace('_', "");
    // go-yaml takes a sign after `0b` as well.
    let signed_binary = || i64::from_str_radix(digits.strip_prefix("0b")?, 2).ok().map(Number::from);
    integer(&digits).or_else(signed_binary).or_else(|| Number::from_f64(digits.parse().ok()?))
}

fn underscore_adjoins_digit(pair: &[u8]) -> bool {
    !pair.contains(&b'_') || pair.iter().any(u8::is_ascii_digit)
}

/// An integer in Go's notation, where a leading zero means octal.
fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    match text.as_bytes().first() {
        Some(b'-') => 0_i64.checked_sub_unsigned(magnitude).map(Number::from),
        Some(b'+') => i64::try_from(magnitude).ok().map(Number::from),
        _ => Some(magnitude.into()),
    }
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
        Data::Number(number) => Ok(match number.as_f64() {
            Some(float) if number.is_f64() => spell_float(float as f32),
            _ => number.to_string(),
        }),
        Data::Opaque(opaque) => Ok(non_finite(opaque).unwrap_or_default().to_owned()),
        Data::Null => Err("a key is null or missing"),
        _ => Err("a map or a list cannot be a key"),
    }
}

/// Go's shortest `%g`.
fn spell_float(float: f32) -> String {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => if float < 0.0 { "-.inf" } else { ".inf" }.to_owned(),
    }
}
