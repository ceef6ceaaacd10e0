//! Whatever parses can be edited, and the stream then reads as that edit and nothing else.
//!
//! The first line picks the place and the edit, one choice a byte. The rest is the stream.

use serde_json::json;

use super::documents::{as_json, read};
use crate::model::value::{Data, Value};
use crate::yaml::stream::split;

pub fn check(text: &str) {
    let Some((choices, text)) = text.split_once('\n') else { return };
    let Some(mut expected) = read(text) else { return };
    let mut choices = choices.bytes().map(usize::from);
    let (mut written, mut documents) = (String::new(), expected.iter_mut());
    for chunk in split("in", text) {
        let parsed = chunk.parse().unwrap();
        let Some(document) = parsed.value().and_then(|_| documents.next()) else {
            written += chunk.text();
            continue;
        };
        *document = parsed.value().unwrap().clone();
        assert_eq!(parsed.rewrite(document).unwrap(), chunk.text());
        // Only objects reach a step, and they stay maps.
        if document.as_map().is_some() {
            edit(document, &mut choices);
            edit(document, &mut choices);
        }
        written += &parsed.rewrite(document).unwrap_or_else(|error| panic!("to {document:?}: {error}"));
    }
    assert_eq!(read(&written).as_deref().map(as_json), Some(as_json(&expected)), "{written:?}");
}

fn edit(value: &mut Value, choices: &mut impl Iterator<Item = usize>) {
    let (Some(action), Some(place)) = (choices.next(), choices.next()) else { return };
    let news = json!(["x", "a\n", " a\nb\n\n", "on", null, {}, ["a", {"b": "c\nd"}], {"a": {"b": 1}}]);
    let new = Value::from_marked_json(&news[action / 4 % 8]);
    let count = value.members().count();
    let index = place % count.max(1);
    match (value.data_mut(), action % 4) {
        (Data::Map(entries), 0) => drop(entries.insert(["a", "new", "<<"][place % 3].to_owned(), new)),
        (Data::List(items), 0) => items.insert(place % (count + 1), new),
        _ if count == 0 => {}
        (Data::Map(entries), 1) => drop(entries.shift_remove_index(index)),
        (Data::List(items), 1) => drop(items.remove(index)),
        (Data::Map(entries), 2) => entries[index] = new,
        (Data::List(items), 2) => items[index] = new,
        (Data::Map(entries), _) => edit(&mut entries[index], choices),
        (Data::List(items), _) => edit(&mut items[index], choices),
        _ => {}
    }
}
