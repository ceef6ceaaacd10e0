//! Runs Pulumi transforms and policies that are compiled to WebAssembly.
//!
//! Each way in ([`manifest`], [`pulumi`]) turns its input into a [`call::Resource`], runs the same
//! [`pipeline`] of [`pack`]s over it, and turns the result back. This library exists for the `inlay`
//! binary and its tests, and its interface may change in any release.

pub mod allocator;
pub mod author;
pub mod budget;
pub mod call;
pub mod chart;
pub mod cli;
pub mod diagnostic;
mod filter;
pub mod manifest;
pub mod pack;
pub mod pipeline;
pub mod program;
pub mod project;
pub mod pulumi;
pub mod terminal;
pub mod value;
mod whole_file;
pub mod yaml;
