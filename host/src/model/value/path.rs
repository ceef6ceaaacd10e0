//! The address of one value.

use std::fmt;
use std::ops::Deref;

/// One step into a map or a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// An entry of a map.
    Key(String),
    /// An item of a list, counted from zero.
    Index(usize),
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl Segment {
    /// Writes this step as Pulumi spells it in a property path.
    pub(super) fn write(&self, first: bool, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        match self {
            Self::Index(index) => write!(formatter, "[{index}]"),
            Self::Key(key) if !key.is_empty() && key.chars().all(plain) => {
                write!(formatter, "{}{key}", if first { "" } else { "." })
            }
            Self::Key(key) => write!(formatter, "[{}]", serde_json::Value::from(key.as_str())),
        }
    }
}

/// Roughly what a copy of `path` costs in memory.
pub(super) fn path_bytes(path: &[Segment]) -> usize {
    path.iter().map(|segment| 32 + if let Segment::Key(key) = segment { key.len() } else { 0 }).sum()
}

/// The address of one value. It displays as a Pulumi property path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Segment>);

impl Path {
    /// The path of a member of the value at this path.
    #[must_use]
    pub fn join(&self, segment: impl Into<Segment>) -> Self {
        self.iter().cloned().chain([segment.into()]).collect()
    }
}

impl Deref for Path {
    type Target = [Segment];

    fn deref(&self) -> &[Segment] {
        &self.0
    }
}

impl From<&[Segment]> for Path {
    fn from(segments: &[Segment]) -> Self {
        Self(segments.to_vec())
    }
}

impl<S: Into<Segment>> FromIterator<S> for Path {
    fn from_iter<I: IntoIterator<Item = S>>(segments: I) -> Self {
        Self(segments.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(position, segment)| segment.write(position == 0, formatter))
    }
}

impl serde::Serialize for Path {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
