//! What an editor knows of some lists and maps, by where they lie.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Segment;

/// All that lies inside a place sorts right after it, and the items of a list sort by their index.
pub(super) type ByPath<T> = BTreeMap<Vec<Segment>, T>;

/// Takes out what is known at `path` and inside it.
pub(super) fn take_within<T>(known: &mut ByPath<T>, path: &[Segment]) -> Vec<(Vec<Segment>, T)> {
    take_from(known, path, path)
}

/// Takes out what is known at and inside the items of `list`, from the index `first` on.
pub(super) fn take_in_items<T>(known: &mut ByPath<T>, list: &[Segment], first: usize) -> Vec<(Vec<Segment>, T)> {
    take_from(known, list, &[list, &[first.into()]].concat())
}

fn take_from<T>(known: &mut ByPath<T>, holder: &[Segment], first: &[Segment]) -> Vec<(Vec<Segment>, T)> {
    let onwards = known.range::<[Segment], _>((Bound::Included(first), Bound::Unbounded)).map(|(path, _)| path);
    let paths: Vec<_> = onwards.take_while(|path| path.starts_with(holder)).cloned().collect();
    paths.iter().filter_map(|path| known.remove_entry(path)).collect()
}
