//! A case as authors write it.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path, Secrets, Value};
use crate::model::{Resource, STACK_TYPE};
use crate::steps::{Grant, Level, check_document};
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
    pub level: Option<Level>,
    #[serde(default)]
    pub with: Values,
    pub preview: Option<bool>,
    #[serde(default)]
    pub stack: StackSpec,
    /// As many as a run keeps.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub ancestors: Vec<AncestorSpec>,
    #[serde(default)]
    #[schemars(with = "ResourceSpec", skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceSpec>,
    /// Other resources of the stack, which only rules across resources see.
    #[serde(default)]
    pub related: Vec<ResourceSpec>,
    #[serde(default)]
    #[schemars(schema_with = "manifest_schema")]
    manifest: Json,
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
    /// The inputs of its provider.
    pub provider: Option<Values>,
    pub outputs: Option<Values>,
}

impl ResourceSpec {
    pub(super) fn into_resource(self) -> Resource {
        let Self { type_token, name, props, options, provider, outputs } = self;
        let resource = Resource::new(type_token, name.as_deref().unwrap_or("example"), marked(props));
        Resource { options: marked(options), provider: provider.map(marked), outputs: outputs.map(marked), ..resource }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StackSpec {
    pub name: Option<String>,
    pub project: Option<String>,
    pub organization: Option<String>,
    pub preview: Option<bool>,
    pub tags: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AncestorSpec {
    #[serde(rename = "type")]
    pub type_token: String,
    pub name: String,
}

/// An object, a list of them, their text, or the path of their file.
fn manifest_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["object", "array", "string"]})
}

/// Whether all are left out, or which.
fn omitted_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["boolean", "array", "null"], "items": {"type": "string"}})
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "an expectation is kept as it is written, so only the schema is used")]
struct ExpectSpec {
    #[schemars(default)]
    props: Values,
    #[schemars(default)]
    options: Values,
    #[schemars(default, schema_with = "manifest_schema")]
    manifest: Json,
    findings: Option<Vec<FindingSpec>>,
    notes: Option<Vec<NoteSpec>>,
    unjudged: Option<Vec<UnjudgedSpec>>,
    #[schemars(default, schema_with = "omitted_schema")]
    omitted: Json,
    error: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "only the schema is used")]
struct FindingSpec {
    resource: Option<String>,
    step: Option<String>,
    level: Option<Level>,
    rule: String,
    path: Option<String>,
    message: Option<String>,
    decided: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "only the schema is used")]
struct NoteSpec {
    resource: Option<String>,
    step: Option<String>,
    path: Option<String>,
    message: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "only the schema is used")]
struct UnjudgedSpec {
    resource: Option<String>,
    step: Option<String>,
    reason: String,
}

/// Checks a file that holds an expectation and nothing else.
pub(super) fn check_expectation(document: &Arc<Document>) -> Result<(), Diagnostic> {
    check_document(schemars::schema_for!(ExpectSpec).as_value(), document.value(), "an expectation", document)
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
        spec.check(document)?;
        Ok(spec)
    }

    /// Refuses what the schema lets through.
    fn check(&self, document: &Document) -> Result<(), Diagnostic> {
        let refuse = |path: &Path, cause: &str| Err(Diagnostic::new(cause).at(document.locate_key(path)));
        match (&self.resource, self.manifest.is_null()) {
            (None, true) => return refuse(&Path::default(), "a case needs the key `resource` or `manifest`"),
            (Some(_), false) => {
                return refuse(&Path::from_iter(["manifest"]), "a case has a `resource` or a `manifest`, and not both");
            }
            _ => {}
        }
        if self.preview.is_some() && self.stack.preview.is_some() {
            return refuse(&Path::from_iter(["preview"]), "`stack.preview` says this already");
        }
        // These go into URNs, which could not be taken apart again.
        let mut parts = vec![
            (Path::from_iter(["stack", "name"]), self.stack.name.as_ref()),
            (Path::from_iter(["stack", "project"]), self.stack.project.as_ref()),
        ];
        for (index, ancestor) in self.ancestors.iter().enumerate() {
            let path = Path::from_iter(["ancestors"]).join(index).join("type");
            if ancestor.type_token == STACK_TYPE {
                return refuse(&path, "the stack does not count among the ancestors");
            }
            parts.push((path, Some(&ancestor.type_token)));
        }
        match parts.iter().find(|(_, text)| text.is_some_and(|text| !fits_in_urn(text))) {
            Some((path, _)) => refuse(path, &format!("`{path}` cannot be empty, hold `::` or `$`, or end in `:`")),
            None => Ok(()),
        }
    }
}

fn fits_in_urn(text: &str) -> bool {
    !text.is_empty() && !text.contains("::") && !text.contains('$') && !text.ends_with(':')
}

/// `values` with the unknowns and secrets that its markers stand for.
pub(super) fn marked(values: Values) -> Value {
    Value::from_marked_json(&values.into())
}
