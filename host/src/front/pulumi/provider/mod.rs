//! `inlay:index:Transforms`: a provider whose one component holds steps, for programs in any language.
//!
//! The first such resource starts a run and registers its stack transform, and each adds its steps to that. A provider
//! is not told how the program ended and cannot fail a run then, so whatever blocks must stop its own resource.

mod schema;
mod service;

pub use self::service::serve;
