//! Steps: from what users write under `transforms:` to what one step does with one resource.
//!
//! A [`StepSource`] is the written list, with its expressions set apart (`recognise`) and then its `${...}` filled in.
//! [`Steps::load`] reads each step (`parse`), compiles its expressions (`formula`), resolves its `uses`, opens shared
//! files, pulls what is in a registry, loads packs and checks their `settings`. Whatever is wrong shows there, as a diagnostic at its line, before
//! any resource is seen.
//!
//! [`apply`] then runs one loaded [`Step`] on one resource. It matches (`select`), and finds the `places` of `each` at
//! which `when` holds, given the `facts` that expressions see. At each it calls the pack or holds the rule (`require`),
//! which gives a `proposal`, and `patch` puts the edits of all places together. Last, the level and the exceptions
//! decide what the answer means. It gives a [`StepOutcome`], or a [`StepFailure`]
//! with no edit made. The order of steps, and all that concerns more than one resource, belongs to `run`.

mod action;
mod admit;
mod apply;
mod as_text;
mod capabilities;
mod conditions;
mod editor_schema;
mod exception;
mod facts;
mod failure;
mod fill;
mod formula;
mod gathered;
mod halt;
mod home;
mod identity;
mod inherited;
mod interpolation;
mod last;
mod list;
mod load;
mod matcher;
mod migrate;
mod needs;
mod obstacle;
mod origin;
mod outcome;
mod overrides;
mod parameters;
mod parse;
mod patch;
mod places;
mod proposal;
mod recognise;
mod related;
mod require;
mod schema;
mod select;
mod settings;
mod shared;
mod source;
mod spec;
mod step;
mod survey;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod uses;
mod written;

pub use apply::apply;
pub use capabilities::Capabilities;
pub use conditions::Conditions;
pub use editor_schema::editor_schema;
pub use exception::Exception;
pub use failure::{Cause, StepFailure};
pub use gathered::RelatedResources;
pub use identity::is_default_provider_name;
pub use interpolation::{NoScope, Reference, Scope, Template};
pub use list::{Steps, Trial};
pub use matcher::Mismatch;
pub use obstacle::Obstacle;
pub use outcome::{Exemption, Finding, Outcome, StepOutcome, StepStatus};
pub use schema::check_document;
pub use select::judges_last;
pub use source::StepSource;
pub use spec::{Grant, Level, TRANSFORMS_TYPE, Unmatched, step_schema};
pub use step::Step;
pub use survey::{Survey, lists_in};
pub use uses::CHART_OUTPUTS;
