//! Errors in what the user gave us: the file, the line, the cause and a hint.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::base::terminal::printable;

/// Bad input or configuration.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    cause: String,
    hint: Option<String>,
    location: Option<Location>,
    place: Option<String>,
}

/// A place in a file.
#[derive(Clone, Debug)]
pub struct Location {
    /// The file, as the user would name it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The line's text and the bytes of it to point at, unless it may hold a secret.
    excerpt: Option<(String, Range<usize>)>,
}

impl Location {
    /// A place whose text is never shown.
    pub fn new(file: impl Into<String>, line: usize, column: usize) -> Self {
        Self { file: file.into(), line, column, excerpt: None }
    }

    /// The place of the bytes `span` in `text`, which is the whole of `file`. The text is not shown.
    pub fn of(file: impl Into<String>, text: &str, span: &Range<usize>) -> Self {
        let before = &text[..text.floor_char_boundary(span.start)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self::new(file, before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }

    /// As [`Location::of`], but the line is shown. The caller knows that it holds no secret.
    pub fn quoting(file: impl Into<String>, text: &str, span: &Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let within = |offset: usize| line.floor_char_boundary(offset.saturating_sub(line_start));
        let excerpt = (line.to_owned(), within(start)..within(span.end.max(start)));
        Self { excerpt: Some(excerpt), ..Self::of(file, text, span) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Diagnostic {
    /// Says what is wrong, in a sentence without a capital or a full stop.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Details { cause: cause.to_string(), hint: None, location: None, place: None }))
    }

    /// A file that cannot be read.
    pub fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::new(format_args!("cannot read `{}`: {error}", path.display()))
    }

    /// Says what to do about it.
    #[must_use]
    pub fn hint(mut self, hint: impl fmt::Display) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    /// Hints at the name nearest to the mistaken one, or else lists them all.
    #[must_use]
    pub fn suggest<'a>(self, mistaken: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        match nearest(mistaken, names.iter().copied()) {
            Some(name) => self.hint(format_args!("did you mean `{name}`?")),
            None if names.is_empty() => self,
            None => self.hint(format_args!("the choices are `{}`", names.join("`, `"))),
        }
    }

    /// Says where, unless that is known already.
    #[must_use]
    pub fn at(mut self, location: impl Into<Option<Location>>) -> Self {
        self.0.location = self.0.location.or(location.into());
        self
    }

    /// Says where in an input that has no file, unless that is known already.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        if self.0.location.is_none() {
            self.0.place.get_or_insert_with(|| place.to_string());
        }
        self
    }

    /// Forgets a place in an input that the user never wrote.
    #[must_use]
    pub fn without_place(mut self) -> Self {
        self.0.place = None;
        self
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Where, if that is known.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

/// The name that `mistaken` is most likely a slip for, if any is close.
pub fn nearest<'a>(mistaken: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mistaken = mistaken.to_lowercase();
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&mistaken, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, name)| name)
}

/// Several lines, without the word `error`: Pulumi and the command line each add their own.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, hint, location, place } = &*self.0;
        let mut group = Group::with_title(Level::ERROR.no_name().primary_title(printable(cause)));
        match location {
            Some(Location { file, line, excerpt: Some((text, span)), .. }) => {
                let snippet = Snippet::source(text).path(printable(file)).line_start(*line);
                group = group.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())));
            }
            Some(Location { file, line, column, .. }) => {
                group = group.element(Origin::path(printable(file)).line(*line).char_column(*column));
            }
            None => {}
        }
        if let Some(place) = place {
            group = group.element(Level::NOTE.with_name("at").message(printable(place)));
        }
        if let Some(hint) = hint {
            group = group.element(Level::HELP.with_name("hint").message(printable(hint)));
        }
        formatter.write_str(&Renderer::plain().render(&[group]))
    }
}
