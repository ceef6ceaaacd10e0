//! inlay's expressions against the `cases` in a checkout of cel-spec. `docs/expressions.md` has the figures.

mod cases;

use std::path::Path;

use anyhow::Result;
use inlay::expression::{CelValue, Expression, Inputs, Key, Name};

use self::cases::{Case, Reader};
use crate::table;

const CORE: &str =
    "basic comparisons conversions fields fp_math integer_math lists logic macros parse plumbing string timestamps";
const EXTENSIONS: [&str; 5] = ["optionals", "macros2", "string_ext", "lists_ext", "network_ext"];

/// Prints how many cases pass, and each that fails.
pub fn measure(checkout: &Path) -> Result<()> {
    let reader = Reader::new(checkout)?;
    for (group, files) in [("core", CORE)].into_iter().chain(EXTENSIONS.map(|file| (file, file))) {
        let mut cases = Vec::new();
        for file in files.split(' ') {
            cases.extend(reader.cases(file)?);
        }
        let failures: Vec<_> = cases.iter().filter_map(failure).collect();
        table::heading(format_args!("{group}: {}/{}", cases.len() - failures.len(), cases.len()));
        for failure in failures {
            println!("  {failure}");
        }
    }
    Ok(())
}

/// An error at load counts as an error, since inlay finds some sooner than the suite expects.
fn failure(case: &Case) -> Option<String> {
    let got = match (evaluate(case), &case.expected) {
        (Err(_), None) => return None,
        (Ok(value), Some(expected)) if shown(&value) == shown(expected) => return None,
        (Ok(value), _) => shown(&value),
        (Err(error), _) => error,
    };
    let expected = case.expected.as_ref().map_or_else(|| "an error".to_owned(), shown);
    Some(format!("{}: {:?} gives {got}, and not {expected}", case.name, case.source))
}

fn evaluate(case: &Case) -> Result<CelValue, String> {
    let names: Vec<_> = case.bindings.keys().map(|name| Name { name, fields: None }).collect();
    // Only in an admission policy is an unknown function no error at load.
    let compile = if case.is_unchecked { Expression::compile_for_admission } else { Expression::compile_foreign };
    let expression = compile(&case.source, &names).map_err(|error| error.diagnostic.cause().to_owned())?;
    let values = |name: &str| case.bindings.get(name).cloned().unwrap_or(CelValue::failure(format!("no `{name}`")));
    let evaluated = expression.evaluate(Inputs { values: &values, may_go_on: &|| true });
    evaluated.map_err(|error| format!("{error:?}"))?.result.ok_or_else(|| "an unknown".to_owned())
}

/// The same text for the same type and value, whatever the order of a map's entries.
fn shown(value: &CelValue) -> String {
    match value {
        CelValue::Bool(truth) => truth.to_string(),
        CelValue::Int(number) => number.to_string(),
        CelValue::Uint(number) => format!("{number}u"),
        // The suite takes -0.0 and 0.0 for the same, and so does this sum.
        CelValue::Double(number) => format!("{:?}", number + 0.0),
        CelValue::Text(text) => format!("{:?}", &**text),
        CelValue::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
        CelValue::Type(name) => format!("type {name}"),
        CelValue::List(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        CelValue::Map(entries) => {
            let entry = |(key, value): (&Key, _)| format!("{}: {}", shown(&key.clone().into()), shown(value));
            let mut entries: Vec<_> = entries.iter().map(entry).collect();
            entries.sort();
            format!("{{{}}}", entries.join(", "))
        }
        other => format!("a {}", other.type_name()),
    }
}
