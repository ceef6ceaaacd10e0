//! The resources that were found for a step's `related`.

use std::collections::{BTreeSet, HashMap};

use crate::model::Relations;

/// The related resources of one step, once all have come by.
#[derive(Default)]
pub struct RelatedResources {
    pub(super) of_step: Relations,
    pub(super) of_transforms: HashMap<String, Relations>,
}

impl RelatedResources {
    /// The names whose match surely took no resource.
    pub fn empty_names(&self) -> BTreeSet<String> {
        let all = self.of_step.iter().chain(self.of_transforms.values().flatten());
        all.filter(|(_, it)| it.known().is_empty() && !it.may_be_more()).map(|(name, _)| name.clone()).collect()
    }

    /// Those that the transform called `name` sees.
    pub(super) fn of_transform(&self, name: &str) -> Relations {
        let own = self.of_transforms.get(name).into_iter().flatten();
        self.of_step.iter().chain(own).map(|(name, related)| (name.clone(), related.clone())).collect()
    }
}
