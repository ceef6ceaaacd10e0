//! `inlay:index:Transforms` resources, and which resources each one reaches.
//!
//! One reaches the resources that have its parent and name it in `dependsOn`, and their descendants.
//! The engine registers those only after it, so nothing here hangs on timing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::model::{Ancestor, Resource};
use crate::report::{Event, Reporter};
use crate::steps::Step;

/// The name and the URN of a `Transforms` resource, which is the order in which they run.
type Key = Arc<(String, String)>;

/// The `Transforms` resources so far.
#[derive(Default)]
pub(super) struct AllTransforms {
    all: BTreeMap<Key, Transforms>,
    /// For each resource that is reached, by which, and how far it lies below their sibling.
    reached: HashMap<String, Box<[(Key, usize)]>>,
}

struct Transforms {
    parent: Option<String>,
    steps: Arc<[Arc<Step>]>,
    is_used: bool,
}

/// The steps of one `Transforms` resource, as they bear on one resource.
pub(super) struct Stage {
    pub name: String,
    pub steps: Arc<[Arc<Step>]>,
    /// How many of the resource's ancestors the steps see, or none if it is out of their reach.
    /// Those above their own parent may have passed before inlay was listening.
    pub visible_ancestors: Option<usize>,
}

/// The parent, unless that is the stack, which the engine sometimes leaves unsaid.
fn parent_of(resource: &Resource) -> Option<&String> {
    resource.parent.as_ref().filter(|parent| Ancestor::of_urn(parent).is_some())
}

impl AllTransforms {
    pub(super) fn add(&mut self, resource: &Resource, steps: &[Arc<Step>]) {
        let transforms = Transforms { parent: parent_of(resource).cloned(), steps: steps.into(), is_used: false };
        self.all.insert(Arc::new((resource.name.clone(), resource.urn.clone())), transforms);
    }

    /// A stage for each, as it bears on `resource`. This is remembered for its children.
    pub(super) fn stages(&mut self, resource: &Resource, reporter: &mut Reporter) -> Vec<Stage> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let parent = parent_of(resource);
        let mut depths = parent.map(|parent| self.depths_below(parent)).unwrap_or_default();
        for (key, transforms) in &mut self.all {
            let (name, urn) = &**key;
            if depths.contains_key(key) || !resource.depends_on().any(|named| named == urn) {
                continue;
            }
            if transforms.parent.as_ref() == parent {
                transforms.is_used = true;
                depths.insert(key.clone(), 0);
            } else if transforms.parent.is_none() {
                // Inside a component this is no sign of a mistake: SDKs expand `dependsOn: [app]` to what `app` holds.
                reporter.add(Event::OtherParent { resource: resource.label(), transforms: name.clone() });
            }
        }
        let stages = self.stages_at(&depths);
        if !depths.is_empty() {
            self.reached.insert(resource.urn.clone(), depths.into_iter().collect());
        }
        stages
    }

    /// A stage for each, as it bears on a child of the resource with this URN.
    pub(super) fn stages_below(&self, parent: &str) -> Vec<Stage> {
        self.stages_at(&self.depths_below(parent))
    }

    fn depths_below(&self, parent: &str) -> BTreeMap<Key, usize> {
        self.reached.get(parent).into_iter().flatten().map(|(key, depth)| (key.clone(), depth + 1)).collect()
    }

    fn stages_at(&self, depths: &BTreeMap<Key, usize>) -> Vec<Stage> {
        let mut stages = Vec::with_capacity(self.all.len());
        for (key, transforms) in &self.all {
            let visible_ancestors = depths.get(key).map(|depth| depth + 1);
            stages.push(Stage { name: key.0.clone(), steps: transforms.steps.clone(), visible_ancestors });
        }
        stages
    }

    /// The steps of all.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Arc<Step>> {
        self.all.values().flat_map(|transforms| transforms.steps.iter())
    }

    /// A warning for each that nothing depends on. They hold once the program has ended.
    pub(super) fn unused(&self) -> impl Iterator<Item = Event> {
        let unused = self.all.iter().filter(|(_, transforms)| !transforms.is_used);
        unused.map(|(key, _)| Event::UnusedTransforms { transforms: key.0.clone() })
    }
}
