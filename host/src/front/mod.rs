//! The ways in. Each decodes its input into resources, calls one [`Run`](crate::run::Run), and encodes what that decides.
//!
//! None judges, counts or keeps a failure itself, and none imports another. What they must share belongs further down.

pub mod manifest;
pub mod offline;
pub mod pulumi;
