//! Values, resources, and the rules of a call.

pub mod call;
mod object;
mod reference;
mod resource;
mod sentinels;
pub mod value;

pub use object::ObjectType;
pub use reference::{RESOURCE_REFERENCE, resource_reference};
pub use resource::{Ancestor, Class, Deployment, Resource, STACK_TYPE};
pub use sentinels::{SIGNATURE_KEY, UNKNOWN_SENTINELS};
