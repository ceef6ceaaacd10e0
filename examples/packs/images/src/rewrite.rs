//! What the settings make of one image.

use std::collections::BTreeMap;

use inlay_sdk::{Error, Output, Result, bail};

use crate::reference::{Reference, prefix};

/// The `mirror` key for every registry that has no entry of its own.
const ANY_REGISTRY: &str = "*";

/// The `mirror` and `replace` settings, parsed. A target that is `None` is unknown.
pub struct Rewrite {
    mirrors: Vec<Mirror>,
    /// By the name of the old image, and then by its version.
    replacements: BTreeMap<String, BTreeMap<String, Replacement>>,
}

/// The new image as it was written and as it reads.
type Replacement = Option<(String, Reference)>;

struct Mirror {
    /// A prefix in full, or nothing for any registry.
    source: Option<String>,
    /// The target as it was written, and in full.
    target: Option<(String, String)>,
}

impl Rewrite {
    pub fn new(mirror: &BTreeMap<String, Output<String>>, replace: &BTreeMap<String, Output<String>>) -> Result<Self> {
        let full = |text: &str| {
            prefix(text).ok_or_else(|| Error::msg(format!("`{text}` in `mirror` is not a registry or a prefix")))
        };
        let image = |text: &str| {
            Reference::parse(text).ok_or_else(|| Error::msg(format!("`{text}` in `replace` is not an image")))
        };
        let mut rewrite = Self { mirrors: Vec::new(), replacements: BTreeMap::new() };
        for (source, target) in mirror {
            let source = (source != ANY_REGISTRY).then(|| full(source)).transpose()?;
            let target = target.clone().known().map(|text| full(&text).map(|full| (text, full))).transpose()?;
            rewrite.mirrors.push(Mirror { source, target });
        }
        for (old, new) in replace {
            let new = new.clone().known().map(|text| image(&text).map(|image| (text, image))).transpose()?;
            let old = image(old)?;
            rewrite.replacements.entry(old.name).or_default().insert(old.version, new);
        }
        rewrite.refuse_chains()?;
        Ok(rewrite)
    }

    /// A prefix that is both a source and another's target could not be told from one already mirrored.
    fn refuse_chains(&self) -> Result<()> {
        for Mirror { source, target } in &self.mirrors {
            let moved = target.as_ref().map(|(_, full)| full) != source.as_ref();
            if let Some(source) = source.as_ref().filter(|source| moved && self.targets().any(|full| full == *source)) {
                bail!("`{source}` is both a source and a target in `mirror`");
            }
        }
        Ok(())
    }

    fn targets(&self) -> impl Iterator<Item = &str> {
        self.mirrors.iter().filter_map(|mirror| mirror.target.as_ref().map(|(_, full)| full.as_str()))
    }

    /// Whether a setting other than `*` speaks of this image.
    pub fn names(&self, image: &Reference) -> bool {
        self.mirrors.iter().filter_map(|mirror| mirror.source.as_ref()).any(|source| image.below(source).is_some())
            || self.replacement(image).is_some()
    }

    /// Whether `image` is sure to get another name.
    pub fn changes(&self, image: &Reference) -> bool {
        self.apply(image).known().flatten().is_some()
    }

    /// Whether every registry has a mirror.
    pub fn takes_all(&self) -> bool {
        self.mirrors.iter().any(|mirror| mirror.source.is_none())
    }

    /// Whether there are mirrors, and none speaks of what `image` is replaced with, as its source or as its target.
    pub fn overlooks(&self, image: &Reference) -> bool {
        let Some(image) = self.replaced(image) else { return false };
        let mut prefixes = self.mirrors.iter().filter_map(|mirror| mirror.source.as_deref()).chain(self.targets());
        !self.mirrors.is_empty() && !self.takes_all() && prefixes.all(|prefix| image.below(prefix).is_none())
    }

    /// What must be copied where for `image` to be pulled from its mirror.
    pub fn copy(&self, image: &Reference) -> Option<(Reference, String)> {
        let source = self.replaced(image)?;
        let target = self.mirror(&source).known()??;
        Some((source, target))
    }

    /// `image` after `replace`, unless that is unknown.
    pub fn replaced(&self, image: &Reference) -> Option<Reference> {
        let Some(replacement) = self.replacement(image) else { return Some(image.clone()) };
        let (_, new) = replacement.as_ref()?;
        let version = if new.version.is_empty() { &image.version } else { &new.version };
        Some(Reference { version: version.clone(), ..new.clone() })
    }

    /// Of the entries that cover `image`, the one with the longest version.
    fn replacement(&self, image: &Reference) -> Option<&Replacement> {
        let by_version = self.replacements.get(&image.name)?;
        let covering = image.covering_versions().into_iter().filter_map(|version| by_version.get_key_value(version));
        covering.max_by_key(|(version, _)| version.len()).map(|(_, replacement)| replacement)
    }

    /// The image after `replace` and then `mirror`, or `None` to leave it as it is.
    pub fn apply(&self, image: &Reference) -> Output<Option<String>> {
        let Some(new) = self.replaced(image) else { return Output::unknown() };
        let as_written = self.replacement(image).into_iter().flatten().next();
        let replaced = as_written
            .map(|(text, own)| if own.version.is_empty() { format!("{text}{}", new.version) } else { text.clone() });
        self.mirror(&new).map(|mirrored| mirrored.or(replaced))
    }

    /// The longest prefix decides. If that is a target, the image is mirrored already.
    fn mirror(&self, image: &Reference) -> Output<Option<String>> {
        let matches = self.mirrors.iter().filter_map(|mirror| match &mirror.source {
            Some(source) => Some((source.len(), image.below(source)?.to_owned(), mirror)),
            None => Some((0, as_folders(image), mirror)),
        });
        let Some((length, rest, mirror)) = matches.max_by_key(|(length, ..)| *length) else { return None.into() };
        if self.targets().any(|target| target.len() >= length && image.below(target).is_some()) {
            return None.into();
        }
        // Any target that is unknown may turn out to hold the image already.
        match mirror.target.as_ref().filter(|_| self.mirrors.iter().all(|mirror| mirror.target.is_some())) {
            Some((target, full)) => {
                // A registry alone is no image, so the image keeps its last folder there.
                let last = &image.name[image.name.rfind('/').unwrap_or_default()..];
                let rest = if rest.is_empty() && !full.contains('/') { last } else { &rest };
                Some(format!("{}{rest}{}", target.trim_end_matches('/'), image.version)).into()
            }
            None => Output::unknown(),
        }
    }
}

/// The name below a mirror of every registry. A folder has no colons or brackets, and no dash at either end.
fn as_folders(image: &Reference) -> String {
    let registry = image.registry().replace(['[', ']'], "").replace(':', "-").to_ascii_lowercase();
    format!("/{}{}", registry.trim_matches('-'), &image.name[image.registry().len()..])
}
