//! A last line without a break. Kubernetes reads a stream line by line and ends each, so a block scalar there has one.

use std::borrow::Cow;

use crate::model::value::Value;
use crate::yaml::Dialect;
use crate::yaml::parse::reads_as;
use crate::yaml::pieces::content_start;

/// `text` with its last line ended, if a block scalar could end there.
pub(super) fn ended(text: &str) -> Cow<'_, str> {
    if text.ends_with('\n') || text[content_start(text)..].starts_with(['{', '[']) || !text.contains(['|', '>']) {
        return text.into();
    }
    let uses_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    [text, if uses_crlf && !text.ends_with('\r') { "\r\n" } else { "\n" }].concat().into()
}

/// `text`, which reads as `value`, without its last break, unless a reader that adds none would miss it.
pub(super) fn reopened(text: String, value: &Value) -> String {
    let Some(open) = text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')) else { return text };
    if reads_as(open, Dialect::Kubernetes, value, false) { open.to_owned() } else { text }
}
