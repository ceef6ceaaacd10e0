//! The step `migrate-chart`: it gives a chart's children the URNs that they had under the older components as aliases.
//!
//! Its `match` and `except` choose whole charts, by their own name or by `under`. An object that was left behind
//! would be created anew and then deleted.

use serde_json::{Value as Json, json};

use super::matcher::{Match, Matcher};
use super::origin::Origin;
use super::schema;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::former_urns;
use crate::model::value::{Data, Map, Value};
use crate::model::{Ancestor, Resource};

pub(super) const SUMMARY: &str = "Moves objects from Chart v3, and the old ConfigFile, ConfigGroup and Directory";

/// The JSON Schema of its `with`.
pub(super) fn settings_schema() -> Json {
    json!({
        "type": "object",
        "properties": {"resourcePrefix": {"type": "string", "description": "The old component's `resourcePrefix`."}},
        "additionalProperties": false,
    })
}

#[derive(Clone)]
pub(super) struct Migration {
    prefix: Option<String>,
}

impl Migration {
    /// With these `settings`, which are written at `origin`.
    pub(super) fn new(settings: &Value, origin: &Origin) -> Result<Self, Diagnostic> {
        schema::check(&settings_schema(), settings, "`with`", origin)?;
        let Some(prefix) = settings.get("resourcePrefix") else { return Ok(Self { prefix: None }) };
        match prefix.spelling() {
            Some(text) if !settings.marks_within().secret => Ok(Self { prefix: Some(text.into_owned()) }),
            _ => {
                let cause = "`resourcePrefix` is part of URNs, so it must be plain text that a preview knows";
                Err(origin.join("resourcePrefix").blame(Diagnostic::new(cause)))
            }
        }
    }

    /// The options of `child`, with its former URNs after its own aliases.
    pub(super) fn options_of(&self, child: &Resource) -> Value {
        let mut aliases: Vec<_> = child.options.get("aliases").into_iter().flat_map(Value::members).cloned().collect();
        for urn in former_urns(child, self.prefix.as_deref()).into_iter().map(Value::from) {
            if !aliases.contains(&urn) {
                aliases.push(urn);
            }
        }
        let mut options = child.options.clone();
        if let Data::Map(entries) = options.data_mut() {
            entries.insert("aliases".to_owned(), aliases.into());
        }
        options
    }
}

/// Whether `matcher` chooses the chart whose children have these `ancestors`.
pub(super) fn chooses_chart(matcher: &Matcher, ancestors: &[Ancestor]) -> bool {
    let Some((Ancestor { type_token, name }, above)) = ancestors.split_first() else { return false };
    let chart = Resource { ancestors: above.to_vec(), ..Resource::new(type_token, name, Map::new().into()) };
    matcher.test(&chart) == Match::Yes || matcher.matches_all_under(ancestors)
}
