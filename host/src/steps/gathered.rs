//! The resources that were found for a step's `related`.

use std::collections::HashMap;

use crate::model::Relations;

/// The related resources of one step, once all have come by.
#[derive(Default)]
pub struct RelatedResources {
    pub(super) of_step: Relations,
    pub(super) of_transforms: HashMap<String, Relations>,
}

impl RelatedResources {
    /// Those that the transform called `name` sees.
    pub(super) fn of_transform(&self, name: &str) -> Relations {
        let own = self.of_transforms.get(name).into_iter().flatten();
        self.of_step.iter().chain(own).map(|(name, related)| (name.clone(), related.clone())).collect()
    }
}
