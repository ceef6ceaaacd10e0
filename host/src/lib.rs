//! Runs Pulumi transforms and policies that are compiled to WebAssembly.
//!
//! This library exists for the `inlay` binary and its tests, and its interface may change in any release.

pub mod author;
pub mod base;
pub mod cli;
pub mod front;
pub mod kubernetes;
pub mod model;
pub mod pack;
pub mod project;
pub mod steps;
pub mod sys;
pub mod yaml;
