//! Mirroring gives a valid image with the same tag and digest, and a second run leaves that alone.
//!
//! The text is an image, and then sources and targets for `mirror`, all with spaces between.

use std::collections::BTreeMap;

use crate::images::reference::{Reference, prefix};
use crate::images::rewrite::Rewrite;

pub fn check(text: &str) {
    let words: Vec<&str> = text.split(' ').collect();
    let Some(image) = Reference::parse(words[0]) else { return };
    let in_full = Reference::parse(&format!("{}{}", image.name, image.version)).unwrap();
    assert_eq!(in_full, Reference { names_registry: true, ..image.clone() });

    let mirrors = words[1..].chunks_exact(2).map(|pair| (pair[0].to_owned(), pair[1].to_owned().into())).collect();
    let Ok(rewrite) = Rewrite::new(&mirrors, &BTreeMap::new()) else { return };
    let Some(written) = rewrite.apply(&image).known().unwrap() else { return };
    let mirrored = Reference::parse(&written).unwrap_or_else(|| panic!("`{written}` is not an image"));
    assert_eq!(mirrored.version, image.version);

    // Settings can ask for a second move: by a source inside a target, or by a target that turns out to be in `library`.
    let prefixes = |side: usize| words[1..].chunks_exact(2).filter_map(move |pair| prefix(pair[side]));
    let moves_on = prefixes(0).any(|source| prefixes(1).any(|target| source.starts_with(&format!("{target}/"))));
    if moves_on || mirrored.below("docker.io/library").is_some() && !written.contains("library") {
        return;
    }
    assert_eq!(rewrite.apply(&mirrored).known().unwrap().as_ref().unwrap_or(&written), &written);
}
