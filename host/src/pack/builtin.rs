//! The packs inside the binary. Their sources are in `examples/packs/`.

use super::PackFile;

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
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, bytes)| PackFile::new(*bytes))
}

/// The names of the built-in packs.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}
