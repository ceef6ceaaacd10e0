//! What inlay works on, free of any tool: values, resources, and the rules of a call.
//!
//! A way in turns its input into a [`Resource`], whose properties and options are [`value`]s. A step hands that
//! to its pack inside a [`call`], which decides what the pack may see and do, and which ends either in effects or
//! in a refusal. Nothing here reads a file or the environment.
//!
//! The Rust SDK compiles this folder into its test harness, so that a pack behaves under `cargo test` as it does
//! in the host. It can therefore import nothing else of the host's, and no crate that the SDK lacks.

pub mod call;
mod hidden;
mod object;
pub mod options;
mod reference;
mod related;
mod resource;
mod sentinels;
mod urn;
pub mod value;

pub use hidden::{Hidden, Unseen};
pub use object::ObjectType;
pub use reference::{RESOURCE_REFERENCE, resource_reference};
pub use related::{Link, Related, Relations};
pub use resource::{Class, Resource};
pub use sentinels::{SIGNATURE_KEY, UNKNOWN_SENTINELS};
pub use urn::{Ancestor, Deployment, STACK_TYPE};
