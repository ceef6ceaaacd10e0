//! What inlay knows of the providers for AWS, Azure and Google Cloud: where each type has its tags.

mod default_tags;
mod tagging;

pub use default_tags::default_tags;
pub use tagging::{Tagging, tagging_of};
