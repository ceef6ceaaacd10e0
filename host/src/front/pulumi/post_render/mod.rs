//! inlay as Helm's post-renderer, by which steps reach a Release's objects and leave out a Chart's.
//!
//! The stack transform names a `link` to this binary as the post-renderer. Started through that link, the binary
//! only `relay`s the manifests over a `socket` to the plugin process that made it, which has the steps loaded.
//! So no setting is written to disk, and the outcomes join the same report. If anything fails on the way, the link
//! exits with an error, and Helm installs nothing.

mod link;
mod own;
mod relay;
mod renderers;
mod socket;

pub use self::link::POST_RENDERER_PREFIX;
pub use self::relay::relay;
pub(super) use self::renderers::PostRenderers;
