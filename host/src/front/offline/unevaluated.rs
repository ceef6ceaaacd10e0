//! The functions, options and keys that inlay does not know, and that a newer YAML host may.

use std::cell::RefCell;
use std::collections::HashSet;

use super::record::is_keyword;
use super::registry::Registry;
use crate::base::diagnostic::nearest;
use crate::model::Resource;
use crate::model::value::{Path, Segment};
use crate::report::{Gap, Subject};
use crate::yaml::Document;

/// Those that have come by, each with the place of its key.
#[derive(Default)]
pub(super) struct Unevaluated(RefCell<Vec<(String, Option<&'static str>, Path)>>);

impl Unevaluated {
    /// Notes `name`, which is written at `path` and is none of the `known`.
    pub(super) fn add(&self, name: &str, path: Path, known: &[&'static str]) {
        // All functions start alike, which must not make them look near.
        fn bare(name: &str) -> &str {
            name.rsplit(':').next().unwrap_or(name)
        }
        let near = nearest(bare(name), known.iter().copied().map(bare));
        let near = known.iter().copied().find(|known| Some(bare(known)) == near);
        self.0.borrow_mut().push((name.to_owned(), near, path));
    }

    /// Whether a function has come by, from which an unknown may stem.
    pub(super) fn has_function(&self) -> bool {
        self.0.borrow().iter().any(|(name, ..)| name.to_ascii_lowercase().starts_with("fn::"))
    }

    /// A gap for each name and resource. What lies outside of any resource belongs to the `stack`.
    pub(super) fn into_gaps(self, program: &Document, registry: &Registry, stack: &Resource) -> Vec<(Gap, Subject)> {
        let (mut gaps, mut seen) = (Vec::new(), HashSet::new());
        for (name, nearest, path) in self.0.into_inner() {
            let resource = match &path[..] {
                [Segment::Key(section), Segment::Key(key), ..] if is_keyword(section, "resources") => {
                    registry.by_key(key).unwrap_or(stack)
                }
                _ => stack,
            };
            if seen.insert((name.clone(), &resource.urn)) {
                let subject = Subject::of(resource, Some(&program.locate_key(&path)));
                gaps.push((Gap::NotEvaluated { name, nearest }, subject));
            }
        }
        gaps
    }
}
