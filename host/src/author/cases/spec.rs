//! A case as authors write it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path, Secrets, Value};
use crate::steps::{Grant, check_document};
use crate::yaml::Document;

/// Any map. Only inside one may a value be unknown or secret.
type Values = Map<String, Json>;

/// The places of those.
const VALUES: [&[&str]; 5] =
    [&["with"], &["resource", "props"], &["resource", "options"], &["expect", "props"], &["expect", "options"]];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CaseSpec {
    pub name: Option<String>,
    pub transform: Option<String>,
    #[serde(default)]
    pub allow: Vec<Grant>,
    #[serde(default)]
    pub with: Values,
    pub preview: Option<bool>,
    pub resource: ResourceSpec,
    #[schemars(with = "Option<ExpectSpec>")]
    pub expect: Option<Values>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ResourceSpec {
    #[serde(rename = "type")]
    pub type_token: String,
    pub name: Option<String>,
    #[serde(default)]
    pub props: Values,
    #[serde(default)]
    pub options: Values,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "an expectation is kept as it is written, so only the schema is used")]
struct ExpectSpec {
    #[schemars(default)]
    props: Values,
    #[schemars(default)]
    options: Values,
    findings: Option<Vec<FindingSpec>>,
    notes: Option<Vec<NoteSpec>>,
    omitted: Option<bool>,
    error: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "only the schema is used")]
struct FindingSpec {
    rule: String,
    path: Option<String>,
    message: Option<String>,
    decided: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "only the schema is used")]
struct NoteSpec {
    path: Option<String>,
    message: Option<String>,
}

impl CaseSpec {
    /// The case in `document`. An error points at the place that is wrong.
    pub(super) fn read(document: &Arc<Document>) -> Result<Self, Diagnostic> {
        check_document(schemars::schema_for!(Self).as_value(), document.value(), "a case", document)?;
        let json = document.value().to_json(Secrets::Mark);
        let marked = Value::from_marked_json(&json);
        for keys in VALUES {
            if marked.under(keys).is_some_and(|values| values.is_secret() || values.is_unknown()) {
                let path: Path = keys.iter().copied().collect();
                let whole = Diagnostic::new(format!("`{path}` cannot be secret or unknown as a whole"));
                return Err(whole.at(document.locate(&path)));
            }
        }
        // The schema is that of this type, so this does not fail. Serde's message could quote a secret.
        let spec: Self =
            serde_json::from_value(json).map_err(|_| Diagnostic::new("this is not a case").at(document.locate(&[])))?;
        if spec.expect.as_ref().is_some_and(|expect| expect.contains_key("error") && expect.len() > 1) {
            let mixed = Diagnostic::new("a case that expects an `error` can expect nothing else");
            return Err(mixed.at(document.locate_key(&Path::from_iter(["expect", "error"]))));
        }
        Ok(spec)
    }
}

/// `values` with the unknowns and secrets that its markers stand for.
pub(super) fn marked(values: Values) -> Value {
    Value::from_marked_json(&values.into())
}
