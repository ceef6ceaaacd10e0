//! Indexes of the items of long lists, which follow edits instead of being built again after each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::by_path::{ByPath, take_in_items, take_within};
use super::{Segment, Value};

/// A shorter list is cheaper to go through.
pub(super) const WORTH_INDEXING: usize = 32;

/// The indexes of one value's lists. A list may have several, each under a `Name`.
///
/// They hold only if they are told of every edit, except that items may be added at the end of a list untold.
pub(super) struct ItemIndexes<Name, Key>(ByPath<BTreeMap<Name, ItemIndex<Key>>>);

impl<Name, Key> Default for ItemIndexes<Name, Key> {
    fn default() -> Self {
        Self(ByPath::new())
    }
}

impl<Name, Key: Clone + Ord> ItemIndexes<Name, Key> {
    /// Those of the list at `list`.
    pub(super) fn of(&mut self, list: &[Segment]) -> &mut BTreeMap<Name, ItemIndex<Key>> {
        self.0.entry(list.to_vec()).or_default()
    }

    /// The value at `path` is added, replaced, marked, or removed from a map.
    pub(super) fn value_changes(&mut self, path: &[Segment]) {
        take_within(&mut self.0, path);
        self.outdate_items_around(path);
    }

    /// The item at `position` is removed from `list`.
    pub(super) fn item_goes(&mut self, list: &[Segment], position: usize) {
        take_in_items(&mut self.0, list, position);
        self.outdate_items_around(list);
        for index in self.0.get_mut(list).into_iter().flat_map(BTreeMap::values_mut) {
            index.remove(position);
        }
    }

    fn outdate_items_around(&mut self, path: &[Segment]) {
        for (depth, segment) in path.iter().enumerate() {
            if let Segment::Index(position) = segment
                && let Some(indexes) = self.0.get_mut(&path[..depth])
            {
                indexes.values_mut().for_each(|index| index.outdate(*position));
            }
        }
    }
}

/// The items of one list by their keys. An item has a serial number, which stays when others before it are removed.
pub(super) struct ItemIndex<Key> {
    /// The serial number of each item that it covers, and so in ascending order.
    serials: Vec<usize>,
    /// The keys of each item, by its serial number.
    keys: Vec<Vec<Key>>,
    entries: BTreeSet<(Key, usize)>,
    /// The items whose keys are still to be found.
    outdated: BTreeSet<usize>,
}

impl<Key> Default for ItemIndex<Key> {
    fn default() -> Self {
        Self { serials: Vec::new(), keys: Vec::new(), entries: BTreeSet::new(), outdated: BTreeSet::new() }
    }
}

impl<Key: Clone + Ord> ItemIndex<Key> {
    /// Reads those of `items` that are new or have changed. It must come before each search.
    pub(super) fn update(&mut self, items: &[Value], mut keys_of: impl FnMut(&Value) -> Vec<Key>) {
        while self.serials.len() < items.len() {
            self.serials.push(self.keys.len());
            self.outdated.insert(self.keys.len());
            self.keys.push(Vec::new());
        }
        for serial in std::mem::take(&mut self.outdated) {
            let keys = keys_of(&items[self.position_of(serial)]);
            self.entries.extend(keys.iter().map(|key| (key.clone(), serial)));
            self.keys[serial] = keys;
        }
    }

    /// The positions of the items that have `key`, in order.
    pub(super) fn positions(&self, key: Key) -> impl Iterator<Item = usize> {
        self.entries.range((key.clone(), 0)..=(key, usize::MAX)).map(|(_, serial)| self.position_of(*serial))
    }

    /// The next key after `key` that any item has.
    pub(super) fn key_after(&self, key: &Key) -> Option<&Key> {
        let later = (Bound::Excluded((key.clone(), usize::MAX)), Bound::Unbounded);
        self.entries.range(later).next().map(|(key, _)| key)
    }

    fn position_of(&self, serial: usize) -> usize {
        self.serials.partition_point(|other| *other < serial)
    }

    fn outdate(&mut self, position: usize) {
        if let Some(&serial) = self.serials.get(position) {
            self.forget_keys(serial);
            self.outdated.insert(serial);
        }
    }

    fn remove(&mut self, position: usize) {
        if position < self.serials.len() {
            let serial = self.serials.remove(position);
            self.forget_keys(serial);
            self.outdated.remove(&serial);
        }
    }

    fn forget_keys(&mut self, serial: usize) {
        for key in std::mem::take(&mut self.keys[serial]) {
            self.entries.remove(&(key, serial));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_read_again_only_if_it_has_changed() {
        let mut items: Vec<_> = (0..1000).map(|number| Value::from(number.to_string())).collect();
        let (mut indexes, mut reads) = (ItemIndexes::<(), String>::default(), 0);
        for number in (0..1000).step_by(2) {
            let index = indexes.of(&[]).entry(()).or_default();
            index.update(&items, |item| {
                reads += 1;
                vec![item.as_text().unwrap().to_owned()]
            });
            let position = number / 2;
            assert_eq!(Vec::from_iter(index.positions(number.to_string())), [position]);
            assert_eq!(Vec::from_iter(index.positions("changed".to_owned())), Vec::from_iter(0..position));
            indexes.item_goes(&[], position);
            items.remove(position);
            indexes.value_changes(&[position.into()]);
            items[position] = "changed".into();
        }
        assert_eq!(reads, 1000 + 499);
    }
}
