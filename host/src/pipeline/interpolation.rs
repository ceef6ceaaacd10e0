//! `${...}` in text, with Pulumi YAML's syntax: `$$` is a dollar sign, and `${a.b["c"][0]}` a reference.

use std::fmt;

use super::source::Origin;
use crate::diagnostic::Diagnostic;
use crate::value::{Data, Map, Marks, Path, SECRET_MARKER, Segment, Value};

/// What `${...}` can refer to.
pub trait Scope {
    /// The value of `reference`.
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic>;

    /// How `value` reads inside text, if it can stand there.
    fn spell(&self, value: &Value) -> Option<String> {
        value.spelling().map(String::from)
    }
}

/// The scope of a file in which nothing is defined.
pub struct NoScope;

impl Scope for NoScope {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        Err(Diagnostic::new(format!("`{reference}` refers to nothing here")).hint("for that very text, write `$${`"))
    }
}

/// A name, and a path below the value that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The name.
    pub root: String,
    /// The path.
    pub path: Path,
}

impl Reference {
    /// The part of `root`, which the name stands for, that this refers to.
    pub fn follow(&self, root: &Value) -> Result<Value, Diagnostic> {
        let found = root.at(&self.path).or_else(|| root.along(&self.path).find(|value| value.is_unknown()));
        if let Some(found) = found {
            return Ok(found.clone().marked(&root.marks_along(&self.path)));
        }
        let missing = Diagnostic::new(format!("`{self}` does not exist"));
        let known = root.public_part(&self.path);
        let holder = root.at(known).filter(|holder| !holder.is_secret()).and_then(Value::as_map);
        Err(match (holder, self.path.get(known.len())) {
            (Some(entries), Some(Segment::Key(key))) => missing.suggest(key, entries.keys().map(String::as_str)),
            _ => missing,
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.to_string();
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        write!(formatter, "${{{}{dot}{path}}}", self.root)
    }
}

/// Text with references in it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Template {
    /// Each reference, with the text before it.
    parts: Vec<(String, Reference)>,
    tail: String,
}

impl Template {
    /// Reads `text`. The error does not quote it.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut template = Self::default();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            template.tail.push_str(before);
            if let Some(inside) = after.strip_prefix('{') {
                let (reference, after) = parse_reference(inside).map_err(|cause| {
                    Diagnostic::new(format!("a `${{...}}` is malformed: {cause}")).hint("for plain text, write `$${`")
                })?;
                template.parts.push((std::mem::take(&mut template.tail), reference));
                rest = after;
            } else {
                template.tail.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        template.tail.push_str(rest);
        Ok(template)
    }

    /// The references, in order.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.parts.iter().map(|(_, reference)| reference)
    }

    /// A lone reference gives its value. Anything else gives text, unknown or secret if a part is.
    pub fn evaluate(&self, scope: &dyn Scope) -> Result<Value, Diagnostic> {
        if let ([(before, reference)], "") = (self.parts.as_slice(), self.tail.as_str())
            && before.is_empty()
        {
            return scope.resolve(reference);
        }
        let (mut text, mut marks, mut known) = (String::new(), Marks::default(), true);
        for (before, reference) in &self.parts {
            let value = scope.resolve(reference)?;
            marks.add(&value.marks_within());
            text.push_str(before);
            match scope.spell(&value) {
                Some(spelling) => text.push_str(&spelling),
                None if value.contains(&Value::is_unknown) => known = false,
                None => {
                    let cause = format!("`{reference}` is {}, which cannot stand inside text", value.describe());
                    return Err(Diagnostic::new(cause));
                }
            }
        }
        Ok(Value::new(if known { Data::Text(text + &self.tail) } else { Data::Unknown }, marks))
    }
}

/// Parses what follows a `${`, up to and including its `}`.
fn parse_reference(mut rest: &str) -> Result<(Reference, &str), &'static str> {
    let mut segments = Vec::new();
    loop {
        if let Some(after) = rest.strip_prefix('}') {
            let Some((Segment::Key(root), path)) = segments.split_first() else {
                return Err("it must start with a name");
            };
            return Ok((Reference { root: root.clone(), path: path.into() }, after));
        }
        let (segment, after) = if let Some(quoted) = rest.strip_prefix("[\"") {
            let closing = |(at, _): &(usize, &str)| !quoted[..*at].ends_with('\\');
            let (end, _) = quoted.match_indices('"').find(closing).ok_or("a quote is not closed")?;
            let after = quoted[end + 1..].strip_prefix(']').ok_or("a `[` is not closed")?;
            (Segment::Key(quoted[..end].replace("\\\"", "\"")), after)
        } else if let Some(inside) = rest.strip_prefix('[') {
            let (digits, after) = inside.split_once(']').ok_or("a `[` is not closed")?;
            (Segment::Index(digits.parse().map_err(|_| "brackets hold an index or a quoted key")?), after)
        } else {
            let name = rest.strip_prefix('.').unwrap_or(rest);
            let (key, after) = name.split_at(name.find(['.', '[', '}']).ok_or("the `}` is missing")?);
            if key.is_empty() {
                return Err("a name is missing after a `.`");
            }
            (key.into(), after)
        };
        segments.push(segment);
        rest = after;
    }
}

/// `value` with each `${...}` filled in from `scope`, and each `fn::secret` made a secret.
pub(super) fn fill(value: &Value, scope: &dyn Scope, origin: &Origin) -> Result<Value, Diagnostic> {
    let text = |text: &str| Template::parse(text).and_then(|template| template.evaluate(scope));
    match value.data() {
        Data::Text(template) => text(template).map_err(|diagnostic| origin.blame(diagnostic)),
        Data::List(items) => {
            let items = items.iter().enumerate().map(|(index, item)| fill(item, scope, &origin.join(index)));
            Ok(items.collect::<Result<Vec<_>, _>>()?.into())
        }
        Data::Map(entries) => {
            let mut filled = Map::new();
            for (key, entry) in entries {
                let origin = origin.join(key.as_str());
                let entry = fill(entry, scope, &origin)?;
                if key == SECRET_MARKER && entries.len() == 1 {
                    return Ok(entry.into_secret());
                }
                let refuse = |diagnostic| origin.blame_key(diagnostic);
                if key.starts_with("fn::") {
                    let hint = "steps take `${...}`, and `fn::secret` as the only key of a map";
                    return Err(refuse(Diagnostic::new(format!("`{key}` cannot be used here")).hint(hint)));
                }
                let key = text(key).map_err(refuse)?;
                let key = key.spelling().filter(|_| !key.is_secret());
                let key = key.ok_or_else(|| refuse(Diagnostic::new("a key must be known text, and not secret")))?;
                filled.insert(key.into_owned(), entry);
            }
            Ok(filled.into())
        }
        _ => Ok(value.clone()),
    }
}
