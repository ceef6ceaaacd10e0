//! The binary, as users run it.

mod apply;
mod bad_steps;
mod check;
mod failures;
mod function;
mod help;
mod install;
mod post_renderer;
mod preview;
mod schema;
mod shared_steps;
