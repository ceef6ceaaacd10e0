//! The files of `host/templates`, most of which are links to the teaching packs, the SDKs and the contract.

use std::path::Path;

use super::language::Language;
use super::replace::replace_file;

/// The folder of a pack that inlay fills and may overwrite.
pub(super) const VENDOR: &str = ".inlay";

/// The name that the templates' pack has.
pub(super) const PLACEHOLDER: &str = "teaching";

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

/// A path and its text.
type File = (&'static str, &'static str);

fn files_in(folder: String) -> impl Iterator<Item = File> {
    FILES.iter().filter_map(move |(path, text)| Some((path.strip_prefix(&folder)?, *text)))
}

/// The files that an author starts from.
pub(super) fn pack(language: Language) -> impl Iterator<Item = File> {
    files_in(format!("{}/pack/", language.folder())).chain(files_in("shared/".to_owned()))
}

/// The SDK and the contract, relative to [`VENDOR`].
pub(super) fn sdk(language: Language) -> impl Iterator<Item = File> {
    files_in(format!("{}/vendor/", language.folder()))
}

/// Puts this binary's SDK into a pack's folder.
pub(super) fn vendor(language: Language, folder: &Path) -> anyhow::Result<()> {
    for (path, text) in sdk(language) {
        let path = folder.join(VENDOR).join(path);
        // What npm installed from another lock file is not the toolchain that this SDK needs.
        if path.ends_with("package-lock.json") && std::fs::read_to_string(&path).is_ok_and(|old| old != text) {
            let _ = std::fs::remove_dir_all(path.with_file_name("node_modules"));
        }
        replace_file(&path, text.as_bytes())?;
    }
    Ok(())
}
