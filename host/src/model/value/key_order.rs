//! Removing many entries from a large map, without moving all the others up each time.
//!
//! The last entry takes the place of the one that goes. The order is put right once, before anything can depend on it.

use super::by_path::{ByPath, take_in_items, take_within};
use super::{Data, Map, Segment, Value};

/// In a smaller map it is cheaper to move the entries.
const WORTH_SWAPPING: usize = 32;

/// The maps whose entries are out of order. Entries may be added at their ends untold.
#[derive(Default)]
pub(super) struct KeyOrder(ByPath<Ranks>);

#[derive(Default)]
struct Ranks {
    /// What to sort each entry by.
    of_entries: Vec<usize>,
    next: usize,
}

impl Ranks {
    fn cover(&mut self, entries: &Map) {
        while self.of_entries.len() < entries.len() {
            self.of_entries.push(self.next);
            self.next += 1;
        }
    }
}

impl KeyOrder {
    /// Takes `key` out of `entries`, which lie at `map`.
    pub(super) fn remove(&mut self, map: &[Segment], entries: &mut Map, key: &str) -> Option<Value> {
        if entries.len() < WORTH_SWAPPING && !self.0.contains_key(map) {
            return entries.shift_remove(key);
        }
        let ranks = self.0.entry(map.to_vec()).or_default();
        ranks.cover(entries);
        let (position, _, old) = entries.swap_remove_full(key)?;
        ranks.of_entries.swap_remove(position);
        Some(old)
    }

    /// Puts the maps at and inside `path` in order.
    pub(super) fn restore_within(&mut self, root: &mut Value, path: &[Segment]) {
        restore(root, take_within(&mut self.0, path));
    }

    /// The same for the items of `list` from `first` on.
    pub(super) fn restore_in_items(&mut self, root: &mut Value, list: &[Segment], first: usize) {
        restore(root, take_in_items(&mut self.0, list, first));
    }
}

fn restore(root: &mut Value, maps: Vec<(Vec<Segment>, Ranks)>) {
    for (map, mut ranks) in maps {
        if let Some(Data::Map(entries)) = root.at_mut(&map).map(Value::data_mut) {
            ranks.cover(entries);
            let mut ranked: Vec<_> = ranks.of_entries.into_iter().zip(entries.drain(..)).collect();
            ranked.sort_unstable_by_key(|(rank, _)| *rank);
            entries.extend(ranked.into_iter().map(|(_, entry)| entry));
        }
    }
}
