//! Kubernetes' ValidatingAdmissionPolicy and MutatingAdmissionPolicy, run as the API server runs them.
//!
//! A [`Library`] is read once from `files`: each `policy` with its bindings and with what the `compiler` makes of its
//! expressions, and the params, Namespaces and definitions beside them. It remembers what holds for each `kind`.
//!
//! For one object, a `request` holds what the server would know, with the object as the server shows it. `matching`
//! picks the policies by their `constraints`, and a `scope` evaluates one policy's expressions. The [`review`] first has
//! them `mutate` (`json_patch`, `apply_configuration`), writes what changed back without the server's defaults
//! (`write_back`), and then has them `validate`. It can do the same for the `pods` that a workload will have.
//!
//! There are three answers beside yes and no. An unknown leaves a verdict undecided until the update. What only a
//! cluster knows is an unknown too, but one that no update decides, so that policy is unjudged. And an expression that
//! fails follows its policy's `failurePolicy`.

mod answer;
mod apply_configuration;
mod check;
mod compiler;
mod constraints;
mod files;
mod json_patch;
mod kind;
mod library;
mod matching;
mod mutate;
mod namespaces;
mod pods;
mod policy;
mod request;
mod review;
mod scope;
mod validate;
mod verdicts;
mod write_back;

pub use answer::Stopped;
pub use files::files_in;
pub use library::Library;
pub use namespaces::Namespaces;
pub use review::{Reviewer, review};
pub use verdicts::{Denial, Verdicts};
