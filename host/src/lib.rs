//! Runs Pulumi transforms and policies that are compiled to WebAssembly.
//!
//! Each way in, under [`front`], turns its input into [`model::Resource`]s, hands them to one [`run::Run`] of
//! [`steps`], and turns the decisions back. `docs/architecture.md` has the order in which the folders build on each
//! other. This library exists for the `inlay` binary and its tests, and its interface may change in any release.

pub mod admission;
pub mod author;
pub mod base;
pub mod cache;
pub mod cli;
pub mod cloud;
pub mod expression;
pub mod front;
pub mod kubernetes;
pub mod model;
pub mod pack;
pub mod project;
pub mod registry;
pub mod report;
pub mod run;
pub mod steps;
pub mod sys;
pub mod yaml;
