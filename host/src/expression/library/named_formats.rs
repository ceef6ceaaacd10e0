//! Kubernetes' library of named formats, as in `format.dns1123Label().validate(name)`.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use super::function::Function;
use super::names::{completed, dns_1035_label, dns_1123_label, dns_1123_subdomain, label_value, qualified_name};
use super::special::{copy_of, special_at, text_at, value_of};
use super::url;
use super::url_syntax::{Url, quoted};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Special};

pub(super) const TYPE: &str = "kubernetes.NamedFormat";

/// More than the complaints about a text take, apart from where they quote it.
const COMPLAINT_BYTES: usize = 1024;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("format.named(NAME)", |_, arguments, meter| {
        let format = Format::named(text_at(arguments, 0, meter)?);
        Ok(CelValue::optional(format.map(|format| value_of(format, meter)).transpose()?))
    }),
    Function::new("FORMAT.validate(TEXT)", validate),
    Function::new("format.dns1123Label()", own_format),
    Function::new("format.dns1123Subdomain()", own_format),
    Function::new("format.dns1035Label()", own_format),
    Function::new("format.dns1123LabelPrefix()", own_format),
    Function::new("format.dns1123SubdomainPrefix()", own_format),
    Function::new("format.dns1035LabelPrefix()", own_format),
    Function::new("format.qualifiedName()", own_format),
    Function::new("format.labelValue()", own_format),
    Function::new("format.uri()", own_format),
    Function::new("format.uuid()", own_format),
    Function::new("format.byte()", own_format),
    Function::new("format.date()", own_format),
    Function::new("format.datetime()", own_format),
];

const FORMATS: [Format; 13] = [
    Format("dns1123Label", |text| dns_1123_label(text.as_bytes())),
    Format("dns1123Subdomain", |text| dns_1123_subdomain(text.as_bytes())),
    Format("dns1035Label", |text| dns_1035_label(text.as_bytes())),
    Format("dns1123LabelPrefix", |text| dns_1123_label(&completed(text))),
    Format("dns1123SubdomainPrefix", |text| dns_1123_subdomain(&completed(text))),
    Format("dns1035LabelPrefix", |text| dns_1035_label(&completed(text))),
    Format("qualifiedName", qualified_name),
    Format("labelValue", label_value),
    Format("uri", |text| match Url::check_request(text) {
        Ok(()) => Vec::new(),
        Err(cause) => vec![format!("parse {}: {cause}", quoted(text))],
    }),
    Format("uuid", |text| unless(UUID.is_match(text), "does not match the UUID format")),
    Format("byte", |text| unless(is_base64(text), "invalid base64")),
    Format("date", |text| unless(is_date(text), "invalid date")),
    Format("datetime", |text| unless(is_date_and_time(text), "invalid datetime")),
];

static UUID: LazyLock<Regex> = LazyLock::new(|| compiled("^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$"));
static DATE: LazyLock<Regex> = LazyLock::new(|| compiled("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"));
/// The server takes any character before a fraction of a second, and any digits for an offset.
static TIME: LazyLock<Regex> =
    LazyLock::new(|| compiled("^([01][0-9]|2[0-3])(:[0-5][0-9]){2}(.[0-9]+)?([zZ]|[+-][0-9]{2}:[0-9]{2})$"));

/// A name, and what gives the complaints about a text.
struct Format(&'static str, fn(&str) -> Vec<String>);

impl Format {
    fn named(name: &str) -> Option<Self> {
        FORMATS.into_iter().find(|format| format.0 == name)
    }
}

impl Special for Format {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special::<Self>().is_some_and(|other| self.0 == other.0)
    }
}

/// The format that `function` is named after.
fn own_format(function: &Function, _: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    value_of(Format::named(function.name.trim_start_matches("format.")).ok_or(Fault::OtherTypes)?, meter)
}

/// An optional list of complaints, which is none for a valid text.
fn validate(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (Format(_, check), text) = (special_at(arguments, 0)?, text_at(arguments, 1, meter)?);
    // No check takes more than that of a URL does.
    let held = meter.held();
    meter.allocate(COMPLAINT_BYTES + 2 * url::GROWTH * text.len())?;
    let complaints = check(text);
    meter.release_to(held);
    if complaints.is_empty() {
        return Ok(CelValue::Optional(None));
    }
    let complaints = complaints.iter().map(|complaint| copy_of(complaint, meter)).collect::<Result<Vec<_>, _>>()?;
    Ok(CelValue::optional(Some(complaints.into())))
}

fn unless(is_valid: bool, complaint: &str) -> Vec<String> {
    if is_valid { Vec::new() } else { vec![complaint.to_owned()] }
}

/// It must be padded and not empty. The bits left over in its last letter may be anything.
fn is_base64(text: &str) -> bool {
    let letters = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - letters.len() <= 2
        && letters.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

fn is_date(text: &str) -> bool {
    DATE.is_match(text) && text.parse::<NaiveDate>().is_ok()
}

/// The server does not look beyond a second `T`.
fn is_date_and_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(|time| TIME.is_match(time))
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns above are valid")
}
