//! What a chart's inputs mean for its children.
//!
//! "Chart" stands for all of the Kubernetes provider's components that render objects from their inputs. Helm sees
//! only plain values, so [`carry`] renders a chart several times with other values, and `compare`s the results to
//! learn which leaves an unknown, a secret or a dependency reaches. An unknown is tried with `probes`, which come from
//! the chart's own `files`: its defaults and its schema (`hints`), and what its `templates` compare a value with.
//! Where comparing fails, secrets are still found by their text, and the result says what fell short.
//!
//! Each way in that can render supplies a [`Render`].

mod carried;
mod carry;
mod compare;
mod downloads;
mod encodings;
mod files;
mod hints;
mod hooks;
mod probes;
mod render;
mod search;
mod source;
mod stand_in;
mod templates;
mod types;
mod unknowns;
mod values;

pub use carried::Carried;
pub use carry::{Sources, carry};
pub use downloads::{Downloads, LocalChart};
pub use encodings::forms_of;
pub use files::ChartFiles;
pub use hooks::{HOOK, Hooks};
pub use render::{ClusterFacts, Render, Rendering, Template, Templating};
pub use search::{PROVIDER_ENDED, SecretTexts, mark_all_but_name};
pub(super) use templates::actions_in;
pub use types::{CHART, CONFIG_FILE, CONFIG_GROUP, RELEASE, is_traceable};
pub use values::chart_values;
pub(super) use values::{merge, merged_files};
