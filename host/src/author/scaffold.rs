//! Making a new pack.

use std::path::Path;

use anyhow::Context;

use super::language::Language;
use super::replace::replace_file;
use super::templates;
use crate::base::diagnostic::Diagnostic;
use crate::sys::files::folder_of;

/// Makes `folder`, with the teaching pack of `language` under the folder's name, its cases and the SDK.
///
/// The folder appears whole or not at all.
pub fn create(folder: &Path, language: Language) -> anyhow::Result<()> {
    if folder.symlink_metadata().is_ok() {
        let taken = Diagnostic::new(format!("`{}` exists already", folder.display()));
        return Err(taken.hint("choose another name").into());
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    if !is_pack_name(&name) {
        let hint = "start with a letter, and go on with letters, digits, `-` and `_`";
        return Err(Diagnostic::new(format!("`{name}` cannot be a pack's name")).hint(hint).into());
    }

    let cannot = || format!("cannot make `{}`", folder.display());
    let parent = folder_of(folder);
    // Staged in the nearest folder that exists, so that a failure leaves none of those on the way either.
    let nearest = parent.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(Path::new("."));
    let staging = tempfile::TempDir::with_prefix_in(".inlay-new-", nearest).with_context(cannot)?;
    let staged = staging.path().join(&*name);
    for (path, text) in templates::pack(language) {
        replace_file(&staged.join(path), text.replace(templates::PLACEHOLDER, &name).as_bytes())?;
    }
    templates::vendor(language, &staged)?;
    std::fs::create_dir_all(parent).with_context(cannot)?;
    std::fs::rename(&staged, folder).with_context(cannot)
}

fn is_pack_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_'))
}
