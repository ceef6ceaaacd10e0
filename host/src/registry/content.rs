//! Manifests and blobs by their digests: from the cache, or else from the registry.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::Read;

use serde::Deserialize;

use super::client::Client;
use super::{Digest, Reference};
use crate::base::diagnostic::Diagnostic;
use crate::cache::{self, Shelf};

/// The largest pack, or file of steps with all that it uses.
pub(super) const MAX_BYTES: usize = 128 << 20;
/// What the specification has registries take.
const MAX_MANIFEST_BYTES: usize = 4 << 20;

/// As much of an OCI manifest as inlay reads.
#[derive(Default, Deserialize)]
pub(super) struct Manifest {
    #[serde(default)]
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    pub media_type: String,
    pub digest: Digest,
    size: usize,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

impl Manifest {
    /// What is no manifest has no layers.
    pub(super) fn parse(bytes: &[u8]) -> Self {
        (bytes.len() <= MAX_MANIFEST_BYTES).then(|| serde_json::from_slice(bytes).ok()).flatten().unwrap_or_default()
    }
}

/// The repository of one reference. It is not spoken to while the cache has what is asked for.
pub(super) struct Repository<'a> {
    reference: &'a Reference,
    client: OnceCell<Result<Client<'a>, Diagnostic>>,
}

impl<'a> Repository<'a> {
    pub(super) fn of(reference: &'a Reference) -> Self {
        Self { reference, client: OnceCell::new() }
    }

    pub(super) fn client(&self) -> Result<&Client<'a>, Diagnostic> {
        self.client.get_or_init(|| Client::of(self.reference)).as_ref().map_err(Diagnostic::clone)
    }

    /// The bytes of a manifest.
    pub(super) fn manifest(&self, digest: &Digest) -> Result<Vec<u8>, Diagnostic> {
        self.checked(digest, |client| client.manifest(digest))
    }

    pub(super) fn blob(&self, layer: &Layer) -> Result<Vec<u8>, Diagnostic> {
        if layer.size > MAX_BYTES {
            return Err(Diagnostic::new(format!("`{}` is larger than {} MiB", self.reference, MAX_BYTES >> 20)));
        }
        self.checked(&layer.digest, |client| client.blob(&layer.digest, layer.size))
    }

    fn checked(
        &self,
        digest: &Digest,
        download: impl FnOnce(&Client<'a>) -> Result<Vec<u8>, Diagnostic>,
    ) -> Result<Vec<u8>, Diagnostic> {
        if let Some(bytes) = cached(digest.hex()).filter(|bytes| Digest::of(bytes) == *digest) {
            return Ok(bytes);
        }
        let bytes = download(self.client()?)?;
        if Digest::of(&bytes) != *digest {
            return Err(Diagnostic::new(format!("the bytes of `{}` do not match their digest", self.reference)));
        }
        Ok(bytes)
    }
}

/// The download called `name`. The caller checks it.
pub(super) fn cached(name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    cache::open(&Shelf::Downloads.folder()?.join(name))?.take(MAX_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Keeps a download as `name`. A cache that cannot be written costs only the next run's time.
pub(super) fn keep(name: &str, bytes: &[u8]) {
    if let Some(folder) = Shelf::Downloads.folder().filter(|_| cached(name).as_deref() != Some(bytes)) {
        _ = cache::store(&folder.join(name), |entry| entry.write_all(bytes));
    }
}
