//! The ways in through Pulumi's engine.

mod engine;
mod install;
pub mod language;
mod plugin;
mod transform;
mod wire;

pub use install::{LANGUAGE_PLUGIN, install};
pub use transform::WAY_IN;
