//! What edits have removed, kept so that a place which comes back has the marks that it had.

use std::collections::BTreeMap;

use super::overwrite::overwrite;
use super::{Data, Marks, Path, Segment, Value};

/// Removed entries and items that held marks. Their paths follow the list items above them as those move.
#[derive(Default)]
pub(super) struct Removed(BTreeMap<Path, Value>);

fn has_marks(value: &Value) -> bool {
    value.contains(&|value| *value.marks() != Marks::default())
}

impl Removed {
    pub(super) fn entry_removed(&mut self, path: &[Segment], old: Value) {
        if has_marks(&old) {
            let earlier = self.0.remove(&Path::from(path));
            self.0.insert(path.into(), with_marks_of(earlier, old));
        }
    }

    pub(super) fn item_removed(&mut self, list: &[Segment], index: usize, mut old: Value) {
        for (mut path, position, value) in self.take_inside_items(list, index) {
            if position > index {
                path.0[list.len()] = (position - 1).into();
                self.0.insert(path, value);
            } else if let [holder @ .., Segment::Key(key)] = &path[list.len() + 1..]
                && let Some(Data::Map(entries)) = old.at_mut(holder).map(Value::data_mut)
            {
                entries.insert(key.clone(), value);
            }
        }
        if has_marks(&old) {
            // Items that are removed one after another at one index lay side by side.
            let mut free = index;
            while self.0.contains_key(&Path::from(list).join(free)) {
                free += 1;
            }
            self.0.insert(Path::from(list).join(free), old);
        }
    }

    /// `item`, with the marks of the one that was removed from its place, if any was.
    pub(super) fn item_inserted(&mut self, list: &[Segment], index: usize, item: Value) -> Value {
        for (mut path, position, value) in self.take_inside_items(list, index) {
            path.0[list.len()] = (position + 1).into();
            self.0.insert(path, value);
        }
        with_marks_of(self.0.remove(&Path::from(list).join(index)), item)
    }

    /// Gives each entry that has come back in `root` the marks that it had.
    pub(super) fn restore_marks(&self, root: &mut Value) {
        for (path, old) in &self.0 {
            if matches!(path.last(), Some(Segment::Key(_)))
                && let Some(new) = root.at_mut(path)
            {
                *new = overwrite(old, new, &Marks::default());
            }
        }
    }

    /// Takes out what was removed from inside the items of `list` from `first` on, each with its item's index.
    fn take_inside_items(&mut self, list: &[Segment], first: usize) -> Vec<(Path, usize, Value)> {
        let mut inside = Vec::new();
        for (path, value) in self.0.range(Path::from(list).join(first)..) {
            if !path.starts_with(list) {
                break;
            }
            if let [Segment::Index(position), _, ..] = path[list.len()..] {
                inside.push((path.clone(), position, value.clone()));
            }
        }
        for (path, ..) in &inside {
            self.0.remove(path);
        }
        inside
    }
}

fn with_marks_of(old: Option<Value>, new: Value) -> Value {
    match old {
        Some(old) => overwrite(&old, &new, &Marks::default()),
        None => new,
    }
}
