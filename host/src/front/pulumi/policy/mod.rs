//! `runtime: inlay` in a `PulumiPolicy.yaml`: each step is a policy, for programs in any language.
//!
//! The engine names the stack, asks for the policies and configures them (`configuration`). It then asks twice about
//! each resource, first for remediations and then for violations, and at the end shows the whole stack's outputs.
//! `pulumi policy analyze` does the same over stored state, but names no stack and applies no remediation.
//!
//! A step that fails blocks its resource as a mandatory violation, whatever its level.

mod configuration;
mod request;
mod service;

pub use self::service::{Policy, start};
