//! What a run answers about one resource.

use std::sync::Arc;

use crate::kubernetes::stream::Patch;
use crate::model::value::Value;
use crate::report::Event;
use crate::steps::{Outcome, Step};

/// What is to become of one resource.
pub struct Decision {
    /// What the steps did, and what to write back.
    pub outcome: Outcome,
    /// What to tell the user now. A command gets these with the summary instead.
    pub events: Vec<Event>,
    /// Whether the way in must keep the resource from being touched.
    pub stops: bool,
    /// For a Release or a Chart, the steps that need to see its objects as Helm renders them.
    pub post_render_steps: Vec<Arc<Step>>,
}

/// The properties after one step of a policy has changed them.
pub struct Remediation {
    /// The step.
    pub step: Arc<Step>,
    /// All the properties.
    pub props: Value,
}

impl Decision {
    /// The decision on a resource about which there is nothing to say.
    pub(super) fn quiet(outcome: Outcome) -> Self {
        Self { outcome, events: Vec::new(), stops: false, post_render_steps: Vec::new() }
    }

    /// What this means for an object in a stream of manifests.
    pub fn into_patch(self) -> Patch {
        if self.outcome.is_omitted() {
            return Patch::Omit;
        }
        self.outcome.props.map_or(Patch::Keep, Patch::Replace)
    }
}
