//! The functions that an expression can call, with a file for each of Kubernetes' libraries.
//!
//! All are strict. Their arguments have been read in full, so none is unknown or unread, and what they say of a secret
//! in an error is withheld for them. A function pays its meter before it allocates, and as it loops.

mod cidr;
mod function;
mod ip;
mod optional;
mod special;
mod standard;
mod table;

pub(super) use function::Function;
pub(super) use standard::ADD;
pub(super) use table::{all, type_named};
