//! What edits have removed, kept so that a place which comes back has the marks that it had.

use std::collections::BTreeSet;

use super::by_path::{ByPath, take_in_items};
use super::overwrite::overwrite;
use super::{Data, Marks, Segment, Value};

/// Removed entries and items that held marks. Their paths follow the list items above them as those move.
#[derive(Default)]
pub(super) struct Removed {
    entries: ByPath<Value>,
    /// By the path of their list.
    items: ByPath<Items>,
}

/// What was removed from one list, by index.
#[derive(Default)]
struct Items {
    places: Vec<Option<Value>>,
    /// The indexes of the places that hold nothing.
    free: BTreeSet<usize>,
}

impl Items {
    /// Items that are removed one after another at one index lay side by side, so `old` takes the next free place.
    fn put(&mut self, index: usize, old: Value) {
        let place = self.free.range(index..).next().copied().unwrap_or(index.max(self.places.len()));
        if place >= self.places.len() {
            self.free.extend(self.places.len()..place);
            self.places.resize(place + 1, None);
        }
        self.free.remove(&place);
        self.places[place] = Some(old);
    }

    fn take(&mut self, index: usize) -> Option<Value> {
        let old = self.places.get_mut(index)?.take()?;
        self.free.insert(index);
        Some(old)
    }
}

fn has_marks(value: &Value) -> bool {
    value.contains(&|value| *value.marks() != Marks::default())
}

impl Removed {
    pub(super) fn entry_removed(&mut self, path: &[Segment], old: Value) {
        if has_marks(&old) {
            let earlier = self.entries.remove(path);
            self.entries.insert(path.to_vec(), with_marks_of(earlier, old));
        }
    }

    pub(super) fn item_removed(&mut self, list: &[Segment], index: usize, mut old: Value) {
        let moved = |position| (position > index).then(|| position - 1);
        follow_items(&mut self.items, list, index, moved);
        for (path, value) in follow_items(&mut self.entries, list, index, moved) {
            if let [holder @ .., Segment::Key(key)] = &path[list.len() + 1..]
                && let Some(Data::Map(entries)) = old.at_mut(holder).map(Value::data_mut)
            {
                entries.insert(key.clone(), value);
            }
        }
        if has_marks(&old) {
            self.items.entry(list.to_vec()).or_default().put(index, old);
        }
    }

    /// `item`, with the marks of the one that was removed from its place, if any was.
    pub(super) fn item_inserted(&mut self, list: &[Segment], index: usize, item: Value) -> Value {
        let moved = |position| Some(position + 1);
        follow_items(&mut self.items, list, index, moved);
        follow_items(&mut self.entries, list, index, moved);
        with_marks_of(self.items.get_mut(list).and_then(|items| items.take(index)), item)
    }

    /// Gives each entry that has come back in `root` the marks that it had.
    pub(super) fn restore_marks(&self, root: &mut Value) {
        for (path, old) in &self.entries {
            if let Some(new) = root.at_mut(path) {
                *new = overwrite(old, new, &Marks::default());
            }
        }
    }
}

/// Moves what was removed from inside the items of `list`, from `first` on, to where each item has `moved`.
///
/// Returns what was inside an item that is gone.
fn follow_items<T>(
    removed: &mut ByPath<T>,
    list: &[Segment],
    first: usize,
    moved: impl Fn(usize) -> Option<usize>,
) -> Vec<(Vec<Segment>, T)> {
    let mut orphans = Vec::new();
    for (mut path, old) in take_in_items(removed, list, first) {
        let Segment::Index(position) = &mut path[list.len()] else { continue };
        if let Some(new_position) = moved(*position) {
            *position = new_position;
            removed.insert(path, old);
        } else {
            orphans.push((path, old));
        }
    }
    orphans
}

fn with_marks_of(old: Option<Value>, new: Value) -> Value {
    match old {
        Some(old) => overwrite(&old, &new, &Marks::default()),
        None => new,
    }
}
