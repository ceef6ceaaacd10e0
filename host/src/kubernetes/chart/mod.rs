//! What a chart's inputs mean for its children.
//!
//! "Chart" stands for all of the Kubernetes provider's components that render objects from their inputs. Helm sees
//! only plain values, so [`carry`] renders a chart several times with stand-ins, and compares the results to learn
//! which leaves an unknown, a secret or a dependency reaches. Each way in that can render supplies a [`Render`].
//! Where comparing fails, secrets are still found by their text, and the result says what fell short.

mod carry;
mod defaults;
mod encodings;
mod render;
mod search;
mod stand_in;
mod types;

pub use carry::{Carried, carry};
pub use defaults::defaults;
pub use encodings::forms_of;
pub use render::{Render, Rendering};
pub use search::{SecretTexts, mark_all_but_name};
pub use types::{CHART, CONFIG_FILE, CONFIG_GROUP, RELEASE, is_traceable};
