//! The packs inside the binary. Their sources are in `examples/packs/`.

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

/// A line for each: its name, the digest of its sources, and its own. A test holds these to the files.
const DIGESTS: &str = include_str!("../../packs/sources.sha256");

/// The built-in pack called `name`.
pub fn built_in(name: &str) -> Option<PackFile> {
    let (_, _, bytes) = BUILT_IN.iter().find(|(known, ..)| *known == name)?;
    let line = DIGESTS.lines().find(|line| line.split(' ').next() == Some(name))?;
    Some(PackFile::embedded(bytes, line.rsplit(' ').next()?))
}

/// The names of the built-in packs.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, ..)| *name)
}

/// The revision of the built-in pack called `name`.
pub fn built_in_revision(name: &str) -> Option<u32> {
    BUILT_IN.iter().find(|(known, ..)| *known == name).map(|(_, revision, _)| *revision)
}
