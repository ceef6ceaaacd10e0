//! End-to-end tests: real packs, the binary, the real engine and a real API server.

#![allow(clippy::unwrap_used)]

mod author;
mod cli;
mod engine;
mod layout;
mod load;
mod run;
mod support;
mod ways;
