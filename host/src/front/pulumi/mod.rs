//! The ways in through Pulumi's engine.

mod charts;
mod engine;
mod install;
pub mod language;
mod lineage;
mod plugin;
pub mod policy;
mod post_render;
pub mod provider;
mod renderer;
mod started;
pub mod state;
mod transform;
mod turns;
#[doc(hidden)]
pub mod wire;

pub use install::{LANGUAGE_PLUGIN, RESOURCE_PLUGIN, install};
pub use post_render::{POST_RENDERER_PREFIX, relay};
pub use transform::WAY_IN;
