//! The step `require`: a rule that is one expression. inlay carries it out itself, so it starts no pack.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::facts::Facts;
use super::formula::Formula;
use super::halt::Halt;
use super::origin::Origin;
use super::places::Place;
use super::recognise::is_expression;
use super::{Cause, schema};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Finding, Guidance, Refusal, Rule};
use crate::model::value::{Truth, Value};
use crate::pack::Failure;

pub(super) const SUMMARY: &str = "Requires that an expression is true";

/// The JSON Schema of its `with`.
pub(super) fn settings_schema() -> Json {
    json!({
        "type": "object",
        "properties": {
            "that": {"type": "string", "description": "An expression in CEL that must be true."},
            "message": {"type": "string", "description": "What to say where it is false. The default quotes the expression."},
            "severity": {"enum": ["low", "medium", "high", "critical"], "description": "How much a finding matters. The level decides whether it blocks."},
            "url": {"type": "string", "description": "Where to read more."},
            "remediation": {"type": "string", "description": "What to do about a finding."},
        },
        "required": ["that"],
        "additionalProperties": false,
    })
}

#[derive(Clone)]
pub(super) struct Requirement {
    /// Its id is the step's name, and its description what shows when a computed message cannot.
    pub rule: Rule,
    pub settings: Value,
    that: Arc<Formula>,
    message: Option<Arc<Formula>>,
}

impl Requirement {
    /// The rule called `name` with these `settings`, which are written at `origin`.
    pub(super) fn new(name: &str, settings: &Value, origin: &Origin) -> Result<Self, Diagnostic> {
        let mut plain = settings.clone();
        plain.change_where(&is_expression, &mut |computed| *computed = Value::unknown());
        schema::check(&settings_schema(), &plain, "`with`", origin)?;
        let Some(that) = settings.get("that").and_then(Formula::of).cloned() else {
            let hint = "write `that` in the step itself, and pass values to it with `vars`";
            return Err(origin.blame(Diagnostic::new("`that` cannot come from config or an output").hint(hint)));
        };
        let message = settings.get("message").map(|message| message.clone().marked(settings.marks()));
        let description = match message.as_ref().filter(|message| !message.is_secret()).and_then(Value::as_text) {
            Some(text) => text.to_owned(),
            None => {
                format!("`{}` must be true", that.expression.source().split_whitespace().collect::<Vec<_>>().join(" "))
            }
        };
        let message = message.filter(|message| !message.is_secret()).and_then(|message| Formula::of(&message).cloned());
        let rule = Rule { id: name.to_owned(), description, guidance: guidance(settings, origin)? };
        Ok(Self { rule, settings: settings.clone(), that, message })
    }

    /// The finding at `place`, unless the rule holds there.
    pub(super) fn judge(&self, facts: &Facts<'_>, place: &Place, may_not_apply: bool) -> Result<Option<Finding>, Halt> {
        let truth = match facts.decide(&self.that, &place.value) {
            Err(halt) if halt.is_of_expression() && may_not_apply => Truth::Undecided,
            decided => decided?.0,
        };
        if truth == Truth::Yes {
            return Ok(None);
        }
        let decided = truth == Truth::No && !may_not_apply;
        let computed = if decided { self.computed_message(facts, place)? } else { None };
        let message = computed.unwrap_or_else(|| self.rule.description.clone());
        Ok(Some(Finding { rule: self.rule.id.clone(), path: place.shown.clone(), message, decided }))
    }

    /// The message for `place`, if the step computes one and it can be shown.
    fn computed_message(&self, facts: &Facts<'_>, place: &Place) -> Result<Option<String>, Halt> {
        let Some(formula) = &self.message else { return Ok(None) };
        let message = match facts.compute(formula, &place.value) {
            // The rule is broken all the same.
            Err(Halt::Unseen(_) | Halt::Failed(Cause::Pack(Failure::Refused(Refusal::SecretRead)), _)) => None,
            computed => computed?,
        };
        let Some(message) = message.filter(|message| !message.is_secret() && !message.is_unknown()) else {
            return Ok(None);
        };
        match message.as_text() {
            Some(text) => Ok(Some(text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].to_owned())),
            None => {
                let problem = format!("`{}` gives {}, not text", formula.key, message.describe());
                Err(Cause::Expression { problem, hint: Some("try `string(...)`".to_owned()) }.into())
            }
        }
    }
}

/// What the `settings` at `origin` say of the rule itself. It is the same for every resource, and shown to all.
fn guidance(settings: &Value, origin: &Origin) -> Result<Guidance, Diagnostic> {
    let mut given = json!({});
    for key in ["severity", "url", "remediation"] {
        let Some(value) = settings.get(key).filter(|value| !value.is_unknown()) else { continue };
        if is_expression(value) || value.is_secret() || settings.is_secret() {
            return Err(origin
                .join(key)
                .blame(Diagnostic::new(format!("a rule's `{key}` cannot be computed or secret"))));
        }
        given[key] = json!(value.spelling());
    }
    serde_json::from_value(given).map_err(|error| origin.blame(Diagnostic::new(error.to_string())))
}

/// A computed message is cut here, so that many places cannot fill the memory.
const MAX_MESSAGE_BYTES: usize = 4 << 10;
