//! What a merge needs to know of the value that it edits.

use super::{Marks, Segment, Value};

/// Knows the lists and maps of one resource, by their paths from the top of its properties.
pub trait MergeKeys: Send + Sync {
    /// What tells the items of the list at `list` apart.
    fn of_list(&self, list: &[Segment]) -> MergeKey;

    /// The fields of the map at `map` of which it may hold only one, if it has such.
    fn alternatives(&self, map: &[Segment]) -> Option<Alternatives>;
}

/// For a value of which nothing is known.
pub(super) struct NoMergeKeys;

impl MergeKeys for NoMergeKeys {
    fn of_list(&self, _: &[Segment]) -> MergeKey {
        MergeKey::Assumed
    }

    fn alternatives(&self, _: &[Segment]) -> Option<Alternatives> {
        None
    }
}

/// What tells the items of a list apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeKey {
    /// These fields together.
    Fields(&'static [KeyField]),
    /// All of an item: the list is a set.
    WholeItem,
    /// No key is known. Maps are taken to go by `name`, and a list of anything else to be one value.
    Assumed,
}

/// One field of a [`MergeKey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyField {
    /// Such as `protocol`.
    pub name: &'static str,
    /// What it counts as where it is absent. Without one, such an item has no key.
    pub default: Option<&'static str>,
}

/// The fields of a map that exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternatives {
    /// Just these.
    Only(&'static [&'static str]),
    /// Any but these.
    AllBut(&'static [&'static str]),
}

impl Alternatives {
    pub(super) fn include(self, field: &str) -> bool {
        match self {
            Self::Only(fields) => fields.contains(&field),
            Self::AllBut(fields) => !fields.contains(&field),
        }
    }
}

/// The key of one item.
pub(super) enum Identity {
    /// Items have the same key just if they have the same text here.
    Known(String),
    Unknown,
    /// It lacks a field of the key, or the list has no such fields.
    Missing,
}

impl MergeKey {
    fn fields(self) -> &'static [KeyField] {
        match self {
            Self::Fields(fields) => fields,
            Self::WholeItem => &[],
            Self::Assumed => &[KeyField { name: "name", default: None }],
        }
    }

    /// The key of `item`, and the marks of what was read to find it.
    pub(super) fn identify(self, item: &Value) -> (Identity, Marks) {
        if self == Self::WholeItem {
            return (Identity::Missing, Marks::default());
        }
        let mut marks = item.marks().clone();
        let (mut text, mut is_unknown, mut is_missing) = (String::new(), false, false);
        for field in self.fields() {
            let path = [field.name.into()];
            marks.add(&item.marks_along(&path));
            if item.along(&path).any(Value::is_unknown) {
                is_unknown = true;
            } else if let Some(part) = item.at(&path).and_then(Value::spelling).as_deref().or(field.default) {
                text.push_str(&format!("{part:?}"));
            } else {
                is_missing = true;
            }
        }
        match (is_missing, is_unknown) {
            (true, _) => (Identity::Missing, marks),
            (false, true) => (Identity::Unknown, marks),
            (false, false) => (Identity::Known(text), marks),
        }
    }

    /// A text that two items share just if they have the same key. Nothing if `item` has none, or it is unknown.
    pub fn of(self, item: &Value) -> Option<String> {
        match self.identify(item).0 {
            Identity::Known(key) => Some(key),
            Identity::Unknown | Identity::Missing => None,
        }
    }

    /// The names of its fields, for a message.
    pub(super) fn describe(self) -> String {
        self.fields().iter().map(|field| format!("`{}`", field.name)).collect::<Vec<_>>().join(" and ")
    }

    /// The first of its fields that `item` must have and lacks, if the key is more than a guess.
    pub(super) fn lacking_in(self, item: &Value) -> Option<&'static str> {
        let Self::Fields(fields) = self else { return None };
        let lacks = |field: &&KeyField| field.default.is_none() && item.get(field.name).is_none_or(Value::is_null);
        fields.iter().find(lacks).map(|field| field.name)
    }
}
