//! The kinds of edit, and what can come of one.

use super::{Marks, Path, Value};

/// What to do at each place that a pattern names.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Put the value there, making the maps on the way.
    Set(Value),
    /// The same, but only where the place is absent or null.
    SetDefault(Value),
    /// Put the item in a list, before the index that the path ends in.
    Insert(Value),
    /// Put the item at the end of the list there, making the list if need be.
    Append(Value),
    /// The same, unless the list has an equal item.
    Ensure(Value),
    /// Put the items of this list at one end of the list there, unless that holds them in a row.
    AddOnce(Value, End),
    /// Merge the value into the one there: maps by their keys, and lists by their merge keys.
    Merge(Value, Winner),
    /// Take the entry or the item out, if it is there.
    Remove,
    /// Make the value there secret, if there is one.
    MakeSecret,
}

/// One end of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Before its first item.
    Front,
    /// After its last item.
    Back,
}

/// Whose value stays where a merge finds two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    /// The edit's.
    Given,
    /// The one that was there.
    Own,
}

impl Edit {
    /// The value that it writes, if it writes one.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Set(value) | Self::SetDefault(value) | Self::Merge(value, _) => Some(value),
            Self::AddOnce(items, _) => Some(items),
            Self::Insert(item) | Self::Append(item) | Self::Ensure(item) => Some(item),
            Self::Remove | Self::MakeSecret => None,
        }
    }
}

/// What the author of an edit has read: whatever it changes takes on these marks.
pub type Influence = Marks;

/// An edit that had nothing to act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// The edit lies at or below this unknown, and waits for the update.
    Deferred(Path),
    /// The pattern, as it is written here, named nothing that exists.
    Absent(String),
}

/// What edits have cost and touched beyond the places that their patterns name.
#[derive(Debug, Default)]
pub struct Expense {
    /// Roughly the memory that they took.
    pub bytes: usize,
    /// Whether their outcome could hang on a secret.
    pub looked_in_secret: bool,
}

/// An edit that does not fit the value. It says nothing about what lies inside a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// The path goes through the wrong kind of value.
    #[error("`{path}` is {found}, not {needed}")]
    Mismatch {
        /// Where the wrong value is.
        path: Path,
        /// What it is.
        found: &'static str,
        /// What the edit needs there.
        needed: &'static str,
    },
    /// The path names an item past the end of a list, or of no list.
    #[error("`{0}` has no item with that index")]
    NoSuchItem(Path),
    /// The path steps into text that is not such a file, or the file cannot hold the edit.
    #[error("the file at `{path}` cannot be used: {cause}")]
    BadFile {
        /// Where the text is.
        path: Path,
        /// What is wrong with it.
        cause: String,
    },
    /// An insertion whose path does not end in an index.
    #[error("the path of an insertion must end in an index")]
    NotAnIndex,
    /// Items to add that are not given as a list.
    #[error("the items to add must be a list")]
    NotItems,
    /// Any of the above, inside a secret.
    #[error("the edit does not fit the secret at `{0}`")]
    InsideSecret(Path),
    /// Any of the above, after a secret was read.
    #[error("the edit does not fit; the details could give a secret away")]
    Withheld,
    /// The edit was stopped part of the way.
    #[error("the edit was stopped")]
    Stopped,
}
