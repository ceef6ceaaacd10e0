//! A pack's bytes and their digest.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::base::diagnostic::Diagnostic;

/// The largest pack, in bytes. One that holds a Python interpreter has about 20 MB.
const MAX_PACK_BYTES: u64 = 128 << 20;

/// A pack's bytes, before anything in them has run.
pub struct PackFile {
    bytes: Cow<'static, [u8]>,
    digest: String,
}

impl PackFile {
    /// Reads a `.wasm` file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = read_at_most(path, MAX_PACK_BYTES + 1).map_err(|error| Diagnostic::unreadable(path, &error))?;
        if bytes.len() as u64 > MAX_PACK_BYTES {
            return Err(Diagnostic::new(format!("`{}` is larger than {} MiB", path.display(), MAX_PACK_BYTES >> 20)));
        }
        Ok(Self { digest: digest_of(&bytes), bytes: bytes.into() })
    }

    /// A pack that has been downloaded.
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { digest: digest_of(&bytes), bytes: bytes.into() }
    }

    /// A pack inside the binary, whose `digest` was recorded when it was built.
    pub(super) fn embedded(bytes: &'static [u8], digest: &str) -> Self {
        Self { digest: digest.to_owned(), bytes: bytes.into() }
    }

    /// The SHA-256 of the bytes, in hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn digest_of(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
