//! What must hold of inlay's parsers for any text. A property panics where it does not.
//!
//! The parsers are compiled from their own files, so that fuzzing builds nothing of wasmtime.

#![allow(dead_code, unused_imports, reason = "their owners use more of the borrowed modules than the properties do")]
#![allow(clippy::unwrap_used, reason = "a property fails by panicking")]

mod properties;

#[path = "../../../host/src"]
mod host {
    pub mod budget;
    pub mod diagnostic;
    pub mod manifest {
        pub mod stream;
    }
    pub mod pipeline {
        pub mod interpolation;
    }
    pub mod terminal;
    pub mod value;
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
    pub mod reference;
    pub mod rewrite;
}

// The borrowed modules look for each other at the top of the crate.
use helm_release::tree;
use host::yaml::{guard, number};
use host::{budget, diagnostic, terminal, value, yaml};
use images::reference;
pub use properties::{ALL, named};
