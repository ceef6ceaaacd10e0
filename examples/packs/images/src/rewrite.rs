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

    /// Of the entries that cover `image`, the one with the longest version.
    fn replacement(&self, image: &Reference) -> Option<&Replacement> {
        let by_version = self.replacements.get(&image.name)?;
        let covering = image.covering_versions().into_iter().filter_map(|version| by_version.get_key_value(version));
        covering.max_by_key(|(version, _)| version.len()).map(|(_, replacement)| replacement)
    }

    /// The image after `replace` and then `mirror`, or `None` to leave it as it is.
    pub fn apply(&self, image: &Reference) -> Output<Option<String>> {
        match self.replacement(image) {
            None => self.mirror(image),
            Some(None) => Output::unknown(),
            Some(Some((text, new))) => {
                let kept = if new.version.is_empty() { image.version.as_str() } else { "" };
                let new = Reference { version: new.version.clone() + kept, ..new.clone() };
                self.mirror(&new).map(|mirrored| Some(mirrored.unwrap_or_else(|| format!("{text}{kept}"))))
            }
        }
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
    let registry = image.registry().replace(['[', ']'], "").replace(':', "-");
    format!("/{}{}", registry.trim_matches('-'), &image.name[image.registry().len()..])
}
