//! `${...}` in text, with Pulumi YAML's syntax: `$$` is a dollar sign, and `${a.b["c"][0]}` a reference.

use std::borrow::Cow;
use std::fmt;

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Marks, Path, Segment, Value};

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

/// As it could be written. Unlike a path, it has no escape but `\"`.
impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("${")?;
        for (position, segment) in [&self.root.as_str().into()].into_iter().chain(self.path.iter()).enumerate() {
            match segment {
                Segment::Index(index) => write!(formatter, "[{index}]")?,
                Segment::Key(key) if key.is_empty() || key.contains(['.', '[', '}']) => {
                    write!(formatter, "[\"{}\"]", key.replace('"', "\\\""))?;
                }
                Segment::Key(key) => write!(formatter, "{}{key}", if position == 0 { "" } else { "." })?,
            }
        }
        formatter.write_str("}")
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
    pub fn evaluate(&self, scope: &dyn Scope, budget: &Budget) -> Result<Value, Diagnostic> {
        let resolve = |reference| scope.resolve(reference).and_then(|value| budget.spend_on(&value).map(|()| value));
        if let ([(before, reference)], "") = (self.parts.as_slice(), self.tail.as_str())
            && before.is_empty()
        {
            return resolve(reference);
        }
        // All of it is paid for before any of it is copied.
        let values = self.references().map(resolve).collect::<Result<Vec<_>, _>>()?;
        let (mut pieces, mut marks, mut known) = (Vec::<Cow<'_, str>>::new(), Marks::default(), true);
        for ((before, reference), value) in self.parts.iter().zip(&values) {
            marks.add(&value.marks_within());
            pieces.push(before.into());
            match value.as_text().map(Cow::from).or_else(|| scope.spell(value).map(Cow::from)) {
                Some(spelling) => pieces.push(spelling),
                None if value.contains(&Value::is_unknown) => known = false,
                None => {
                    let cause = format!("`{reference}` is {}, which cannot stand inside text", value.describe());
                    return Err(Diagnostic::new(cause));
                }
            }
        }
        pieces.push(self.tail.as_str().into());
        Ok(Value::new(if known { Data::Text(pieces.concat()) } else { Data::Unknown }, marks))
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
