//! Evaluating the values in a program.

use super::functions;
use super::program::Program;
use super::scope::ProgramScope;
use super::unevaluated::Unevaluated;
use crate::base::budget::{Budget, check_depth};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Marks, Path, Segment, Value};
use crate::steps::Template;

/// Evaluates expressions at one point in a program.
pub(super) struct Expressions<'a> {
    pub program: &'a Program,
    pub scope: ProgramScope<'a>,
    pub budget: &'a Budget,
    pub unevaluated: &'a Unevaluated,
}

impl Expressions<'_> {
    /// The value of `expression`, which is written at `path`.
    pub(super) fn evaluate(&self, expression: &Value, path: &Path) -> Result<Value, Diagnostic> {
        let value = self.value(expression, &mut path.clone())?;
        check_depth(&value).map_err(|error| error.at(self.program.document.locate_key(path)))?;
        Ok(value)
    }

    fn value(&self, expression: &Value, path: &mut Path) -> Result<Value, Diagnostic> {
        match expression.data() {
            Data::Text(text) => self.text(text).map_err(|error| error.at(self.program.document.locate(path))),
            Data::List(items) => {
                let items = items.iter().enumerate().map(|(index, item)| self.member(index.into(), item, path));
                Ok(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            Data::Map(entries) => self.map(entries, path),
            _ => Ok(expression.clone()),
        }
    }

    fn member(&self, segment: Segment, expression: &Value, path: &mut Path) -> Result<Value, Diagnostic> {
        path.0.push(segment);
        let value = self.value(expression, path);
        path.0.pop();
        value
    }

    fn map(&self, entries: &Map, path: &mut Path) -> Result<Value, Diagnostic> {
        let (mut map, mut marks, mut known) = (Map::with_capacity(entries.len()), Marks::default(), true);
        for (written, entry) in entries {
            let entry = self.member(written.as_str().into(), entry, path)?;
            let at_key = |error: Diagnostic| error.at(self.program.document.locate_key(&path.join(written.as_str())));
            if entries.len() == 1 && written.to_ascii_lowercase().starts_with("fn::") {
                let result = functions::call(written, &entry, &self.scope, self.budget).map_err(at_key)?;
                return Ok(result.unwrap_or_else(|| {
                    self.unevaluated.add(written, path.join(written.as_str()), &functions::names());
                    Value::new(Data::Unknown, entry.marks_within())
                }));
            }
            if functions::makes_asset(written) {
                return Err(at_key(Diagnostic::new(format!("`{written}` must be the only key of its map"))));
            }
            let key = self.text(written).map_err(at_key)?;
            marks.add(key.marks());
            known &= !key.is_unknown();
            if known && key.as_text().is_none() {
                return Err(at_key(Diagnostic::new(format!("a key cannot be {}", key.describe()))));
            }
            map.insert(key.as_text().unwrap_or_default().to_owned(), entry);
        }
        let map = Value::from(map).marked(&marks);
        Ok(if known { map } else { Value::new(Data::Unknown, map.marks_within()) })
    }

    fn text(&self, text: &str) -> Result<Value, Diagnostic> {
        Template::parse(text)?.evaluate(&self.scope, self.budget)
    }
}
