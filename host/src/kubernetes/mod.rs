//! What inlay knows of Kubernetes and of the Pulumi provider for it.
//!
//! `objects` says what an object is, and [`stream`] edits those in a text, for whoever holds manifests. `children`
//! is the one place that turns an object into the resource that the provider would register for it, with the help of
//! `scope`. [`chart`] follows a chart's unknown and secret inputs to its children, and `release` finds out what
//! Helm will install for a Release. `merge_keys` knows what tells the items of an object's lists apart, and
//! `migration` what a chart's children were called under Pulumi's older components. `shape` knows the fields of the
//! built-in kinds, and `server` what the API server makes of an object before it shows it to a policy.
//!
//! Nothing here knows of steps. Bad input is a diagnostic with its place, and never quotes a manifest.

mod bookkeeping;
pub mod chart;
mod children;
pub mod filter;
mod merge_keys;
mod migration;
mod objects;
mod release;
mod scope;
mod server;
mod shape;
pub mod stream;
mod text_fields;

pub use children::{Child, Children};
pub use merge_keys::merge_keys;
pub use migration::{former_urns, has_former_type};
pub use objects::{objects_in, objects_of, own_name, paths_of_objects};
pub use release::{Doubt, Part, RenderedRelease, Unseen};
pub use scope::{Scopes, built_in_kinds};
pub use server::{as_mutated, as_validated};
pub use shape::{Misfit, Problem, Shape};
pub use text_fields::takes_only_text;
