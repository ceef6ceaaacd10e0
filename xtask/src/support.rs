//! The end-to-end tests' harness, on which the demo and the checks of installs run too.

#![allow(dead_code, reason = "xtask needs only a part of it")]

#[path = "../../tests/support/cluster.rs"]
pub mod cluster;
#[path = "../../tests/support/open_api.rs"]
pub mod open_api;
#[path = "../../tests/support/stack.rs"]
pub mod stack;
#[path = "../../tests/support/tools.rs"]
pub mod tools;
