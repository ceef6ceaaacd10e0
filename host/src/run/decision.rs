//! What a run answers about one resource.

use std::sync::Arc;

use crate::kubernetes::Scopes;
use crate::kubernetes::stream::Patch;
use crate::model::Resource;
use crate::model::value::Value;
use crate::report::Event;
use crate::steps::{Outcome, Step};

/// One object of a Release, after the steps.
pub(super) struct Judged {
    pub outcome: Outcome,
    pub is_hook: bool,
}

/// What is to become of one resource.
pub struct Decision {
    /// What the steps did, and what to write back.
    pub outcome: Outcome,
    /// For a Release, what they did with the objects that it was rendered to.
    pub objects: Vec<Outcome>,
    /// What to tell the user now. A command gets these with the summary instead.
    pub events: Vec<Event>,
    /// Whether the way in must keep the resource from being touched.
    pub stops: bool,
    /// For a Release or a Chart, what is to be done to its objects as Helm renders them.
    pub post_rendering: PostRendering,
}

/// What is to be done to the objects of a Release or a Chart as Helm renders them.
#[derive(Clone, Default)]
pub struct PostRendering {
    /// The steps that need to see them.
    pub steps: Vec<Arc<Step>>,
    /// The hooks that a Chart is to have among them.
    pub hooks: Vec<Resource>,
    /// The scopes of the kinds that a Release defines in `crds/`, which Helm shows to no post-renderer.
    pub scopes: Scopes,
    /// Whether an unknown decides if some of them exist. Those stay out of the preview.
    pub leaves_out_unsure: bool,
}

impl PostRendering {
    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.hooks.is_empty() && !self.leaves_out_unsure
    }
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
        Self {
            outcome,
            objects: Vec::new(),
            events: Vec::new(),
            stops: false,
            post_rendering: PostRendering::default(),
        }
    }

    /// What this means for an object in a stream of manifests.
    pub fn into_patch(self) -> Patch {
        if self.outcome.is_omitted() {
            return Patch::Omit;
        }
        self.outcome.props.map_or(Patch::Keep, Patch::Replace)
    }
}
