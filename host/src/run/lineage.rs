//! Who lies above whom. The engine names a resource's parent, and no ancestor above that.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::Ancestor;

/// Far more than a program nests. It bounds what a made-up export can cost.
const MAX_ANCESTORS: usize = 256;

/// The parent of each resource that has come by, by URN.
#[derive(Default)]
pub(super) struct Lineage(HashMap<Arc<str>, Arc<str>>);

impl Lineage {
    /// Notes a resource. Siblings share their parent's text.
    pub(super) fn add(&mut self, urn: &str, parent: &str) {
        let parent = self.0.get_key_value(parent).map_or_else(|| parent.into(), |(known, _)| known.clone());
        self.0.insert(urn.into(), parent);
    }

    pub(super) fn contains(&self, urn: &str) -> bool {
        self.0.contains_key(urn)
    }

    /// The resource called `parent`, and then those above it. A cycle in a stored state ends the walk.
    pub(super) fn ancestors(&self, parent: &str) -> Vec<Ancestor> {
        let above = std::iter::successors(Some(parent), |urn| self.0.get(*urn).map(|parent| &**parent));
        above.take(self.0.len().min(MAX_ANCESTORS)).map_while(Ancestor::of_urn).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_above(links: &[(&str, &str)], parent: &str) -> Vec<String> {
        let urn = |name| format!("urn:pulumi:dev::app::a:b:C::{name}");
        let mut lineage = Lineage::default();
        links.iter().for_each(|(child, parent)| lineage.add(&urn(child), &urn(parent)));
        lineage.ancestors(&urn(&parent)).into_iter().map(|ancestor| ancestor.name).collect()
    }

    #[test]
    fn a_parent_that_never_came_by_is_the_last_ancestor() {
        assert_eq!(names_above(&[("middle", "top"), ("leaf", "middle")], "middle"), ["middle", "top"]);
    }

    #[test]
    fn a_cycle_ends() {
        assert_eq!(names_above(&[("a", "b"), ("b", "a")], "b"), ["b", "a"]);
    }
}
