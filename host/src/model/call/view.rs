//! What a pack's handle to a value stands for.

use crate::model::options::OptionSet;
use crate::model::value::{Found, Marks, Reach, Segment, Value};

/// What a pack is told that a value is. `wit/pack.wit` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the contract documents them")]
pub enum Kind {
    Absent,
    Null,
    Boolean,
    Number,
    Text,
    Sequence,
    Mapping,
    Opaque,
    Unknown,
    Withheld,
}

/// What a pack's handle stands for: a value or its absence, and how the pack came by it.
#[derive(Clone)]
pub struct View {
    pub(super) value: Option<Value>,
    /// The marks of the value and of its containers.
    pub(super) marks: Marks,
    /// Whether secrets can be read through it.
    pub(super) revealed: bool,
    /// Whether it is part of the resource, whose secrets need a grant even to be copied.
    pub(super) of_resource: bool,
    /// Whether it is part of the context.
    pub(super) of_context: bool,
    /// The hidden options that it stands for: all of them for the map of options, or one for an unknown in its place.
    pub(super) hidden_options: OptionSet,
}

impl View {
    /// A view of the settings, or of a value that the pack made.
    pub fn of(value: Value) -> Self {
        Self {
            marks: value.marks().clone(),
            value: Some(value),
            revealed: false,
            of_resource: false,
            of_context: false,
            hidden_options: OptionSet::default(),
        }
    }

    pub(super) fn of_resource(value: &Value) -> Self {
        Self { of_resource: true, ..Self::of(value.clone()) }
    }

    pub(super) fn of_context(value: Value) -> Self {
        Self { of_context: true, ..Self::of(value) }
    }

    pub(super) fn is_withheld(&self) -> bool {
        self.marks.secret && !self.revealed
    }

    /// Whether it is a secret or lies inside one.
    pub fn is_secret(&self) -> bool {
        self.marks.secret
    }

    /// Roughly what its own copy of the marks costs in memory.
    pub fn bytes(&self) -> usize {
        self.marks.bytes()
    }

    pub(super) fn descend(&self, path: &[Segment]) -> Self {
        let Some(value) = &self.value else { return self.clone() };
        let mut hidden_options = self.hidden_options;
        if let (Some(first), false) = (path.first(), value.is_unknown()) {
            hidden_options = self.hidden_option_at(first);
            if !hidden_options.is_empty() {
                return Self { value: Some(Value::unknown()), hidden_options, ..self.clone() };
            }
        }
        Self {
            hidden_options,
            value: value.at(path).or_else(|| value.along(path).find(|value| value.is_unknown())).cloned(),
            marks: self.marks.and(&value.marks_along(path)),
            ..*self
        }
    }

    /// The view of a place that a search from this view has `found`.
    pub(super) fn of_found(&self, found: &Found) -> Self {
        if self.value.is_none() {
            return self.clone();
        }
        let hidden_options = if found.followed.is_empty() { self.hidden_options } else { OptionSet::default() };
        let there = Self { hidden_options, ..self.standing_for(found.value.clone(), &found.marks) };
        match found.reach {
            Reach::Certain | Reach::BelowUnknown => there,
            Reach::Undecided => there.standing_for(Some(Value::unknown()), &Marks::default()),
            Reach::Withheld => there.standing_for(None, &Marks::SECRET),
        }
    }

    /// The hidden option that `segment` names below this view, if any. One that a step has written can be seen.
    pub(super) fn hidden_option_at(&self, segment: &Segment) -> OptionSet {
        match (segment, &self.value) {
            (Segment::Key(key), Some(options)) if !self.hidden_options.is_empty() && options.get(key).is_none() => {
                self.hidden_options.only(key)
            }
            _ => OptionSet::default(),
        }
    }

    /// A view of nothing, or of an unknown, with this one's standing.
    pub(super) fn standing_for(&self, value: Option<Value>, marks: &Marks) -> Self {
        Self { value, marks: self.marks.and(marks), ..*self }
    }
}
