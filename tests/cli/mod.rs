//! The binary, as users run it.

mod apply;
mod bad_steps;
mod check;
mod install;
mod preview;
mod shared_steps;
