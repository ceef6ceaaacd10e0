//! Making a new pack.

use std::path::Path;

use anyhow::Context;

use super::{Language, replace_file, templates};
use crate::base::diagnostic::Diagnostic;

/// Makes `folder`, with the teaching pack of `language` under the folder's name, its cases and the SDK.
///
/// The folder appears whole or not at all.
pub fn create(folder: &Path, language: Language) -> anyhow::Result<()> {
    if folder.symlink_metadata().is_ok() {
        Err(Diagnostic::new(format!("`{}` exists already", folder.display())).hint("choose another name"))?;
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(allowed) {
        let hint = "start with a letter, and go on with letters, digits, `-` and `_`";
        Err(Diagnostic::new(format!("`{name}` cannot be a pack's name")).hint(hint))?;
    }

    let cannot = || format!("cannot make `{}`", folder.display());
    let parent = folder.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    // Staged in the nearest folder that exists, so that a failure leaves none of those on the way either.
    let nearest = parent.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(Path::new("."));
    let staging = tempfile::TempDir::with_prefix_in(".inlay-new-", nearest).with_context(cannot)?;
    let staged = staging.path().join(&*name);
    for (path, text) in templates::pack(language) {
        replace_file(&staged.join(path), text.replace(templates::PLACEHOLDER, &name).as_bytes())?;
    }
    templates::vendor(language, &staged)?;
    std::fs::create_dir_all(parent).and_then(|()| std::fs::rename(&staged, folder)).with_context(cannot)
}
