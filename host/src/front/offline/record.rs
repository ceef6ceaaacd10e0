//! The maps whose keys belong to Pulumi YAML itself, which takes those in any letter case.

use crate::model::value::Value;

/// A program writes it among the options, but the engine passes it beside them. Only an unknown one stays an option.
pub(super) const PARENT: &str = "parent";

/// Whether `written` is the keyword `name`, as Go's `strings.EqualFold` has it. Two letters beyond ASCII fold into it.
pub(super) fn is_keyword(written: &str, name: &str) -> bool {
    let folded = written.chars().map(|letter| match letter {
        '\u{17f}' => 's',
        '\u{212a}' => 'k',
        _ => letter.to_ascii_lowercase(),
    });
    folded.eq(name.chars().map(|letter| letter.to_ascii_lowercase()))
}

/// The field `name` of `record`, with its key as it is written. Of several, the last one holds.
pub(super) fn entry<'a>(record: &'a Value, name: &str) -> Option<(&'a str, &'a Value)> {
    let (key, value) = record.as_map()?.iter().rfind(|(key, _)| is_keyword(key, name))?;
    Some((key, value))
}

/// The value of that field.
pub(super) fn field<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    entry(record, name).map(|(_, value)| value)
}

/// The key of that field as it is written, by which it can be located.
pub(super) fn key<'a>(record: &'a Value, name: &'a str) -> &'a str {
    entry(record, name).map_or(name, |(key, _)| key)
}
