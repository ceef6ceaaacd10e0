//! The error for an unknown whose value was asked for.

use std::cell::Cell;
use std::fmt;

thread_local! {
    static IS_MET: Cell<bool> = const { Cell::new(false) };
}

/// What was asked for is not known until the update. Passed on with `?`, it leaves a plain rule undecided.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unknown;

impl Unknown {
    pub(crate) fn met() -> Self {
        IS_MET.set(true);
        Self
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("it needs a value that is unknown. Outside a plain rule, compute with `map`")
    }
}

impl std::error::Error for Unknown {}

/// The result of `work`, and whether that has met an unknown.
pub(crate) fn watch<T>(work: impl FnOnce() -> T) -> (T, bool) {
    IS_MET.set(false);
    (work(), IS_MET.get())
}
