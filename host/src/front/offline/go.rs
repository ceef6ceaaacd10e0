//! Values as text, exactly as Go writes them, since Pulumi's YAML host is written in Go.

use crate::model::value::{Data, Map, Value};

fn sorted(entries: &Map) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    entries
}

/// A double in full, or else with an exponent of at least `digits` digits.
fn double(number: f64, in_full: std::ops::Range<f64>, digits: usize) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?))) {
        Some((mantissa, exponent)) if number != 0.0 && !in_full.contains(&number.abs()) => {
            format!("{mantissa}e{exponent:+0width$}", width = digits + 1)
        }
        _ => number.to_string(),
    }
}

/// What `%v` prints. Nothing for an unknown or an opaque value.
pub(super) fn print(value: &Value) -> Option<String> {
    Some(match value.data() {
        Data::Null => "<nil>".to_owned(),
        Data::Number(number) => double(number.as_f64()?, 1e-4..1e6, 2),
        Data::List(items) => format!("[{}]", items.iter().map(print).collect::<Option<Vec<_>>>()?.join(" ")),
        Data::Map(entries) => {
            let entries = sorted(entries).into_iter().map(|(key, entry)| Some(format!("{key}:{}", print(entry)?)));
            format!("map[{}]", entries.collect::<Option<Vec<_>>>()?.join(" "))
        }
        _ => value.spelling()?.into_owned(),
    })
}

/// Roughly the most that [`marshal`] writes.
pub(super) fn marshalled_length(value: &Value) -> usize {
    let is_escaped = |letter: char| letter < ' ' || "\"\\<>&\u{2028}\u{2029}".contains(letter);
    let quoted = |text: &str| 3 + text.len() + 5 * text.matches(is_escaped).count();
    let keys: usize = value.as_map().into_iter().flat_map(Map::keys).map(|key| quoted(key)).sum();
    value.as_text().map_or(24, quoted) + keys + value.members().map(marshalled_length).sum::<usize>()
}

/// What `json.Marshal` writes. Nothing for an unknown or an opaque value.
pub(super) fn marshal(value: &Value) -> Option<String> {
    let quote = |text: &str| {
        let escape = |json: String, letter: char| json.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
        ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(serde_json::Value::from(text).to_string(), escape)
    };
    Some(match value.data() {
        Data::Null => "null".to_owned(),
        Data::Number(number) => double(number.as_f64()?, 1e-6..1e21, 1),
        Data::Text(text) => quote(text),
        Data::List(items) => format!("[{}]", items.iter().map(marshal).collect::<Option<Vec<_>>>()?.join(",")),
        Data::Map(entries) => {
            let entries = sorted(entries).into_iter().map(|(key, it)| Some(format!("{}:{}", quote(key), marshal(it)?)));
            format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => value.spelling()?.into_owned(),
    })
}
