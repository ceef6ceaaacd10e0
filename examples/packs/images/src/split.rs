//! An image that is written in several fields, such as `repository`, `image` and `version`.

use crate::evidence::is_in_registry;
use crate::label::Label;
use crate::reference::Reference;
use crate::rewrite::Rewrite;

/// The keys of the parts of a name, in the order in which they are joined.
const NAME_KEYS: [&[&str]; 3] = [&["registry", "hub", "imageRegistry"], &["repository", "repo"], &["image", "name"]];
const TAG_KEYS: [&str; 3] = ["tag", "version", "imageTag"];

/// Whether a field with this key may hold a part of an image.
pub fn is_part_key(key: &str) -> bool {
    NAME_KEYS.iter().any(|keys| keys.contains(&key)) || TAG_KEYS.contains(&key) || key == "digest"
}

/// An image that sibling fields make up.
pub struct Split<'a> {
    pub image: Reference,
    /// The key of the field that holds the start of its name. Only that one is changed.
    pub first: &'a str,
    /// The keys of all the fields that hold its name.
    pub keys: Vec<&'a str>,
    /// What the others add to the name.
    rest: String,
}

impl<'a> Split<'a> {
    /// The image among `fields`, which are the keys and the texts of a map called `outer`, if they make one.
    pub fn among(fields: &[(&'a str, &'a str)], outer: &str, rewrite: &Rewrite) -> Option<Self> {
        let find =
            |keys: &[&str]| keys.iter().find_map(|key| fields.iter().find(|it| it.0 == *key && !it.1.is_empty()));
        let mut parts: Vec<_> = NAME_KEYS.iter().filter_map(|keys| find(keys)).collect();
        let is_labelled = !parts.is_empty() && Label::of(outer) == Label::Image;
        // A `name` is mostly that of what the map describes.
        parts.retain(|(key, _)| *key != "name" || is_labelled);
        let (first, others) = parts.split_first()?;
        let is_whole = |text: &str| Reference::parse(text).is_none_or(|it| it.names_registry || !it.version.is_empty());
        if others.is_empty() && NAME_KEYS[0].contains(&first.0) || others.iter().any(|(_, text)| is_whole(text)) {
            return None;
        }
        let rest: String = others.iter().map(|(_, text)| format!("/{text}")).collect();
        let mut image = Reference::parse(&format!("{}{rest}", first.1.trim_end_matches('/')))?;
        let (tag, digest) = (find(&TAG_KEYS), find(&["digest"]));
        let has_image_key = parts.iter().any(|(key, _)| *key == "image");
        let is_sure = if others.is_empty() && has_image_key && tag.or(digest).is_none() {
            // It is one word, which is judged as any other.
            false
        } else if others.is_empty() && !first.1.contains('/') {
            is_labelled && first.0 == "repository" && tag.is_some()
        } else {
            is_labelled || has_image_key || (tag.is_some() || !others.is_empty()) && is_in_registry(&image, rewrite)
        };
        if !is_sure || !image.version.is_empty() {
            return None;
        }
        for (_, version) in tag.into_iter().chain(digest) {
            let is_digest = version.contains(':') && !version.contains('@');
            image.version += &format!("{}{version}", if is_digest { '@' } else { ':' });
        }
        Some(Self { image, first: first.0, keys: parts.iter().map(|(key, _)| *key).collect(), rest })
    }

    /// What the first field must hold for all to give `new`, unless another would have to change too.
    pub fn first_for<'n>(&self, new: &'n str) -> Option<&'n str> {
        new.strip_suffix(&self.image.version)?.strip_suffix(&self.rest)
    }
}
