//! The arguments of `helm_release`, and their schema.

use std::borrow::Cow;

use indexmap::IndexMap;
use inlay_sdk::{JsonSchema, Kind, Value};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

/// Arguments that are copied unread: Terraform's name, the Release's input, and the JSON type.
pub const COPIED: [(&str, &str, &str); 32] = [
    ("name", "name", "string"),
    ("chart", "chart", "string"),
    ("version", "version", "string"),
    ("namespace", "namespace", "string"),
    ("description", "description", "string"),
    ("keyring", "keyring", "string"),
    ("timeout", "timeout", "integer"),
    ("max_history", "maxHistory", "integer"),
    ("atomic", "atomic", "boolean"),
    ("cleanup_on_fail", "cleanupOnFail", "boolean"),
    ("create_namespace", "createNamespace", "boolean"),
    ("dependency_update", "dependencyUpdate", "boolean"),
    ("devel", "devel", "boolean"),
    ("disable_crd_hooks", "disableCRDHooks", "boolean"),
    ("disable_openapi_validation", "disableOpenapiValidation", "boolean"),
    ("disable_webhooks", "disableWebhooks", "boolean"),
    ("force_update", "forceUpdate", "boolean"),
    ("lint", "lint", "boolean"),
    ("recreate_pods", "recreatePods", "boolean"),
    ("render_subchart_notes", "renderSubchartNotes", "boolean"),
    ("replace", "replace", "boolean"),
    ("reset_values", "resetValues", "boolean"),
    ("reuse_values", "reuseValues", "boolean"),
    ("skip_crds", "skipCrds", "boolean"),
    ("take_ownership", "takeOwnership", "boolean"),
    ("verify", "verify", "boolean"),
    ("wait_for_jobs", "waitForJobs", "boolean"),
    ("repository_ca_file", "repositoryOpts.caFile", "string"),
    ("repository_cert_file", "repositoryOpts.certFile", "string"),
    ("repository_key_file", "repositoryOpts.keyFile", "string"),
    ("repository_username", "repositoryOpts.username", "string"),
    ("repository_password", "repositoryOpts.password", "string"),
];

/// Arguments that a Release cannot honour, and what to do instead. They pass only as null, false or an empty list.
pub const REFUSED: [(&str, &str); 6] = [
    ("digest", "pin the chart with `version`, or by a digest in an OCI reference"),
    ("pass_credentials", "give the archive's own address as `chart`"),
    ("set_wo", "use `set_sensitive`, whose values are encrypted in the state"),
    ("set_wo_revision", "use `set_sensitive`, whose changes need no revision"),
    ("timeouts", "use `timeout`"),
    ("upgrade_install", "adopt the existing release with the `import` option"),
];

/// A step's `with`. Nothing is read until it is needed.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Arguments(IndexMap<String, Value>);

impl Arguments {
    /// The argument called `name`. As in Terraform, null is the same as leaving it out.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| value.kind() != Kind::Null)
    }
}

impl JsonSchema for Arguments {
    fn schema_name() -> Cow<'static, str> {
        "Arguments".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let optional = |kind: &str| json!({"type": [kind, "null"]});
        let list = |items: Json| json!({"type": ["array", "null"], "items": items});
        let scalar = json!({"type": ["string", "number", "boolean", "null"]});
        let name = json!({"type": "string"});
        let kind = json!({"enum": ["auto", "string", "literal", "", null]});
        let set = block(json!({"name": name, "value": scalar, "type": kind}), &["name"]);
        let set_list = block(json!({"name": name, "value": {"type": "array", "items": scalar}}), &["name", "value"]);

        let command = block(json!({"binary_path": name, "args": list(json!({"type": "string"}))}), &["binary_path"]);
        let mut postrender = command.clone();
        postrender["type"] = json!(["object", "array", "null"]);
        postrender["items"] = command;
        postrender["maxItems"] = 1.into();

        let copied = COPIED.map(|(name, _, kind)| (name, optional(kind)));
        let translated = [
            ("repository", optional("string")),
            ("wait", optional("boolean")),
            ("values", list(optional("string"))),
            ("set", list(set.clone())),
            ("set_list", list(set_list)),
            ("set_sensitive", list(set)),
            ("postrender", postrender),
        ];
        let refused = REFUSED.map(|(name, advice)| (name, json!({"description": format!("Refused: {advice}")})));
        let all = copied.into_iter().chain(translated).chain(refused);
        let properties: Map<String, Json> = all.map(|(name, schema)| (name.to_owned(), schema)).collect();
        json_schema!({"type": "object", "properties": properties})
    }
}

fn block(properties: Json, required: &[&str]) -> Json {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
