//! The packs inside the binary. Their sources are in `examples/packs/`.

use std::sync::OnceLock;

use super::file::PackFile;

const BUILT_IN: &[(&str, &[u8])] = &[
    ("helm-release", include_bytes!("../../packs/helm-release.wasm")),
    ("images", include_bytes!("../../packs/images.wasm")),
    ("omit", include_bytes!("../../packs/omit.wasm")),
    ("patch-force", include_bytes!("../../packs/patch-force.wasm")),
    ("pod-security", include_bytes!("../../packs/pod-security.wasm")),
    ("set", include_bytes!("../../packs/set.wasm")),
];

/// The built-in pack called `name`.
pub fn built_in(name: &str) -> Option<PackFile> {
    static DIGESTS: [OnceLock<String>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
    let index = built_in_names().position(|known| known == name)?;
    let (_, bytes) = BUILT_IN[index];
    Some(PackFile::embedded(bytes, &DIGESTS[index]))
}

/// The names of the built-in packs.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}
