//! Reporting text that looks like an image, in places that were left alone.

use std::collections::BTreeSet;

use inlay_sdk::{Path, Resource};

use crate::guess::{ends_in_image, sure_image};
use crate::reference::Reference;
use crate::rewrite::Rewrite;
use crate::texts::Texts;

/// Notes each place outside `handled` that holds text like an image which the settings would change.
pub struct Misses<'a> {
    pub resource: &'a Resource,
    pub rewrite: &'a Rewrite,
    pub handled: &'a BTreeSet<Path>,
}

impl Misses<'_> {
    /// `label` is the nearest key or variable name above `value`. Few places need their `path` spelt out.
    pub fn note(&self, path: &dyn Fn() -> Path, label: &str, texts: &Texts) {
        match texts {
            Texts::Map(entries) => {
                for (key, entry) in entries {
                    let label = match key.as_str() {
                        Some("repository") => label,
                        Some("value") => texts.get("name").unwrap_or("value"),
                        key => key.unwrap_or_default(),
                    };
                    self.note(&|| path().key(key.as_str().unwrap_or_default()), label, entry);
                }
            }
            Texts::List(items) => {
                items.iter().enumerate().for_each(|(index, item)| self.note(&|| path().index(index), label, item));
            }
            Texts::Text(text) => {
                if let Some(word) = self.probable_image(label, text).filter(|_| !self.handled.contains(&path())) {
                    self.resource.note(path(), format!("`{word}` looks like an image, and was left alone"));
                }
            }
            Texts::Other => {}
        }
    }

    fn probable_image<'t>(&self, mut label: &'t str, text: &'t str) -> Option<&'t str> {
        let in_word = |byte: &u8| matches!(byte, b'-'..=b':' | b'@'..=b'Z' | b'_' | b'a'..=b'z');
        let mut end = 0;
        text.as_bytes().split(|byte| !in_word(byte)).find_map(|bytes| {
            end += bytes.len() + 1;
            let word = text.get(end - 1 - bytes.len()..end - 1).filter(|word| !word.is_empty())?;
            // In a command or an embedded file, the word before an image often says so.
            let label = std::mem::replace(&mut label, word).trim_end_matches([':', 's']);
            let is_labelled = ends_in_image(label) && (word.len() == text.len() || word.contains([':', '/']));
            if !is_labelled && !bytes.contains(&b'/') {
                return None;
            }
            let image = Reference::parse(word)?;
            let probable = is_labelled && !matches!(word, "true" | "false")
                || image.names_registry && !image.version.is_empty()
                || sure_image(label, word, self.rewrite).is_some();
            (probable && self.rewrite.apply(&image).known().is_some_and(|new| new.is_some_and(|new| new != word)))
                .then_some(word)
        })
    }
}
