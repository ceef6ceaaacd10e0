//! The end-to-end tests' harness, which keeps every process apart from the user's own settings.

#![allow(dead_code, reason = "the benchmark needs only a part of it")]

#[path = "../../tests/support/admission.rs"]
pub mod admission;
#[path = "../../tests/support/api.rs"]
pub mod api;
#[path = "../../tests/support/chart_server.rs"]
pub mod chart_server;
#[path = "../../tests/support/cluster.rs"]
pub mod cluster;
#[path = "../../tests/support/engine_role.rs"]
pub mod engine_role;
#[path = "../../tests/support/process_status.rs"]
pub mod process_status;
#[path = "../../tests/support/stack.rs"]
pub mod stack;
#[path = "../../tests/support/toolchains.rs"]
pub mod toolchains;
#[path = "../../tests/support/tools.rs"]
pub mod tools;
