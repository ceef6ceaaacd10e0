//! Comparison, which an unknown can leave open.

use super::{Data, Number, Value};

/// The answer to a question about values that may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// No, whatever the unknowns turn out to be.
    No,
    /// It hangs on an unknown.
    Undecided,
    /// Yes, whatever the unknowns turn out to be.
    Yes,
}

impl Truth {
    /// Whether all hold. Stops at the first `No`.
    pub fn all(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut least = Self::Yes;
        for answer in answers {
            least = least.min(answer);
            if least == Self::No {
                break;
            }
        }
        least
    }

    /// Whether any holds. Stops at the first `Yes`.
    pub fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(answers.into_iter().map(|answer| !answer))
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Undecided => Self::Undecided,
            Self::Yes => Self::No,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Value {
    /// Whether the contents are equal, whatever the marks and the order of keys.
    pub fn equals(&self, other: &Self) -> Truth {
        self.equals_unless(other, &Value::is_unknown)
    }

    /// As [`Value::equals`], for someone who cannot see secrets.
    pub fn equals_in_public(&self, other: &Self) -> Truth {
        self.equals_unless(other, &|value| value.is_unknown() || value.is_secret())
    }

    /// Whether an entry with this value is as good as none. A secret null is not, or leaving it out would tell it.
    pub(super) fn stands_for_absent(&self) -> Truth {
        if self.is_unknown() { Truth::Undecided } else { (self.is_null() && !self.is_secret()).into() }
    }

    fn equals_unless(&self, other: &Self, hidden: &impl Fn(&Value) -> bool) -> Truth {
        if hidden(self) || hidden(other) {
            return Truth::Undecided;
        }
        match (self.data(), other.data()) {
            (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
                Truth::all(ours.iter().zip(theirs).map(|(our, their)| our.equals_unless(their, hidden)))
            }
            (Data::Map(ours), Data::Map(theirs)) if ours.len() == theirs.len() => Truth::all(
                ours.iter()
                    .map(|(key, our)| theirs.get(key).map_or(Truth::No, |their| our.equals_unless(their, hidden))),
            ),
            (ours, theirs) => same_leaf(ours, theirs).into(),
        }
    }
}

/// Identity of content and marks at every depth. Here an unknown equals an unknown.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
            || self.marks() == other.marks()
                && match (self.data(), other.data()) {
                    (Data::List(ours), Data::List(theirs)) => ours == theirs,
                    (Data::Map(ours), Data::Map(theirs)) => ours == theirs,
                    (ours, theirs) => same_leaf(ours, theirs),
                }
    }
}

/// Whether both are the same thing other than a list or a map.
pub(super) fn same_leaf(ours: &Data, theirs: &Data) -> bool {
    match (ours, theirs) {
        (Data::Null, Data::Null) | (Data::Unknown, Data::Unknown) => true,
        (Data::Boolean(our), Data::Boolean(their)) => our == their,
        (Data::Number(our), Data::Number(their)) => same_number(our, their),
        (Data::Text(our), Data::Text(their)) => our == their,
        (Data::Opaque(our), Data::Opaque(their)) => our.content == their.content,
        _ => false,
    }
}

/// `1` equals `1.0`, and large integers are compared exactly.
fn same_number(our: &Number, their: &Number) -> bool {
    if our.is_f64() || their.is_f64() { our.as_f64() == their.as_f64() } else { our == their }
}
