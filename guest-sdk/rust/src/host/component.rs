//! The bindings that a component calls the host through.

#![allow(unsafe_code, missing_docs, reason = "generated bindings")]

wit_bindgen::generate!({ path: "wit", world: "pack" });

pub(crate) use self::inlay::pack::host::{Kind, fail, log};
