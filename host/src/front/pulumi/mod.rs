//! The ways in through Pulumi's engine, and the state that it exports.
//!
//! The engine drives. It starts inlay as a [`language`] plugin, which also serves each [`policy`] pack, or as the
//! [`provider`] of `inlay:index:Transforms`. For a stack's steps and for those resources, inlay registers a stack
//! transform (`transform`) that the engine calls for each resource. That makes inlay the post-renderer of a Release
//! (`post_render`), and renders charts with a private copy of their provider (`charts`). [`wire`] is the only place
//! that knows how values travel.
//!
//! Packs block, so each call takes a turn on a thread of its own. The user is told of a failure once, in Pulumi's
//! own output, and every call that it stops is answered with its headline.

mod charts;
mod config;
mod engine;
mod export;
pub mod language;
mod plan;
mod plugin;
mod plugins;
pub mod policy;
mod post_render;
pub mod provider;
mod providers;
mod renderer;
mod started;
mod stored;
mod template;
mod transform;
mod turns;
#[doc(hidden)]
pub mod wire;

pub use charts::Charts;
pub use export::Export;
pub use plugins::{LANGUAGE_PLUGIN, Plugins, RESOURCE_PLUGIN};
pub use post_render::{POST_RENDERER_PREFIX, relay};
