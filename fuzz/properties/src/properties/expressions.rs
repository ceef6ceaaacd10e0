//! An expression ends when it is told to, and gives no secret away in an error or in a result that is not marked.

use std::cell::Cell;

use serde_json::json;

use crate::expression::{Access, CelValue, Error, Expression, Inputs, Name};
use crate::model::value::{Secrets, Value};

/// How often an evaluation is told that it may go on.
const CHECKS: usize = 20;

pub fn check(text: &str) {
    let expression = match Expression::compile(text, &[Name { name: "object", fields: None }]) {
        Ok(expression) => expression,
        Err(error) => return assert!(text.get(error.span).is_some()),
    };
    // What is shown gives nothing away if it is the same for another secret.
    let (ours, theirs) = (shown(&expression, "hunter2", true), shown(&expression, "17", true));
    if let (Some(ours), Some(theirs)) = (ours, theirs) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(shown(&expression, "hunter2", false), shown(&expression, "17", false));
}

/// The cause of its error, or its result with secrets hidden. Nothing if all of that is secret, or if it was cut short.
fn shown(expression: &Expression, secret: &str, may_read_secrets: bool) -> Option<String> {
    let object = Value::from_marked_json(&json!({
        "pw": {"fn::secret": secret}, "late": {"fn::unknown": null}, "text": "a,é", "list": [2, 1.5, "a", null],
        "map": {"a": 1, "pw": {"fn::secret": secret}},
    }));
    let values =
        |_: &str| CelValue::Unread(object.clone(), Access { secrets: may_read_secrets, nulls_are_absent: true });
    let asked = Cell::new(0);
    let may_go_on = || asked.replace(asked.get() + 1) < CHECKS;
    let computed = expression.compute(Inputs { values: &values, may_go_on: &may_go_on });
    assert!(asked.get() <= CHECKS + 1, "it went on after it was told to stop");
    match computed {
        Ok(evaluated) if evaluated.marks.secret => {
            assert!(may_read_secrets && evaluated.result.is_none_or(|result| result.is_secret()));
            None
        }
        Ok(evaluated) => Some(format!("{:?}", evaluated.result.map(|result| result.to_json(Secrets::Redact)))),
        Err(Error::Failed { cause, .. }) if !cause.contains("needs more than") => Some(cause),
        Err(_) => None,
    }
}
