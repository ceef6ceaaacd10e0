//! Rewrites one parsed document: plans splices, reads the result back, and plans more coarsely if that fails.

use super::check;
use super::plan::Plan;
use crate::model::value::{Path, Value};
use crate::yaml::tree::Tree;

/// Why a document cannot be rewritten.
pub(super) enum RewriteError<'v> {
    /// The document has no way to say the value at this path.
    Unwritable(Path, &'v Value),
    /// Even written anew from its root, it reads as something else.
    DoesNotReadBack,
}

/// `text`, which was parsed as `tree`, changed as little as it takes to read as `new`.
pub(super) fn rewrite<'v>(text: &str, tree: &Tree, new: &'v Value) -> Result<String, RewriteError<'v>> {
    if let Some((path, value)) = check::unwritable(tree, new) {
        return Err(RewriteError::Unwritable(path, value));
    }
    let mut depth_limit = usize::MAX;
    loop {
        let plan = Plan::new(text, tree, new, depth_limit);
        if let Some(written) = check::verified(&plan.draft, new) {
            return Ok(written);
        }
        depth_limit = plan.deepest.checked_sub(1).ok_or(RewriteError::DoesNotReadBack)?;
    }
}
