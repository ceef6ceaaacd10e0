//! The binary, as users run it.

mod admission;
mod apply;
mod bad_steps;
mod check;
mod expressions;
mod failures;
mod formats;
mod function;
mod help;
mod images;
mod install;
mod kubectl;
mod objects;
mod oversized;
mod post_renderer;
mod preview;
mod preview_language;
mod recipes;
mod saved_forms;
mod schema;
mod secrets;
mod shared_steps;
mod tags;
mod unjudged;
