//! Filling in the `${...}` and the `fn::secret` of steps as they are written.

use super::origin::Origin;
use super::{Scope, Template};
use crate::base::budget::{Budget, check_depth};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, SECRET_MARKER, Segment, Value};

/// `steps`, which are written at `origin`, with each `${...}` filled in from `scope` and each `fn::secret` made a secret.
pub(super) fn fill(steps: &Value, scope: &dyn Scope, budget: &Budget, origin: &Origin) -> Result<Value, Diagnostic> {
    let whole = |diagnostic| origin.blame_key(diagnostic);
    budget.spend_on(steps).map_err(whole)?;
    let filled = Filler { scope, budget, origin, path: Vec::new() }.value(steps)?;
    check_depth(&filled).map_err(whole)?;
    Ok(filled)
}

struct Filler<'a> {
    scope: &'a dyn Scope,
    budget: &'a Budget,
    origin: &'a Origin,
    /// From `origin` to the value at hand.
    path: Vec<Segment>,
}

impl Filler<'_> {
    fn value(&mut self, value: &Value) -> Result<Value, Diagnostic> {
        match value.data() {
            Data::Text(text) => self.text(text).map_err(|diagnostic| self.origin.below(&self.path).blame(diagnostic)),
            Data::List(items) => {
                let items = items.iter().enumerate().map(|(index, item)| self.member(index.into(), item));
                Ok(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            Data::Map(entries) => {
                let mut filled = Map::with_capacity(entries.len());
                for (key, entry) in entries {
                    let entry = self.member(key.as_str().into(), entry)?;
                    if key == SECRET_MARKER && entries.len() == 1 {
                        return Ok(entry.into_secret());
                    }
                    let at_key = |diagnostic| self.origin.below(&self.path).join(key.as_str()).blame_key(diagnostic);
                    filled.insert(self.key(key).map_err(at_key)?, entry);
                }
                Ok(filled.into())
            }
            _ => Ok(value.clone()),
        }
    }

    fn member(&mut self, segment: Segment, member: &Value) -> Result<Value, Diagnostic> {
        self.path.push(segment);
        let filled = self.value(member);
        self.path.pop();
        filled
    }

    fn key(&self, key: &str) -> Result<String, Diagnostic> {
        if key.starts_with("fn::") {
            let hint = "steps take `${...}`, and `fn::secret` as the only key of a map";
            return Err(Diagnostic::new(format!("`{key}` cannot be used here")).hint(hint));
        }
        let key = self.text(key)?;
        match key.spelling() {
            Some(spelling) if !key.is_secret() => Ok(spelling.into_owned()),
            _ => Err(Diagnostic::new("a key must be known text, and not secret")),
        }
    }

    fn text(&self, text: &str) -> Result<Value, Diagnostic> {
        Template::parse(text)?.evaluate(self.scope, self.budget)
    }
}
