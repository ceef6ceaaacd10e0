//! Telling expressions from data in steps as they are written, before any `${...}` is filled in.
//!
//! Each expression becomes an opaque value, which neither config nor an output can make. So whatever those bring is data.

use super::origin::Origin;
use super::uses::REQUIRE;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Marks, Opaque, Path, Segment, Value};

/// The only key of a map that stands for a computed value.
pub(super) const CEL_KEY: &str = "$cel";
const EXPRESSION: &str = "expression";

/// What stands for an expression. Its `content` is the text, until the step is loaded.
pub(super) fn expression(content: Value) -> Value {
    Data::Opaque(Opaque { kind: EXPRESSION, content }).into()
}

/// The content of `value`, if that stands for an expression.
pub(super) fn content_of(value: &Value) -> Option<&Value> {
    match value.data() {
        Data::Opaque(Opaque { kind: EXPRESSION, content }) => Some(content),
        _ => None,
    }
}

pub(super) fn is_expression(value: &Value) -> bool {
    content_of(value).is_some()
}

/// The paths of the outermost values in `value` for which `test` holds.
pub(super) fn paths_where(value: &Value, test: &dyn Fn(&Value) -> bool) -> Vec<Path> {
    if test(value) {
        return vec![Path::default()];
    }
    let items = value.as_list().into_iter().flatten().enumerate().map(|(index, item)| (Segment::Index(index), item));
    let entries = value.as_map().into_iter().flatten().map(|(key, entry)| (key.as_str().into(), entry));
    let mut paths = Vec::new();
    for (segment, member) in items.chain(entries) {
        paths.extend(paths_where(member, test).iter().map(|inner| below(&segment, inner)));
    }
    paths
}

fn below(first: &Segment, rest: &[Segment]) -> Path {
    [first].into_iter().chain(rest).cloned().collect()
}

/// `steps`, which are written at `origin`, with their expressions made opaque.
pub(super) fn recognise(steps: &Value, origin: &Origin) -> Result<Value, Diagnostic> {
    let mut recognised = steps.clone();
    for (index, step) in steps.as_list().into_iter().flatten().enumerate() {
        for (holder, text) in expressions_in(step, &origin.join(index))? {
            let [holder, text] = [holder, text].map(|path| below(&index.into(), &path));
            let written = steps.at(&text).map(|written| written.clone().marked(&steps.marks_along(&text)));
            let origin = origin.below(steps.public_part(&text));
            if origin.is_tagged() {
                let tagged = Diagnostic::new("YAML takes the `!` at the start of this expression for a tag");
                return Err(origin.blame(tagged.hint("put the expression in quotes")));
            }
            let text = text_of(written).map_err(|error| origin.blame(error))?;
            if let Some(place) = recognised.at_mut(&holder) {
                *place = expression(text);
            }
        }
    }
    Ok(recognised)
}

/// For each expression in `step`, the place that it stands for and the place of its text.
fn expressions_in(step: &Value, origin: &Origin) -> Result<Vec<(Path, Path)>, Diagnostic> {
    let mut bare = vec![Path::from_iter(["when"])];
    if step.get("uses").and_then(Value::as_text) == Some(REQUIRE) {
        bare.push(Path::from_iter(["with", "that"]));
    }
    bare.retain(|path| step.at(path).is_some_and(|text| text.get(CEL_KEY).is_none()));
    let mut found: Vec<_> = bare.into_iter().map(|path| (path.clone(), path)).collect();
    for path in paths_where(step, &|value| value.get(CEL_KEY).is_some()) {
        let refuse = |cause: &str, hint: &str| {
            Err(origin.below(step.public_part(&path)).blame(Diagnostic::new(cause).hint(hint)))
        };
        if path.first() != Some(&"with".into()) && *path != ["when".into()] {
            return refuse(
                "only the settings in `with` can be computed",
                "to choose resources by an expression, use `when`",
            );
        }
        if step.at(&path).is_some_and(|map| map.members().count() > 1) {
            return refuse(
                "`$cel` must be the only key of its map",
                "put the other keys into the expression, or beside this map",
            );
        }
        found.push((path.clone(), path.join(CEL_KEY)));
    }
    Ok(found)
}

/// The text of an expression, which is `written` with the marks of all that holds it.
fn text_of(written: Option<Value>) -> Result<Value, Diagnostic> {
    let use_vars = "give the value a name under the step's `vars`, and write `vars.NAME`";
    let written = written.unwrap_or_else(|| Data::Null.into());
    if written.is_unknown() || *written.marks() != Marks::default() {
        return Err(Diagnostic::new("an expression cannot be secret, or come from an output").hint(use_vars));
    }
    match written.spelling() {
        Some(text) if text.contains("${") => {
            let hint = format!("{use_vars}. For those very signs, write `'$' + '{{'`");
            Err(Diagnostic::new("`${...}` is not filled in inside an expression").hint(hint))
        }
        Some(text) => Ok(text.into_owned().into()),
        None => {
            let hint = "put it in quotes if it starts with `[` or `{`, or holds `: `";
            Err(Diagnostic::new(format!("an expression is text, not {}", written.describe())).hint(hint))
        }
    }
}
