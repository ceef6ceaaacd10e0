//! What a pack says in its own words.

/// A rule that a resource breaks, or that cannot be judged yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// The place that it concerns.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// False if an unknown stood in the way.
    pub decided: bool,
}

/// A remark about a place, which never blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The place.
    pub path: String,
    /// The remark.
    pub message: String,
}

/// All that one call has said.
#[derive(Default)]
pub(super) struct Messages {
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
    pub logs: Vec<String>,
    /// What they count as towards the call's limit.
    pub bytes: usize,
}
