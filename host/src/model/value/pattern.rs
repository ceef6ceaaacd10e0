//! Paths as users write them: Pulumi property paths, plus `[name=web]`, roots such as `$pod`, and steps into files.

use std::fmt;
use std::str::FromStr;

use super::{MAX_DEPTH, Path, Segment};

/// The longest path, in bytes.
const MAX_LENGTH: usize = 16 * 1024;
const CONTAINERS: &str = "$containers";

/// A starting point whose place depends on the kind of resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// `$pod`: a workload's pod spec.
    Pod,
    /// `$podMetadata`: the metadata of a workload's pods.
    PodMetadata,
    /// `$self`: the place of a step's `each` that a call is for.
    Place,
}

/// How to read a file that is held as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.$yaml`.
    Yaml,
    /// `.$json`.
    Json,
}

impl Format {
    /// How a path writes it.
    pub fn step(self) -> &'static str {
        if self == Self::Yaml { "$yaml" } else { "$json" }
    }

    /// How a message names it.
    pub fn name(self) -> &'static str {
        if self == Self::Yaml { "YAML" } else { "JSON" }
    }
}

/// One step of a [`Pattern`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// One key or index, which need not exist yet.
    Exact(Segment),
    /// `[*]`: every existing item or entry.
    Each,
    /// `[field=text]`: the existing list items whose field reads so.
    Where {
        /// The key to look at in each item.
        field: String,
        /// What it must be.
        text: String,
    },
    /// Each of a pod spec's lists of containers. `$containers` is `$pod`, this, and then `[*]` or a filter.
    ContainerLists,
    /// The content of the file that the text here is.
    File(Format),
}

/// A path that may name any number of places.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// Where it starts, if not at the top.
    pub anchor: Option<Anchor>,
    /// The steps from there.
    pub selectors: Vec<Selector>,
}

/// Why a path does not parse. It never quotes the path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(&'static str);

impl Pattern {
    /// The one place that this pattern names, unless it has an anchor, `[*]` or a filter.
    pub fn exact(&self) -> Option<Path> {
        Some(self.exact_start()).filter(|start| self.anchor.is_none() && start.len() == self.selectors.len())
    }

    /// Its steps up to the first that is not exact.
    pub fn exact_start(&self) -> Path {
        let segments = self.selectors.iter().map_while(|selector| match selector {
            Selector::Exact(segment) => Some(segment.clone()),
            _ => None,
        });
        segments.collect()
    }

    /// The pattern that follows `start` and then `rest`.
    pub fn below(start: &[Segment], rest: &[Selector]) -> Self {
        let start = start.iter().cloned().map(Selector::Exact);
        Self { anchor: None, selectors: start.chain(rest.iter().cloned()).collect() }
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    /// The empty text is the path of the value itself.
    fn from_str(text: &str) -> Result<Self, PatternError> {
        if text.len() > MAX_LENGTH {
            return Err(PatternError("it is longer than 16 KiB"));
        }
        let mut pattern = Self::default();
        let mut rest = text;
        while !rest.is_empty() {
            let first = rest.len() == text.len();
            if !first && rest.starts_with(".[") {
                rest = &rest[1..];
            }
            if let Some(inside) = rest.strip_prefix('[') {
                let (selector, after) = bracketed(inside)?;
                if text[..text.len() - rest.len()] == *CONTAINERS {
                    if matches!(selector, Selector::Exact(_)) {
                        return Err(PatternError("`$containers` takes a filter such as `[name=web]`, but no index"));
                    }
                    pattern.selectors.pop();
                }
                pattern.selectors.push(selector);
                rest = after;
                continue;
            }
            if !first {
                rest = rest.strip_prefix('.').ok_or(PatternError("expected `.` or `[` after `]`"))?;
            }
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            match name {
                "$pod" if first => pattern.anchor = Some(Anchor::Pod),
                "$podMetadata" if first => pattern.anchor = Some(Anchor::PodMetadata),
                "$self" if first => pattern.anchor = Some(Anchor::Place),
                CONTAINERS if first => {
                    pattern =
                        Self { anchor: Some(Anchor::Pod), selectors: vec![Selector::ContainerLists, Selector::Each] };
                }
                _ if first && name.starts_with('$') => {
                    return Err(PatternError(
                        "only `$pod`, `$podMetadata`, `$containers` and `$self` may start a path with `$`",
                    ));
                }
                "$yaml" => pattern.selectors.push(Selector::File(Format::Yaml)),
                "$json" => pattern.selectors.push(Selector::File(Format::Json)),
                _ => pattern.selectors.push(bare(name)?),
            }
            rest = after;
        }
        if pattern.selectors.len() > MAX_DEPTH {
            return Err(PatternError("it has more than 200 steps"));
        }
        Ok(pattern)
    }
}

fn bare(name: &str) -> Result<Selector, PatternError> {
    match name {
        "" => Err(PatternError("a key is missing before or after a `.`")),
        "*" => Ok(Selector::Each),
        // `annotations.example.com/team` would quietly make a map called `example`.
        _ if name.contains(['/', ']', '"', '\'', '\\', '*', '=']) || name.contains(char::is_whitespace) => Err(
            PatternError(r#"a key with punctuation or spaces goes in brackets, as in `labels["example.com/team"]`"#),
        ),
        _ => Ok(Selector::Exact(name.into())),
    }
}

/// Parses what follows a `[`, up to and including its `]`.
fn bracketed(text: &str) -> Result<(Selector, &str), PatternError> {
    let (head, rest) = word(text, &[']', '='])?;
    let (selector, rest) = match (head, rest.strip_prefix('=')) {
        (head, Some(rest)) => {
            let (text, rest) = word(rest, &[']'])?;
            (Selector::Where { field: head.into_text()?, text: text.into_text()? }, rest)
        }
        (Word::Quoted(key), None) => (Selector::Exact(Segment::Key(key)), rest),
        (Word::Bare("*"), None) => (Selector::Each, rest),
        (Word::Bare(digits), None) => {
            let index = digits
                .parse::<u32>()
                .map_err(|_| PatternError(r#"brackets hold an index, `*`, `field=text` or a key in double quotes"#))?;
            (Selector::Exact(Segment::Index(index as usize)), rest)
        }
    };
    Ok((selector, rest.strip_prefix(']').ok_or(PatternError("a `[` is not closed"))?))
}

enum Word<'a> {
    Bare(&'a str),
    Quoted(String),
}

impl Word<'_> {
    fn into_text(self) -> Result<String, PatternError> {
        match self {
            Self::Quoted(text) => Ok(text),
            // `[name==web]`, `[name!=web]` and `[name='web']` would quietly match nothing.
            Self::Bare(text) if text.is_empty() || text.contains(['=', '!', '\'', '*', '@', '?']) => {
                Err(PatternError(r#"a filter is written `[name=web]` or `[name="web"]`"#))
            }
            Self::Bare(text) => Ok(text.to_owned()),
        }
    }
}

fn word<'a>(text: &'a str, ends: &[char]) -> Result<(Word<'a>, &'a str), PatternError> {
    let text = text.trim_start();
    if !text.starts_with('"') {
        let (bare, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return Ok((Word::Bare(bare.trim_end()), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    match strings.next() {
        Some(Ok(quoted)) => Ok((Word::Quoted(quoted), text[strings.byte_offset()..].trim_start())),
        _ => Err(PatternError("a quoted key is not closed, or has an escape that JSON lacks")),
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A resource has one pod spec, so the way there goes without saying.
        let containers = self.selectors.iter().position(|selector| *selector == Selector::ContainerLists);
        match self.anchor.filter(|_| containers.is_none()) {
            Some(Anchor::Pod) => formatter.write_str("$pod")?,
            Some(Anchor::PodMetadata) => formatter.write_str("$podMetadata")?,
            Some(Anchor::Place) => formatter.write_str("$self")?,
            None => {}
        }
        for (position, selector) in self.selectors.iter().enumerate().skip(containers.unwrap_or_default()) {
            match selector {
                Selector::ContainerLists => formatter.write_str(CONTAINERS)?,
                Selector::Each if containers.is_some_and(|lists| position == lists + 1) => {}
                Selector::File(format) => write!(formatter, ".{}", format.step())?,
                Selector::Exact(segment) => segment.write(position == 0 && self.anchor.is_none(), formatter)?,
                Selector::Each => formatter.write_str("[*]")?,
                Selector::Where { field, text } => write!(formatter, "[{}={}]", filter_word(field), filter_word(text))?,
            }
        }
        Ok(())
    }
}

/// One side of a filter's `=`, in quotes unless it is plain.
fn filter_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
