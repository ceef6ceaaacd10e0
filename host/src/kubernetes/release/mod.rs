//! What Helm will install for a Release, whose objects never reach Pulumi's engine.
//!
//! `rendering` renders its chart privately with the Release's `values`, and sorts the result into what a
//! post-renderer is shown, hooks and `crds/`. `doubts` says why that may not be what Helm installs. Where it may
//! not, or nothing can be rendered, `unseen` tells from the chart's text what may pass behind a post-renderer.

mod doubts;
mod rendering;
mod switches;
mod unseen;
mod values;

pub use doubts::Doubt;
pub use rendering::{Part, RenderedRelease};
pub use unseen::Unseen;
