//! The output of `pulumi preview --json`, as the state that its update would leave.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::stored::text_at;
use super::wire::properties::SECRET_SIGNATURE;
use crate::base::diagnostic::Diagnostic;
use crate::model::SIGNATURE_KEY;
use crate::steps::is_default_provider_name;

/// What a preview shows in place of a secret.
const BLINDED: &str = "[secret]";

pub(super) struct Plan {
    /// As an export has them.
    pub resources: Vec<Json>,
    /// How many are counted as unchanged, and not listed.
    pub unlisted: u64,
}

impl Plan {
    /// That of a `preview`, which is nothing if it could not be read to its end.
    pub(super) fn of(preview: Option<Json>) -> Result<Self, Diagnostic> {
        let hint = "write one with `pulumi preview --json --show-sames`";
        let mut preview = preview.unwrap_or_default();
        if preview["diagnostics"].as_array().into_iter().flatten().any(tells_of_failure) {
            let failed = Diagnostic::new("this preview has failed, so it may lack any resource");
            return Err(failed.hint("its `diagnostics` say why"));
        }
        let (true, Some(Json::Array(steps))) =
            (preview["changeSummary"].is_object(), preview.get_mut("steps").map(Json::take))
        else {
            return Err(Diagnostic::new("this is not a whole preview").hint(hint));
        };
        // Default providers are listed and not counted, so they could hide as many resources that are not listed.
        let is_counted = |step: &&Json| step["op"] == "same" && !is_default_provider(text_at(step, "urn"));
        let listed = steps.iter().filter(is_counted).count() as u64;
        let unlisted = preview["changeSummary"]["same"].as_u64().unwrap_or_default().saturating_sub(listed);

        // A replacement takes several steps, of which the last that has a state tells the outcome.
        let mut resources = IndexMap::new();
        for mut step in steps {
            if let Some(mut state) = step.get_mut("newState").filter(|state| state.is_object()).map(Json::take) {
                mark_secrets(&mut state["inputs"]);
                resources.insert(text_at(&state, "urn").to_owned(), state);
            }
        }
        Ok(Self { resources: resources.into_values().collect(), unlisted })
    }
}

/// Pulumi's YAML host prints a program's type errors to standard error, and the JSON has no other trace of them.
fn tells_of_failure(diagnostic: &Json) -> bool {
    let message = anstream::adapter::strip_str(text_at(diagnostic, "message")).to_string();
    diagnostic["severity"] == "error" || diagnostic["severity"] == "info#err" && message.starts_with("Error: ")
}

fn is_default_provider(urn: &str) -> bool {
    let Some((start, name)) = urn.rsplit_once("::") else { return false };
    start.contains("::pulumi:providers:") && is_default_provider_name(name)
}

/// Makes each blinded value a secret that cannot be read, so that no rule takes its stand-in for its text.
fn mark_secrets(value: &mut Json) {
    match value {
        Json::String(text) if text == BLINDED => *value = json!({SIGNATURE_KEY: SECRET_SIGNATURE, "ciphertext": ""}),
        Json::Array(items) => items.iter_mut().for_each(mark_secrets),
        Json::Object(entries) if entries.get("ciphertext").is_some_and(|it| it == BLINDED) => {}
        Json::Object(entries) => entries.values_mut().for_each(mark_secrets),
        _ => {}
    }
}
