//! The run that a step is in.

use std::sync::Arc;

use super::{Capabilities, RelatedResources};
use crate::admission::Namespaces;
use crate::model::Deployment;
use crate::pack::Cancellation;

/// What a step needs to know of the run that it is in.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// The project and the stack, and whether this is a preview.
    pub deployment: &'a Arc<Deployment>,
    /// What can be carried out for this resource.
    pub capabilities: &'a Capabilities,
    /// The Namespaces that have come by.
    pub namespaces: &'a Namespaces,
    /// The step's related resources, if all have come by. Only the work that has waited for that is then done.
    pub relations: Option<&'a RelatedResources>,
    /// Stops the pack once the run is lost.
    pub cancellation: &'a Cancellation,
}
