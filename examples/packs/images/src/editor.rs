//! Rewriting the images of one object, and saying which stay upstream.

use std::collections::BTreeSet;

use inlay_sdk::{Kind, Output, Outputs, Path, Place, Resource, Result, log};

use crate::evidence::{Certainty, is_sure_argument};
use crate::label::Label;
use crate::reference::Reference;
use crate::rewrite::Rewrite;
use crate::search::{Found, Mention};
use crate::settings::{Leftovers, Settings};

pub const LEFT_UPSTREAM: &str = "left-upstream";
pub const NOT_PINNED: &str = "not-pinned";
/// What stands for an image that a webhook fills in. It takes no other word for that.
const FILLED_IN_LATER: &str = "auto";

pub struct Editor<'a> {
    pub resource: &'a Resource,
    pub settings: &'a Settings,
    pub rewrite: &'a Rewrite,
    pub outputs: Outputs,
    /// The places known to hold an image.
    pub handled: BTreeSet<Path>,
    /// The places to leave alone, with all that is below them.
    pub ignored: Vec<Path>,
}

impl Editor<'_> {
    fn is_taken(&self, path: &Path) -> bool {
        let below = |ignored: &Path| path.as_ref().strip_prefix(ignored.as_ref());
        self.handled.contains(path)
            || self.ignored.iter().filter_map(below).any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// Rewrites a place that is made for an image.
    pub fn field(mut self, place: Place) -> Result<Self> {
        if !matches!(place.value.kind(), Kind::Text | Kind::Unknown) || self.is_taken(&place.path) {
            return Ok(self);
        }
        let text = place.read::<String>()?;
        if place.value.kind() == Kind::Unknown
            && self.settings.leftovers == Leftovers::Block
            && !self.rewrite.takes_all()
        {
            self.resource.undecided(LEFT_UPSTREAM, &place.path);
        }
        if place.value.kind() == Kind::Unknown && self.settings.pin {
            self.resource.undecided(NOT_PINNED, &place.path);
        }
        let new = text.and_then(|text| match Reference::parse(text.trim()) {
            _ if text.is_empty() || text == FILLED_IN_LATER => None.into(),
            Some(image) => self.pinned(&place.path, (text.trim(), &image), true),
            None => {
                let message = format!("`{text}` is not an image reference, and was left alone");
                if self.settings.pin {
                    self.resource.violation(NOT_PINNED, &place.path, &message);
                }
                self.leave(&place.path, message);
                None.into()
            }
        });
        self.outputs = self.outputs.set_if_some(&place.path, new);
        self.handled.insert(place.path);
        Ok(self)
    }

    /// Rewrites an argument or an environment value, if it is an image or a flag whose value is one.
    pub fn argument(mut self, place: Place) -> Result<Self> {
        // An unknown here stays unknown either way, and is seldom an image.
        let text = (place.value.kind() == Kind::Text).then(|| place.read::<String>()).transpose()?;
        let Some(text) = text.and_then(Output::known) else { return Ok(self) };
        let (flag, value) = text.split_at(text.rfind('=').map_or(0, |equals| equals + 1));
        // A list is not one image, though its last item may follow an `=`.
        if !value.contains([':', '/'])
            || self.is_taken(&place.path)
            || self.settings.everywhere && flag.contains([',', ' ', '\n'])
        {
            return Ok(self);
        }
        let Some(image) = Reference::parse(value) else { return Ok(self) };
        let name = if flag.is_empty() { self.name_of(&place.path)? } else { flag.trim_end_matches('=').into() };
        let new = match name.known() {
            Some(name) if !is_sure_argument(&image, &name, self.rewrite) => return Ok(self),
            Some(name) if image.version.is_empty() && Label::of(&name) == Label::Prefix => {
                if self.settings.list && self.rewrite.changes(&image) {
                    self.resource
                        .note(&place.path, format!("`{value}` is a prefix, and the images below it are not listed"));
                }
                self.rewrite.apply(&image)
            }
            Some(_) => self.pinned(&place.path, (value, &image), !image.version.is_empty()),
            None if is_sure_argument(&image, "image", self.rewrite) => Output::unknown(),
            None => return Ok(self),
        };
        self.outputs = self.outputs.set_if_some(&place.path, new.map(|new| new.map(|new| flag.to_owned() + &new)));
        // What stands before the value may hold more.
        if flag.contains(',') && flag.contains([':', '/']) {
            self.leave(
                &place.path,
                format!("`{}` may hold more images, and was left alone", flag.trim_end_matches('=')),
            );
        }
        self.handled.insert(place.path);
        Ok(self)
    }

    /// The name of the variable at `path`, or the flag before the argument there. A secret one is not read.
    fn name_of(&self, path: &Path) -> Result<Output<String>> {
        let path = path.as_ref();
        let previous = || {
            let (list, index) = path.strip_suffix(']')?.rsplit_once('[')?;
            Some(Path::from(list).index(index.parse::<usize>().ok()?.checked_sub(1)?))
        };
        let named = path.strip_suffix(".value").map(|variable| Path::from(variable).key("name")).or_else(previous);
        match named.map(|path| self.resource.props().at(path)) {
            Some(name) if matches!(name.kind(), Kind::Text | Kind::Unknown) => name.read(),
            _ => Ok("".into()),
        }
    }

    /// Rewrites what is surely an image in any other text, if the step says so, and names the rest.
    pub fn text(mut self, Found { path, text, mentions }: Found<'_>) -> Self {
        if self.is_taken(&path) {
            return self;
        }
        let (mut pieces, mut end) = (Vec::new(), 0);
        for mention in &mentions {
            match self.in_place_of(&path, text, mention).known() {
                Some(Some(new)) => {
                    pieces.extend([text[end..mention.span.start].into(), Output::from(new)]);
                    end = mention.span.end;
                }
                Some(None) => {}
                None => pieces.push(Output::unknown()),
            }
        }
        if !pieces.is_empty() {
            pieces.push(text[end..].into());
            self.outputs = self.outputs.set(&path, Output::concat(pieces));
        }
        self
    }

    fn in_place_of(&self, path: &Path, text: &str, mention: &Mention<'_>) -> Output<Option<String>> {
        let Mention { span, image, certainty, split, is_undecided } = mention;
        if *is_undecided {
            return if self.settings.everywhere { Output::unknown() } else { None.into() };
        }
        let fits = |new: &String| split.as_ref().is_none_or(|split| split.first_for(new).is_some());
        if self.settings.everywhere
            && *certainty == Certainty::Yes
            && self.rewrite.apply(image).known().flatten().iter().all(fits)
        {
            let first =
                |new: String| split.as_ref().and_then(|it| it.first_for(&new)).map_or(new.clone(), str::to_owned);
            let is_whole = split.is_none() && !image.version.is_empty();
            return self.pinned(path, (&text[span.clone()], image), is_whole).map(|new| new.map(first));
        }
        let word = if split.is_some() { &image.to_string() } else { &text[span.clone()] };
        let is_same = self.rewrite.apply(image).known().flatten().is_some_and(|new| new == word);
        if self.rewrite.changes(image) && !is_same || self.is_unmirrored(image) {
            self.leave(path, format!("`{word}` looks like an image, and was left alone"));
        }
        None.into()
    }

    /// What takes the place of `image`, which surely is one. Unless it `is_whole`, its reader may add a tag to it.
    fn pinned(&self, path: &Path, (written, image): (&str, &Reference), is_whole: bool) -> Output<Option<String>> {
        let source = self.rewrite.replaced(image).filter(|source| self.settings.pin && !source.version.contains('@'));
        let digest =
            source.and_then(|source| self.digest_of(path, source, is_whole)).map(|digest| format!("@{digest}"));
        let new = self.rewritten(path, image, digest.as_deref().unwrap_or_default());
        let Some(digest) = digest else { return new };
        new.map(|new| Some(new.unwrap_or_else(|| written.to_owned()) + &digest))
    }

    fn digest_of(&self, path: &Path, mut source: Reference, is_whole: bool) -> Option<&String> {
        if !is_whole {
            self.resource.note(path, format!("`{source}` is not written whole here, so it cannot be pinned"));
            return None;
        }
        if source.version.is_empty() {
            source.version = ":latest".to_owned();
        }
        if self.settings.list {
            log(format!("pin {source}"));
        }
        let digest = self.settings.digests.get(&source.to_string());
        if digest.is_none() {
            self.resource.violation(NOT_PINNED, path, format!("`{source}` is not in inlay.lock: run `inlay lock`"));
        }
        digest
    }

    /// It is to be copied with this `@digest`, unless that is empty.
    fn rewritten(&self, path: &Path, image: &Reference, digest: &str) -> Output<Option<String>> {
        if self.is_unmirrored(image) {
            self.leave(path, format!("`{image}` has no mirror"));
        }
        if let Some((source, target)) = self.settings.list.then(|| self.rewrite.copy(image)).flatten() {
            log(format!("copy {source}{digest} {target}"));
        }
        self.rewrite.apply(image)
    }

    /// Where nothing may stay upstream, a registry that the step has forgotten counts too.
    fn is_unmirrored(&self, image: &Reference) -> bool {
        (self.settings.leftovers == Leftovers::Block || self.settings.list) && self.rewrite.overlooks(image)
    }

    fn leave(&self, path: &Path, message: String) {
        match self.settings.leftovers {
            Leftovers::Note => self.resource.note(path, message),
            Leftovers::Block => self.resource.violation(LEFT_UPSTREAM, path, message),
        }
    }
}
