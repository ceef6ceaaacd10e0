//! Packs on wasmtime.
//!
//! The caller gets a [`PackFile`] from disk or from [`built_in`], and can check its digest before anything in it runs.
//! [`Pack::load`] then compiles it, or finds it in the cache, links it to the host's interface
//! and asks it to describe itself. From then on any thread may call [`Pack::transform`], which blocks.
//!
//! There are three lifetimes. An engine is built once for the process, a pack is compiled and linked once for the
//! process, and every call gets a fresh instance, so no call can leave anything for the next. An instance reaches the
//! host only through `guest`, which passes each request to [`crate::model::call`]. What it may use is set in `sandbox`
//! and enforced by `limiter`.
//!
//! A file that is no usable pack is bad input, and so a `Diagnostic`. A call that ends badly is a [`Failure`]: its
//! edits are dropped, and the pack can be called again. Trouble with the cache is never an error.

mod bindings;
mod builtin;
mod cache;
mod cancellation;
mod description;
mod engine;
mod failure;
mod file;
mod guest;
mod limiter;
mod linked;
mod loaded;
mod sandbox;
mod settings;

pub use self::builtin::{built_in, built_in_names, built_in_revision};
pub use self::cancellation::Cancellation;
pub use self::engine::calls_at_once;
pub use self::failure::{Failed, Failure};
pub use self::file::PackFile;
pub use self::loaded::Pack;
pub use self::sandbox::Limits;
