//! The author's loop: `inlay new`, `build`, `test` and `inspect`.

mod cases;
mod commands;
mod frozen;
mod languages;
mod sdks;
mod steps;
mod tutorial;

use crate::support::folder;
use crate::support::stack::Stack;

/// An empty folder outside the checkout, in which packs can be built.
fn workshop() -> Stack {
    folder(&[]).with_toolchains().unwrap()
}
