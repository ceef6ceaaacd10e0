//! Why a question about an object has no answer.

/// Why a question about an object has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Open {
    /// It hangs on a value that the update will know.
    Unknown,
    /// It hangs on this, which only a cluster knows.
    Unseen(String),
    /// An expression or a patch is wrong for this object, and the policy's `failurePolicy` holds.
    Failed(String),
    /// The server fails the request, whatever the `failurePolicy`.
    Refused(String),
    /// The step's time is up, or the run is lost.
    Stopped,
}

pub(super) type Answer<T> = Result<T, Open>;

/// The caller has said not to go on.
pub struct Stopped;

/// Whether all of `answers` are yes. One no settles it, whatever the others are.
pub(super) fn all(answers: impl IntoIterator<Item = Answer<bool>>) -> Answer<bool> {
    let mut open = None;
    for answer in answers {
        match answer {
            Ok(true) => {}
            Ok(false) | Err(Open::Stopped) => return answer,
            // An unknown may yet be a no, which would excuse a failure.
            Err(Open::Failed(_)) if open.is_some() => {}
            Err(why) => open = Some(why),
        }
    }
    open.map_or(Ok(true), Err)
}

/// Whether any of `answers` is yes.
pub(super) fn any(answers: impl IntoIterator<Item = Answer<bool>>) -> Answer<bool> {
    not(all(answers.into_iter().map(not)))
}

pub(super) fn not(answer: Answer<bool>) -> Answer<bool> {
    answer.map(|yes| !yes)
}
