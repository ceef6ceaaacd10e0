//! What every later folder needs in order to refuse bad input and to say so.
//!
//! Whoever finds a mistake in the user's input returns a [`diagnostic::Diagnostic`] with the cause. Its callers add the
//! place as it passes through them, and the innermost place wins. Nothing is printed until a way in or the command line
//! does so. Whoever expands input, as for aliases and references, first spends from a [`budget::Budget`], whose end is
//! a diagnostic too. Text that a pack or a file supplied goes through [`terminal::printable`] before it is shown.

pub mod budget;
pub mod diagnostic;
pub mod terminal;
