//! The functions that an expression can call, with a file for each of Kubernetes' libraries.
//!
//! All are strict. Their arguments have been read in full, so none is unknown or unread, and what they say of a secret
//! in an error is withheld for them. A function pays its meter before it allocates, and as it loops.

mod amount;
mod buffer;
mod cidr;
mod conversions;
mod duration;
mod function;
mod image;
mod ip;
mod json_patch;
mod lists;
mod named_formats;
mod names;
mod optional;
mod quantity;
#[allow(dead_code, reason = "the `images` and `pod-security` packs link to this file, and use the rest")]
mod reference;
mod regex;
mod sets;
mod special;
mod standard;
mod strings;
mod table;
mod template;
mod url;
mod url_syntax;
mod version;

pub(super) use function::Function;
pub(super) use standard::ADD;
pub(super) use table::{all, type_named};
