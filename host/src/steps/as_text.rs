//! Numbers and booleans that a step writes where Kubernetes takes only text.

use crate::kubernetes::takes_only_text;
use crate::model::Resource;
use crate::model::call::{Note, Section};
use crate::model::value::{Change, Data, Path, Value};

/// Turns each such value among `changes` into its text in `edited`, and gives a note on each.
pub(super) fn write_as_text(edited: &mut Resource, changes: &[(Section, Change)]) -> Vec<Note> {
    let mut places = Vec::new();
    for (section, change) in changes {
        if let (Section::Props, Some(after)) = (section, &change.after) {
            find_numbers_and_booleans(after, &change.path, &mut places);
        }
    }
    places.retain(|path| takes_only_text(edited, path));
    let mut notes = Vec::new();
    for path in places {
        let shown = Path::from(edited.props.public_part(&path)).to_string();
        let Some(value) = edited.props.at_mut(&path) else { continue };
        let message = format!("Kubernetes takes only text here, so {} is written as text", value.describe());
        *value = Value::from(&*value.spelling().unwrap_or_default()).marked(value.marks());
        notes.push(Note { path: shown, message });
    }
    notes
}

fn find_numbers_and_booleans(value: &Value, path: &Path, found: &mut Vec<Path>) {
    match value.data() {
        Data::Number(_) | Data::Boolean(_) => found.push(path.clone()),
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                find_numbers_and_booleans(item, &path.join(index), found);
            }
        }
        Data::Map(entries) => {
            for (key, entry) in entries {
                find_numbers_and_booleans(entry, &path.join(key.as_str()), found);
            }
        }
        _ => {}
    }
}
