//! What must hold of inlay's parsers for any text. A property panics where it does not.
//!
//! The parsers are compiled from their own files, so that fuzzing builds nothing of wasmtime.

#![allow(dead_code, unused_imports, reason = "their owners use more of the borrowed modules than the properties do")]
#![allow(clippy::unwrap_used, reason = "a property fails by panicking")]

mod properties;

#[path = "../../../host/src/expression/mod.rs"]
mod expression;

#[path = "../../../host/src"]
mod host {
    pub mod base;
    pub mod model;
    pub mod steps {
        pub mod interpolation;
    }
    pub mod sys {
        pub mod limits;
        pub mod streams;
    }
    pub mod yaml;
}

#[path = "../../../examples/packs/helm-release/src"]
mod helm_release {
    pub mod assignment;
    pub mod tree;
    pub mod yaml;
}

#[path = "../../../examples/packs/images/src"]
mod images {
    #[allow(clippy::duplicate_mod, reason = "the pack and the host share this file, and each has its own type")]
    pub mod reference;
    pub mod rewrite;
}

// The borrowed modules look for each other at the top of the crate.
use helm_release::tree;
use host::yaml::{guard, number};
use host::{base, model, sys, yaml};
use images::reference;
pub use properties::{ALL, named};
