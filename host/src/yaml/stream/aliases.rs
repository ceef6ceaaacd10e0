//! The limit on aliases that all the documents of a stream share, since each one's own would add up.

use super::Chunk;
use crate::base::diagnostic::Diagnostic;
use crate::yaml::tree::{Shape, Tree};

impl Chunk<'_> {
    /// Takes what the aliases in `tree`, this chunk's document, stand for from the stream's budget.
    pub(super) fn pay_for_aliases(&self, tree: &Tree) -> Result<(), Diagnostic> {
        if !tree.has_aliases {
            return Ok(());
        }
        for alias in tree.nodes.iter().filter(|node| matches!(node.shape, Shape::Alias(_))) {
            let location = || self.location(self.start.after(&self.text[..alias.span.start]));
            self.budget.spend_on(&alias.value).map_err(|error| error.at(location()))?;
        }
        Ok(())
    }
}
