//! The way in for a Pulumi YAML program, evaluated offline.
//!
//! [`Preview::load`] reads the project, its stack's config and its steps. The evaluator then plays both Pulumi's YAML
//! host and the engine: it takes variables and resources in the `order` of their references, evaluates their
//! expressions, and hands each resource to the run. It renders a chart's children itself (`charts`), with `helm`.
//!
//! What only a provider could know is unknown. Everything else follows Pulumi's YAML host. The first mistake in the
//! program fails the run, with its line.

mod charts;
mod config;
mod config_type;
mod declared;
mod evaluator;
mod expression;
mod files;
mod functions;
mod go;
mod helm;
mod manifests;
mod options;
mod order;
mod outputs;
mod policy;
mod preview;
mod program;
mod props;
mod pull;
mod record;
mod registry;
mod release;
mod scope;
mod stack;
mod types;
mod unevaluated;
mod version;

pub use self::charts::renderer;
pub use self::declared::Declared;
pub use self::evaluator::Evaluation;
pub use self::preview::{Preview, steps_of_project};
pub use self::stack::StackChoice;
