//! The ways in.

pub mod manifest;
pub mod offline;
pub mod pulumi;
