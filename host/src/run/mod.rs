//! One run of steps over many resources, behind every way in.
//!
//! A way in makes a [`Run`] from its steps and its [`Profile`], which says what it can see and do. It then only
//! decodes each resource, calls [`Run::admit`], and encodes the [`Decision`]. Several threads may do so at once,
//! parents before their children. [`Run::finish`] gives the summary and the verdict.
//!
//! The run does the rest: it finds a resource's ancestors (`lineage`) and the `Transforms` resources that reach it
//! (`transforms`), runs the steps in order (`sequence`), follows charts to their children (`parents`, `charts`), records all
//! that a step should have seen and did not (`gaps`), and tells the reporter. A policy is asked twice about each
//! resource, so it calls the two halves of `admit` itself (`remediations`). A Release is rendered privately
//! and judged before Helm runs (`releases`). What Helm then renders for it enters through a [`PostRenderer`].
//! Rules across resources run at the `ending`, on the resources that were kept for them (`last`).
//!
//! The first failure stops every pack, and each later call returns that same failure. A finding that blocks is no
//! failure: the run goes on, unless the decision tells the way in to stop.

mod charts;
mod decision;
mod driver;
mod ending;
mod gaps;
mod last;
mod lineage;
mod objects;
mod parents;
mod post_renderer;
mod profile;
mod releases;
mod remediations;
mod sequence;
#[cfg(test)]
mod tests;
mod transforms;

pub use decision::{Decision, PostRendering, Remediation};
pub use driver::Run;
pub use post_renderer::PostRenderer;
pub use profile::Profile;
