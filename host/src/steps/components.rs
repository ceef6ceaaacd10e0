//! `inlay:index:Transforms` resources, and which resources each one reaches.
//!
//! One reaches the resources that have its parent and name it in `dependsOn`, and their descendants.
//! The engine registers those only after it, so nothing here hangs on timing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::outcome::label;
use super::{Line, Severity, Step};
use crate::model::value::Value;
use crate::model::{Ancestor, Resource};

/// The type of a resource that holds steps.
pub const TRANSFORMS_TYPE: &str = "inlay:index:Transforms";

/// A component's name and URN, which is the order in which components run.
type Key = Arc<(String, String)>;

#[derive(Default)]
pub(super) struct Components {
    all: BTreeMap<Key, Component>,
    /// For each resource that is reached, by which components, and how far it lies below their sibling.
    reached: HashMap<String, Box<[(Key, usize)]>>,
    warnings: Vec<Line>,
}

struct Component {
    parent: Option<String>,
    steps: Vec<Arc<Step>>,
    used: bool,
}

/// One component's steps, as they bear on one resource.
pub(super) struct Stage {
    pub component: String,
    pub steps: Vec<Arc<Step>>,
    /// How many of the resource's ancestors the steps see, or none if it is out of their reach.
    /// Those above the component's own parent may have passed before inlay was listening.
    pub ancestors: Option<usize>,
}

/// The parent, unless that is the stack, which the engine sometimes leaves unsaid.
fn parent_of(resource: &Resource) -> Option<&String> {
    resource.parent.as_ref().filter(|parent| Ancestor::of_urn(parent).is_some())
}

impl Components {
    pub(super) fn add(&mut self, resource: &Resource, steps: Vec<Arc<Step>>, warnings: Vec<Line>) {
        let component = Component { parent: parent_of(resource).cloned(), steps, used: false };
        self.all.insert(Arc::new((resource.name.clone(), resource.urn.clone())), component);
        self.warnings.extend(warnings);
    }

    pub(super) fn stages(&mut self, resource: &Resource) -> Vec<Stage> {
        let inherited = parent_of(resource).and_then(|parent| self.reached.get(parent)).into_iter().flatten();
        let mut reach: BTreeMap<Key, usize> = inherited.map(|(key, depth)| (key.clone(), depth + 1)).collect();
        let depends_on = || resource.options.get("dependsOn").into_iter().flat_map(Value::members);
        for (key, component) in &mut self.all {
            let (name, urn) = &**key;
            if reach.contains_key(key) || !depends_on().any(|named| named.as_text() == Some(urn)) {
                continue;
            }
            if component.parent.as_ref() == parent_of(resource) {
                component.used = true;
                reach.insert(key.clone(), 0);
            } else if component.parent.is_none() {
                // Inside a component this is no sign of a mistake: SDKs expand `dependsOn: [app]` to what `app` holds.
                let text =
                    format!("{} depends on `{name}`, but has another parent and is not patched", label(resource));
                self.warnings.push(Line::new(Severity::Warning, &text));
            }
        }
        let stage = |(key, component): (&Key, &Component)| Stage {
            component: key.0.clone(),
            steps: component.steps.clone(),
            ancestors: reach.get(key).map(|depth| depth + 1),
        };
        let stages = self.all.iter().map(stage).collect();
        if !reach.is_empty() {
            self.reached.insert(resource.urn.clone(), reach.into_iter().collect());
        }
        stages
    }

    pub(super) fn warnings(&self) -> Vec<Line> {
        let unused = self.all.iter().filter(|(_, component)| !component.used).map(|(key, _)| {
            let text = format!("`{}` patches nothing: no resource with the same parent names it in `dependsOn`", key.0);
            Line::new(Severity::Warning, &text)
        });
        self.warnings.iter().cloned().chain(unused).collect()
    }
}
