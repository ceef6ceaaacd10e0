//! Packs and files of steps in OCI registries.
//!
//! `inlay push` gives an [`Artifact`] to a registry, and `inlay lock` writes the digest of each tag into a [`Lock`].
//! A run then asks only for digests: [`pull`] takes them from the cache or else from the registry, and checks the
//! bytes either way before anything reads them. With a [`Key`], the digest must have cosign's signature first.
//!
//! Only `client` speaks to the network. Its errors hold none of a server's words, which could echo a credential.

mod artifact;
mod bundle;
mod client;
mod content;
mod lock;
mod reference;
mod signature;

pub use self::artifact::{Artifact, pull, push};
pub use self::bundle::{Bundle, Unpacked, without_detours};
pub use self::client::resolve;
pub use self::lock::Lock;
pub use self::reference::{Digest, Reference, SCHEME};
pub use self::signature::Key;
