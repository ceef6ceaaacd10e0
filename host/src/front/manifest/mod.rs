//! The way in for streams of Kubernetes manifests: a pipe, Helm's post-renderer, or a KRM function.
//!
//! The command line reads the input whole and drives. [`patch`] hands each object of a stream to the run, and a
//! [`ResourceList`] does the same for its items. Bad input fails the run, whose summary then says why, so nothing is
//! written until that has a verdict.

mod function;
pub mod helm_plugin;
mod places;
mod stream;

pub use self::function::ResourceList;
pub use self::places::Places;
pub use self::stream::patch;
