//! The packs inside the binary. Their sources are in `examples/packs/`.

use std::sync::OnceLock;

use super::file::PackFile;

/// Each with its name and its revision.
///
/// The revision is in the state of users' Releases, and a new one upgrades them. Raise it when the same settings
/// come to give other edits, and only then.
const BUILT_IN: &[(&str, u32, &[u8])] = &[
    ("helm-release", 1, include_bytes!("../../packs/helm-release.wasm")),
    ("images", 2, include_bytes!("../../packs/images.wasm")),
    ("omit", 1, include_bytes!("../../packs/omit.wasm")),
    ("patch-force", 1, include_bytes!("../../packs/patch-force.wasm")),
    ("pod-security", 1, include_bytes!("../../packs/pod-security.wasm")),
    ("set", 1, include_bytes!("../../packs/set.wasm")),
    ("tags", 1, include_bytes!("../../packs/tags.wasm")),
];

/// The built-in pack called `name`.
pub fn built_in(name: &str) -> Option<PackFile> {
    static DIGESTS: [OnceLock<String>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
    let index = built_in_names().position(|known| known == name)?;
    let (_, _, bytes) = BUILT_IN[index];
    Some(PackFile::embedded(bytes, &DIGESTS[index]))
}

/// The names of the built-in packs.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, ..)| *name)
}

/// The revision of the built-in pack called `name`.
pub fn built_in_revision(name: &str) -> Option<u32> {
    BUILT_IN.iter().find(|(known, ..)| *known == name).map(|(_, revision, _)| *revision)
}
