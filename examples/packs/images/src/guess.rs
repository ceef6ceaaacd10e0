//! Telling images from other text, in places that are not made for images.

use std::collections::BTreeSet;

use inlay_sdk::{Path, Resource};
use serde_json::Value as Json;

use crate::reference::Reference;
use crate::rewrite::Rewrite;

/// Domains that serve only images, so that `*` can claim text that starts with one.
const REGISTRY_DOMAINS: [&str; 11] = [
    "docker.io",
    "quay.io",
    "ghcr.io",
    "gcr.io",
    "registry.k8s.io",
    "public.ecr.aws",
    "mcr.microsoft.com",
    "nvcr.io",
    "registry.gitlab.com",
    "azurecr.io",
    "pkg.dev",
];

/// `text` as an image, if it surely is one. `label` is the flag or the variable that it is the value of.
///
/// Shape alone is not enough: the taint `example.com/role:NoSchedule` is a valid image reference.
pub fn sure_image(label: &str, text: &str, rewrite: &Rewrite) -> Option<Reference> {
    let image = Reference::parse(text)?;
    let registry = format!(".{}", image.registry());
    let known = REGISTRY_DOMAINS.iter().any(|domain| registry.ends_with(&format!(".{domain}")));
    let by_registry = image.names_registry && (known || rewrite.names(&image));
    let by_label = label.to_ascii_lowercase().ends_with("image") && !image.version.is_empty();
    (by_registry || by_label).then_some(image)
}

/// Notes each place outside `handled` that holds text like an image which the settings would change.
pub struct Misses<'a> {
    pub resource: &'a Resource,
    pub rewrite: &'a Rewrite,
    pub handled: &'a BTreeSet<Path>,
}

impl Misses<'_> {
    /// `label` is the nearest key or variable name above `value`.
    pub fn note(&self, path: &Path, label: &str, value: &Json) {
        match value {
            Json::Object(entries) if entries.contains_key("fn::secret") => {}
            Json::Object(entries) => {
                for (key, entry) in entries {
                    let label = match key.as_str() {
                        "repository" => label,
                        "value" => entries.get("name").and_then(Json::as_str).unwrap_or(key),
                        _ => key,
                    };
                    self.note(&path.key(key), label, entry);
                }
            }
            Json::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| self.note(&path.index(index), label, item));
            }
            Json::String(text) if !self.handled.contains(path) => {
                if let Some(word) = self.probable_image(label, text) {
                    self.resource.note(path, format!("`{word}` looks like an image, and was left alone"));
                }
            }
            _ => {}
        }
    }

    fn probable_image<'t>(&self, label: &'t str, text: &'t str) -> Option<&'t str> {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || "./:@_-".contains(letter);
        let words = text.split(|letter| !in_word(letter)).filter(|word| !word.is_empty());
        // In a command or an embedded file, the word before an image often says so.
        let labels = std::iter::once(label).chain(words.clone());
        words.zip(labels).find_map(|(word, label)| {
            let label = label.trim_end_matches([':', 's']).to_ascii_lowercase();
            let whole = word.len() == text.len();
            let shaped = word.contains([':', '/']);
            if !(whole || shaped) {
                return None;
            }
            let image = Reference::parse(word)?;
            let probable = label.ends_with("image") && !matches!(word, "true" | "false")
                || image.names_registry && !image.version.is_empty()
                || sure_image(&label, word, self.rewrite).is_some();
            (probable && self.rewrite.apply(&image).known().is_some_and(|new| new.is_some_and(|new| new != word)))
                .then_some(word)
        })
    }
}
