//! Diagnostics, budgets and the terminal.

pub mod budget;
pub mod diagnostic;
pub mod terminal;
