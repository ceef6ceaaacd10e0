//! An object as the API server shows it to admission policies.
//!
//! The server decodes an object into Go's types and encodes it again (`decoding`), which drops zero values, adds empty
//! structs and respells each `quantity`. It fills in `defaults`. Its own admission then adds to a Pod, and just before
//! validation an object gets its identity (`additions`). OpenAPI tells little of that, so tests hold the tables here
//! against a real server.
//!
//! What hangs on an unknown is unknown, and every value keeps its marks.

mod additions;
mod decoding;
mod defaults;
mod entries;
mod quantity;

pub use additions::{as_mutated, as_validated};
