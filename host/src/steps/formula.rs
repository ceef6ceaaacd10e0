//! An expression of a step, compiled and bound to that step's `vars`.

use std::sync::Arc;

use super::identity;
use super::origin::Origin;
use super::recognise::{CEL_KEY, content_of, expression, is_expression, paths_where};
use crate::base::diagnostic::Diagnostic;
use crate::expression::{Expression, Name};
use crate::model::value::{Data, Map, Marks, Path, Source, Value};

const STACK_FIELDS: [&str; 4] = ["name", "project", "organization", "preview"];

pub(super) struct Formula {
    pub expression: Expression,
    /// Those of the step on which it is written, also where it is handed on to a shared file.
    pub vars: Value,
    /// Where in that step it stands, such as `when`.
    pub key: Path,
}

/// Carries a formula inside a step's settings.
struct Compiled(Arc<Formula>);

impl Source for Compiled {
    fn decode(&self) -> (Data, Marks) {
        (Data::Text(self.0.expression.source().to_owned()), Marks::default())
    }
}

impl Formula {
    /// The formula that `value`, a part of a loaded step, stands for.
    pub(super) fn of(value: &Value) -> Option<&Arc<Self>> {
        content_of(value)?.source().map(|Compiled(formula)| formula)
    }

    /// Each one in `settings`.
    pub(super) fn all_in(settings: &Value) -> Vec<(Path, Arc<Self>)> {
        let paths = paths_where(settings, &is_expression).into_iter();
        paths.filter_map(|path| Some((path.clone(), Self::of(settings.at(&path)?)?.clone()))).collect()
    }

    /// All that decides its value, apart from the resource.
    pub(super) fn fingerprint(&self) -> Value {
        vec![self.expression.source().into(), self.vars.clone()].into()
    }
}

/// `step`, which is written at `origin`, with each of its own expressions compiled.
pub(super) fn compile_all(step: &Value, origin: &Origin) -> Result<Value, Diagnostic> {
    let paths = paths_where(step, &is_expression);
    let mut compiled = step.clone();
    let vars = step.get("vars").filter(|vars| !vars.is_null()).cloned();
    let vars = vars.unwrap_or_else(|| Map::new().into()).marked(step.marks());
    let names_of_vars: Vec<&str> = vars.as_map().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    let mut names = vec![
        Name { name: "object", fields: None },
        Name { name: "pod", fields: None },
        Name { name: "resource", fields: Some(&identity::FIELDS) },
        Name { name: "stack", fields: Some(&STACK_FIELDS) },
        // The keys of a secret map are secret too.
        Name { name: "vars", fields: (!vars.is_unknown() && !vars.is_secret()).then_some(&names_of_vars) },
    ];
    if step.get("each").is_some_and(|each| !each.is_null()) {
        names.push(Name { name: "self", fields: None });
    }
    let related = step.get("related").and_then(Value::as_map);
    let names_of_related: Vec<&str> = related.into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    if related.is_some() {
        names.push(Name { name: "related", fields: Some(&names_of_related) });
    }
    for key in paths {
        let Some(place) = compiled.at_mut(&key) else { continue };
        if Formula::of(place).is_some() {
            // A shared file got it as a parameter.
            if key.first() != Some(&"with".into()) {
                let misplaced =
                    Diagnostic::new("this parameter is computed with `$cel`, so it can only go into `with`");
                return Err(origin.below(&key).blame(misplaced));
            }
            continue;
        }
        let source = content_of(place).and_then(Value::as_text).unwrap_or_default();
        let compiled = Expression::compile(source, &names).map_err(|error| {
            origin.below(&key).text_or_entry(CEL_KEY).blame_part(error.diagnostic, source, &error.span)
        })?;
        let formula = Formula { expression: compiled, vars: vars.clone(), key: step.public_part(&key).into() };
        *place = expression(Value::lazy(Compiled(Arc::new(formula)))).marked(place.marks());
    }
    Ok(compiled)
}
