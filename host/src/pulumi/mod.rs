//! The ways in through Pulumi's engine.

mod charts;
mod engine;
mod install;
pub mod language;
mod plugin;
pub mod policy;
pub mod provider;
mod renderer;
pub mod state;
mod transform;
mod wire;

pub use install::{LANGUAGE_PLUGIN, RESOURCE_PLUGIN, install};
pub use transform::WAY_IN;
