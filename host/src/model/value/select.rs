//! Finding the places that a pattern names.

use super::filter::{Chosen, Filter};
use super::path::path_bytes;
use super::{Data, MAX_PATHS_BYTES, Marks, Path, Segment, Selector, Value};

/// Where a pod spec has its containers, in the order in which they start.
const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// How sure it is that a pattern names a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It does. Nothing need be there yet.
    Certain,
    /// A filter on the way hangs on an unknown.
    Undecided,
    /// The place is an unknown, and the pattern goes on below it.
    BelowUnknown,
    /// The place is a secret, or a list filtered by one, and the pattern would look inside it.
    Withheld,
}

/// A place that a pattern names, or where it had to stop. Each step of the path used one selector.
#[derive(Clone, Debug)]
pub struct Place {
    /// Where it is.
    pub path: Path,
    /// How sure that is.
    pub reach: Reach,
}

/// The places that a pattern names, in document order, and what choosing them hung on.
#[derive(Debug, Default)]
pub struct Selection {
    /// The places.
    pub places: Vec<Place>,
    /// The marks of every value that was looked at to choose them.
    pub consulted: Marks,
    /// Lists that are not secret, whose items were chosen by a field that is.
    pub chosen_by_secret: Vec<Path>,
    /// Roughly what its paths cost in memory. The search stops short once this passes [`MAX_PATHS_BYTES`].
    pub bytes: usize,
}

impl Selection {
    /// Follows `selectors` from `root`, through secrets only if `see_secrets`.
    pub fn of(root: &Value, selectors: &[Selector], see_secrets: bool) -> Self {
        Self::with(&mut Filter::default(), root, selectors, see_secrets)
    }

    /// As [`Selection::of`], with what `filter` remembers of `root`.
    pub(super) fn with(filter: &mut Filter, root: &Value, selectors: &[Selector], see_secrets: bool) -> Self {
        let mut walk = Walk { filter, see_secrets, path: Vec::new(), selection: Self::default() };
        walk.follow(Some(root), selectors, &Marks::default(), Reach::Certain);
        walk.selection
    }
}

struct Walk<'a> {
    filter: &'a mut Filter,
    see_secrets: bool,
    path: Vec<Segment>,
    selection: Selection,
}

impl Walk<'_> {
    fn found(&mut self, reach: Reach) {
        let path = self.here();
        self.selection.places.push(Place { path, reach });
    }

    fn here(&mut self) -> Path {
        self.selection.bytes += path_bytes(&self.path);
        Path(self.path.clone())
    }

    fn follow(&mut self, value: Option<&Value>, selectors: &[Selector], above: &Marks, reach: Reach) {
        let Some((selector, rest)) = selectors.split_first() else {
            return self.found(reach);
        };
        let marks = value.map_or_else(|| above.clone(), |value| above.and(value.marks()));
        if marks.secret && !self.see_secrets {
            return self.found(Reach::Withheld);
        }
        if value.is_some_and(Value::is_unknown) {
            self.selection.consulted.add(&marks);
            return self.found(Reach::BelowUnknown);
        }
        let mut members = Vec::<(Segment, Reach)>::new();
        match (selector, value.map(Value::data)) {
            (Selector::Exact(segment), _) => members.push((segment.clone(), reach)),
            (Selector::Each, Some(Data::Map(entries))) => {
                members.extend(entries.keys().map(|key| (key.as_str().into(), reach)));
            }
            (Selector::ContainerLists, Some(Data::Map(entries))) => {
                let present = CONTAINER_LISTS.into_iter().filter(|key| entries.contains_key(*key));
                members.extend(present.map(|key| (key.into(), reach)));
            }
            (Selector::Each, Some(Data::List(items))) => {
                members.extend((0..items.len()).map(|index| (index.into(), reach)));
            }
            (Selector::Where { field, text }, Some(Data::List(items))) => {
                let Chosen { certain, undecided, consulted } = self.filter.choose(&self.path, items, field, text);
                if consulted.secret && !self.see_secrets {
                    return self.found(Reach::Withheld);
                }
                if consulted.secret && !marks.secret {
                    let list = self.here();
                    self.selection.chosen_by_secret.push(list);
                }
                self.selection.consulted.add(&consulted);
                members.extend(certain.into_iter().map(|index| (index.into(), reach)));
                members.extend(undecided.into_iter().map(|index| (index.into(), Reach::Undecided)));
                members.sort_by(|(ours, _), (theirs, _)| ours.cmp(theirs));
            }
            _ => {}
        }
        if !matches!(selector, Selector::Exact(_)) {
            self.selection.consulted.add(&marks);
        }
        for (segment, reach) in members {
            if self.selection.bytes > MAX_PATHS_BYTES {
                return;
            }
            let member = value.and_then(|value| value.member(&segment));
            self.path.push(segment);
            self.follow(member, rest, &marks, reach);
            self.path.pop();
        }
    }
}
