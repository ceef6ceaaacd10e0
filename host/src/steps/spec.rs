//! A step as users write it. The doc comments here are also its JSON Schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::model::call::Grants;

/// The type of a resource that holds steps.
pub const TRANSFORMS_TYPE: &str = "inlay:index:Transforms";

/// A pack, what it applies to, and its settings.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Step")]
pub(super) struct StepSpec {
    /// A built-in pack's name, `require`, the relative path of a `.wasm` pack or of a `.yaml` file of steps, or an `oci://` reference to either. `#name` picks one transform.
    pub uses: String,
    /// The step's label in messages. The default is `uses`.
    pub name: Option<String>,
    /// Narrows the resources that the pack applies to. Every key must match.
    #[serde(default, rename = "match")]
    pub selects: MatchSpec,
    /// Resources that the step leaves alone, or for which it waives some rules.
    #[serde(default)]
    pub except: Vec<ExceptionSpec>,
    /// A path, or a list of paths. The step applies at each place that exists, which is `self` to expressions and `$self` in paths.
    pub each: Option<Paths>,
    /// An expression in CEL. The step applies only where it is true.
    #[serde(rename = "when")]
    pub _condition: Option<String>,
    /// Values for the step's expressions, which see each as `vars.NAME`.
    #[serde(rename = "vars")]
    pub _variables: Option<serde_json::Map<String, Json>>,
    /// Names for other resources, each with a match. The step sees them as `related.NAME`. It runs once all resources are seen, and only judges.
    #[serde(default)]
    pub related: BTreeMap<String, MatchSpec>,
    /// The pack's settings. `{$cel: EXPRESSION}` computes one.
    #[serde(rename = "with")]
    pub _settings: Option<serde_json::Map<String, Json>>,
    /// Whether edits apply and findings block.
    pub level: Option<Level>,
    /// What matching nothing does: `warn`, the default; `fail`; or `ignore`, even under `--strict`.
    pub unmatched: Option<Unmatched>,
    /// What the pack is trusted with.
    #[serde(default)]
    pub allow: Vec<Grant>,
    /// What one call may use.
    #[serde(default)]
    pub limits: LimitsSpec,
    /// The pack is refused unless its bytes have this SHA-256 digest.
    pub sha256: Option<String>,
    /// What `uses` names in a registry is refused unless cosign has signed it.
    pub verify: Option<VerifySpec>,
}

/// Whose signature is needed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Verify")]
pub(super) struct VerifySpec {
    /// The relative path of cosign's public key.
    pub key: String,
}

/// Declares a struct with the keys of a match. Serde's `flatten` cannot refuse unknown keys.
macro_rules! with_match_keys {
    ($(#[$attribute:meta])* struct $name:ident { $($rest:tt)* }) => {
        #[derive(Default, Deserialize, JsonSchema)]
        $(#[$attribute])*
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            /// The Pulumi type, such as `kubernetes:apps/v1:Deployment`.
            #[serde(default, rename = "type")]
            pub type_token: Globs,
            /// The kind of a Kubernetes object.
            #[serde(default)]
            pub kind: Globs,
            /// The Pulumi name, or `metadata.name`.
            #[serde(default)]
            pub name: Globs,
            /// `metadata.namespace`.
            #[serde(default)]
            pub namespace: Globs,
            /// The Pulumi name of an ancestor, such as a Chart.
            #[serde(default)]
            pub under: Globs,
            /// Entries that `metadata.labels` must have.
            #[serde(default)]
            pub labels: BTreeMap<String, Globs>,
            /// Entries that `metadata.annotations` must have.
            #[serde(default)]
            pub annotations: BTreeMap<String, Globs>,
            /// The name of the stack.
            #[serde(default)]
            pub stack: Globs,
            /// The name of the project.
            #[serde(default)]
            pub project: Globs,
            $($rest)*
        }
    };
}

with_match_keys! {
    /// A choice of resources.
    #[schemars(rename = "Match")]
    struct MatchSpec {}
}

with_match_keys! {
    /// A choice of resources to exempt.
    #[schemars(rename = "Exception")]
    struct ExceptionSpec {
        /// Why. It is shown on every use.
        pub reason: String,
        /// The rules to waive. Without this, the whole step is skipped.
        pub rules: Option<Vec<String>>,
        /// The last day on which it holds, in UTC, such as `2027-03-01`.
        pub until: Option<String>,
    }
}

impl ExceptionSpec {
    pub(super) fn split(self) -> (MatchSpec, String, Option<Vec<String>>) {
        let Self {
            type_token, kind, name, namespace, under, labels, annotations, stack, project, reason, rules, ..
        } = self;
        (MatchSpec { type_token, kind, name, namespace, under, labels, annotations, stack, project }, reason, rules)
    }
}

/// Whether a step's edits apply and its findings block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Edits apply, and findings block.
    Remediate,
    /// No edits: findings and would-be edits block.
    Mandatory,
    /// No edits: findings and would-be edits are only reported.
    Advisory,
    /// The step does not run.
    Disabled,
}

impl JsonSchema for Level {
    fn schema_name() -> Cow<'static, str> {
        "Level".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": [Self::Remediate, Self::Mandatory, Self::Advisory, Self::Disabled]})
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What follows if a step matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "a comment on a variant would make the schema a `oneOf`, which SDKs cannot use")]
pub enum Unmatched {
    Warn,
    Fail,
    Ignore,
}

/// `secrets`: read and copy the resource's secrets. `read-secrets`: only read them. `provider`: read the provider's inputs. `programs`: write a property that makes Pulumi run one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "a comment on a variant would make the schema a `oneOf`, which SDKs cannot use")]
pub enum Grant {
    Secrets,
    ReadSecrets,
    Provider,
    Programs,
}

impl Grant {
    /// `grants`, and those in `allow` too.
    pub fn added_to(mut grants: Grants, allow: &[Self]) -> Grants {
        for grant in allow {
            match grant {
                Self::Secrets => grants.secrets = true,
                Self::ReadSecrets => grants.read_secrets = true,
                Self::Provider => grants.provider = true,
                Self::Programs => grants.programs = true,
            }
        }
        grants
    }
}

/// What one call may use.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Limits")]
pub(super) struct LimitsSpec {
    /// Processor time, such as `500ms` or `10s`.
    pub time: Option<String>,
    /// Memory, such as `64MiB`.
    pub memory: Option<String>,
}

/// One glob or several. Empty only where the key is left out.
#[derive(Default, Deserialize)]
#[serde(try_from = "Json")]
pub(super) struct Globs(pub Vec<String>);

impl TryFrom<Json> for Globs {
    type Error = &'static str;

    fn try_from(json: Json) -> Result<Self, Self::Error> {
        let glob = |json| match json {
            Json::String(text) => Ok(text),
            Json::Number(_) | Json::Bool(_) => Ok(json.to_string()),
            _ => Err("expected a glob or a list of globs"),
        };
        match json {
            Json::Array(items) if !items.is_empty() => items.into_iter().map(glob).collect::<Result<_, _>>().map(Self),
            _ => Ok(Self(vec![glob(json)?])),
        }
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "number", "boolean", "array"],
            "items": {"type": ["string", "number", "boolean"]},
            "minItems": 1,
        })
    }
}

/// One path or several.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Paths {
    One(String),
    Several(Vec<String>),
}

impl JsonSchema for Paths {
    fn schema_name() -> Cow<'static, str> {
        "Paths".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "array"], "items": {"type": "string"}, "minItems": 1})
    }
}

/// The JSON Schema of a step.
pub fn step_schema() -> Json {
    schemars::schema_for!(StepSpec).to_value()
}
