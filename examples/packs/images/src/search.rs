//! Finding images in all the text of an object.

use std::ops::Range;

use inlay_sdk::Path;

use crate::evidence::{Certainty, certainty};
use crate::label::takes_bare_image;
use crate::reference::Reference;
use crate::rewrite::Rewrite;
use crate::split::{Split, is_part_key};
use crate::texts::Texts;
use crate::words::{Word, each_word};

/// kubectl's own record of an object. It must stay as it was written.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// One text of an object, and the images in it.
pub struct Found<'a> {
    pub path: Path,
    pub text: &'a str,
    /// In order.
    pub mentions: Vec<Mention<'a>>,
}

/// One image in a text.
pub struct Mention<'a> {
    /// The bytes that hold it, or the start of its name.
    pub span: Range<usize>,
    pub image: Reference,
    pub certainty: Certainty,
    /// The fields that it is made up of, if it is.
    pub split: Option<Split<'a>>,
    /// Whether an unknown beside it decides what it is.
    pub is_undecided: bool,
}

/// Each text in `object` that holds an image, or may.
pub fn search<'a>(object: &'a Texts<'a>, rewrite: &Rewrite) -> Vec<Found<'a>> {
    let mut search = Search { rewrite, found: Vec::new() };
    search.value(object, &Path::default, ("", ""));
    search.found
}

struct Search<'a, 'r> {
    rewrite: &'r Rewrite,
    found: Vec<Found<'a>>,
}

impl<'a> Search<'a, '_> {
    /// `names` are those of the nearest key, variable or flag, and of what holds that. Few places need their `path`.
    fn value(&mut self, value: &'a Texts<'a>, path: &dyn Fn() -> Path, names: (&'a str, &'a str)) {
        match value {
            Texts::Map(entries) => self.map(value, entries, path, names),
            Texts::List(items) => {
                let mut flag = None;
                for (index, item) in items.iter().enumerate() {
                    self.value(item, &|| path().index(index), flag.map_or(names, |flag| (flag, names.0)));
                    flag = item.as_str().filter(|text| text.starts_with('-') && !text.contains('='));
                }
            }
            Texts::Text(text) => {
                let mentions = self.in_text(text, names);
                self.add(path, text, mentions);
            }
            Texts::Other => {}
        }
    }

    fn map(
        &mut self,
        map: &'a Texts<'a>,
        entries: &'a [(Texts<'a>, Texts<'a>)],
        path: &dyn Fn() -> Path,
        names: (&'a str, &'a str),
    ) {
        let entries = || entries.iter().map(|(key, entry)| (key.as_str().unwrap_or_default(), entry));
        let parts: Vec<_> = entries().filter(|(key, _)| is_part_key(key)).collect();
        let parts = || parts.iter().copied();
        let is_candidate = parts().any(|(key, _)| !["name", "version"].contains(&key));
        let fields: Vec<_> =
            parts().filter(|_| is_candidate).filter_map(|(key, it)| Some((key, it.as_str()?))).collect();
        let mut split = Split::among(&fields, names.0, self.rewrite);
        let keys = split.as_ref().map(|split| split.keys.clone()).unwrap_or_default();
        let has_unknown_name =
            parts().any(|(key, entry)| !["tag", "version", "digest"].contains(&key) && entry.is_unknown());
        for (key, entry) in entries().filter(|(key, _)| *key != LAST_APPLIED) {
            let (path, before) = (|| path().key(key), self.found.len());
            if let (Some(split), Some(text)) = (split.take_if(|split| split.first == key), entry.as_str()) {
                self.add(&path, text, vec![Mention::of_split(0..text.len(), split)]);
            } else if key == "value" && has_unknown_name {
                self.value(entry, &path, ("image", ""));
            } else if !keys.contains(&key) {
                let name = if key == "value" { map.get("name").unwrap_or(key) } else { key };
                self.value(entry, &path, (name, names.0));
            }
            if has_unknown_name && (key == "value" || is_part_key(key)) {
                let mentions = self.found[before..].iter_mut().flat_map(|found| &mut found.mentions);
                mentions.for_each(|mention| mention.is_undecided = true);
            }
        }
    }

    fn add(&mut self, path: &dyn Fn() -> Path, text: &'a str, mentions: Vec<Mention<'a>>) {
        if !mentions.is_empty() {
            self.found.push(Found { path: path(), text, mentions });
        }
    }

    fn in_text(&self, text: &'a str, names: (&'a str, &'a str)) -> Vec<Mention<'a>> {
        // An example must stay as it is, since its owner may check that.
        if is_plain(text) && !takes_bare_image(names.0) || names.0.starts_with("_example") {
            return Vec::new();
        }
        let (mut mentions, mut parts) = (Vec::new(), Vec::new());
        each_word(text, names, &mut |word| {
            if let Some(mention) = self.mention(&word, text) {
                mentions.push(mention);
            }
            if word.is_value && !word.is_part && is_part_key(word.names.0) {
                parts.push(word);
            }
        });
        parts.sort_by_key(|word| word.block);
        for siblings in parts.chunk_by(|one, other| one.block == other.block) {
            let fields: Vec<_> = siblings.iter().map(|word| (word.names.0, word.text)).collect();
            let Some(split) = Split::among(&fields, siblings[0].names.1, self.rewrite) else { continue };
            let own: Vec<_> = siblings.iter().filter(|word| split.keys.contains(&word.names.0)).collect();
            mentions.retain(|mention| own.iter().all(|word| word.start != mention.span.start));
            if let Some(first) = own.iter().find(|word| word.names.0 == split.first) {
                mentions.push(Mention::of_split(first.start..first.start + first.text.len(), split));
            }
        }
        mentions.sort_by_key(|mention| mention.span.start);
        mentions
    }

    fn mention(&self, word: &Word<'a>, text: &str) -> Option<Mention<'a>> {
        let is_alone = word.is_value || word.text.len() == text.len();
        let may_be_one = !is_plain(word.text) || is_alone && takes_bare_image(word.names.0);
        if !may_be_one {
            return None;
        }
        let named = ["oci://", "docker://"].iter().find_map(|scheme| word.text.strip_prefix(scheme));
        let written = named.unwrap_or(word.text);
        let image = Reference::parse(if word.is_part { written.trim_matches([':', '/', '-', '@']) } else { written })?;
        let mut certainty = certainty(&image, word.names, self.rewrite);
        if word.is_part || named.is_some() {
            certainty = certainty.min(Certainty::Perhaps);
        }
        let span = word.start..word.start + word.text.len();
        (certainty > Certainty::No).then_some(Mention { span, image, certainty, split: None, is_undecided: false })
    }
}

/// Whether `text` has neither a folder nor a tag.
fn is_plain(text: &str) -> bool {
    !text.bytes().any(|byte| byte == b'/' || byte == b':')
}

impl<'a> Mention<'a> {
    fn of_split(span: Range<usize>, split: Split<'a>) -> Self {
        Self { span, image: split.image.clone(), certainty: Certainty::Yes, split: Some(split), is_undecided: false }
    }
}
