//! Files that a resource holds as text, into which a path steps with `.$yaml` or `.$json`.

use super::{EditError, Format, Marks, Path, Reach, Segment, Selection, Selector, Value};

/// Reads and edits such files. An error says why the text will not do, and does not quote it.
pub trait EmbeddedFiles: Sync {
    /// What `text` holds. An empty file holds null.
    fn parse(&self, text: &str, format: Format) -> Result<Value, String>;
    /// `text`, changed as little as it takes to hold `new`, which is known in full.
    fn rewrite(&self, text: &str, format: Format, new: &Value) -> Result<String, String>;
}

/// Where there is no parser, as in a pack's own unit tests.
pub struct NoEmbeddedFiles;

impl EmbeddedFiles for NoEmbeddedFiles {
    fn parse(&self, _: &str, _: Format) -> Result<Value, String> {
        Err("only the host can read an embedded file, so test this with `inlay test`".to_owned())
    }

    fn rewrite(&self, text: &str, format: Format, _: &Value) -> Result<String, String> {
        self.parse(text, format).map(|_| text.to_owned())
    }
}

/// A place that a pattern names, perhaps inside a file, or where it had to stop.
pub struct Found {
    /// The way there. It holds only exact steps and steps into files, one for each selector that was followed.
    pub followed: Vec<Selector>,
    /// What is there, if anything.
    pub value: Option<Value>,
    /// The marks of that, and of all that holds it.
    pub marks: Marks,
    /// How sure it is that the pattern names it.
    pub reach: Reach,
}

/// The places that a pattern names, through any files on the way.
#[derive(Default)]
pub struct Search {
    /// The places, in document order.
    pub places: Vec<Found>,
    /// The marks of every value that was looked at to choose them.
    pub consulted: Marks,
    /// Roughly what their paths and the files cost in memory.
    pub bytes: usize,
}

impl Search {
    /// Follows `selectors` from `root`, through secrets only if `see_secrets`.
    pub fn of(
        root: &Value,
        selectors: &[Selector],
        see_secrets: bool,
        files: &dyn EmbeddedFiles,
    ) -> Result<Self, EditError> {
        let (outer, file) = split_at_file(selectors);
        let Selection { places, consulted, bytes, .. } = Selection::of(root, outer, see_secrets);
        let mut search = Self { places: Vec::new(), consulted, bytes };
        for place in places {
            let followed: Vec<_> = place.path.iter().cloned().map(Selector::Exact).collect();
            let (value, marks) = (root.at(&place.path).cloned(), root.marks_along(&place.path));
            let mut found = Found { followed, value, marks, reach: place.reach };
            let Some((format, inner)) = file.filter(|_| matches!(place.reach, Reach::Certain | Reach::Undecided))
            else {
                search.places.push(found);
                continue;
            };
            match found.value.as_ref().filter(|value| !value.is_null()) {
                _ if found.marks.secret && !see_secrets => found.reach = Reach::Withheld,
                Some(text) if text.is_unknown() => found.reach = Reach::BelowUnknown,
                Some(text) => {
                    let content = open(root, &place.path, format, files)?.marked(&found.marks);
                    search.bytes += text.as_text().map_or(0, str::len);
                    found.followed.push(Selector::File(format));
                    search.add_inside(&found, Self::of(&content, inner, see_secrets, files)?);
                    continue;
                }
                None => found.value = None,
            }
            search.places.push(found);
        }
        Ok(search)
    }

    fn add_inside(&mut self, file: &Found, inner: Self) {
        self.consulted.add(&inner.consulted);
        self.bytes += inner.bytes;
        for mut found in inner.places {
            found.followed.splice(0..0, file.followed.iter().cloned());
            if found.reach == Reach::Certain {
                found.reach = file.reach;
            }
            self.places.push(found);
        }
    }
}

/// The selectors before the first step into a file, and if there is one its format and those after it.
pub fn split_at_file(selectors: &[Selector]) -> (&[Selector], Option<(Format, &[Selector])>) {
    for (position, selector) in selectors.iter().enumerate() {
        if let Selector::File(format) = selector {
            return (&selectors[..position], Some((*format, &selectors[position + 1..])));
        }
    }
    (selectors, None)
}

/// What the file at `path` in `root` holds. The error tells nothing of a secret.
pub(super) fn open(
    root: &Value,
    path: &[Segment],
    format: Format,
    files: &dyn EmbeddedFiles,
) -> Result<Value, EditError> {
    let there = root.at(path);
    let opened = match there.and_then(Value::as_text) {
        Some(text) => files.parse(text, format).map_err(|cause| EditError::BadFile { path: path.into(), cause }),
        None => Err(EditError::Mismatch {
            path: path.into(),
            found: there.map_or("absent", Value::describe),
            needed: "text",
        }),
    };
    if root.marks_along(path).secret {
        return opened.map_err(|_| EditError::InsideSecret(Path::from(root.public_part(path))));
    }
    opened
}
