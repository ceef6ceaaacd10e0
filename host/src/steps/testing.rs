//! Steps around a pack that is plain Rust, for tests that need no WebAssembly.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::action::Callable;
use super::load::Loader;
use super::{Capabilities, StepSource, Steps};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Call, Description, Effects, Kind, OutputId, Refusal, Section};
use crate::model::value::{Edit, Value};
use crate::model::{Deployment, Resource};
use crate::pack::{Cancellation, Failed, Limits};

/// Loads `steps`, whose every pack is a [`Scripted`] one.
pub fn steps(steps: Json, capabilities: &Capabilities, preview: bool) -> Result<Steps, Diagnostic> {
    let deployment = Deployment { project: "shop".into(), stack: "dev".into(), preview, ..Deployment::default() };
    let source = StepSource::of_value(&Value::from_marked_json(&steps), Path::new(""))?;
    let loader = Loader::new(capabilities, &deployment, &|_, _, _| Ok(Arc::new(Scripted::new())));
    let (list, unknown) = loader.load(&source, None)?;
    Ok(Steps { list, unknown, deployment })
}

/// A resource at the top of the stack.
pub fn resource(type_token: &str, name: &str, props: Json) -> Resource {
    let urn = format!("urn:pulumi:dev::shop::{type_token}::{name}");
    Resource { urn, parent: Some(String::new()), ..Resource::new(type_token, name, Value::from_marked_json(&props)) }
}

/// Does what its settings say: `set` and `options` by path, `forbid` a path under the rule `rule`, `reveal`, `log`, `omit` and `fail`.
struct Scripted(Description);

impl Scripted {
    fn new() -> Self {
        let transform = json!({"name": "scripted", "rules": [{"id": "rule"}], "settings": true});
        Self(serde_json::from_value(json!({"name": "scripted", "transforms": [transform]})).unwrap())
    }

    fn perform(call: &mut Call, settings: &Value) -> Result<Vec<OutputId>, Refusal> {
        let mut outputs = Vec::new();
        for (name, section) in [("set", Section::Props), ("options", Section::Options)] {
            for (path, value) in settings.get(name).and_then(Value::as_map).into_iter().flatten() {
                let Some(key) = call.key_of(path)? else { continue };
                let output = call.output(section, &key)?;
                call.edit(output, path, &Edit::Set(value.clone()))?;
                outputs.push(output);
            }
        }
        if let Some(path) = settings.get("forbid").and_then(Value::as_text) {
            match call.kind(&call.at(&call.props(), path)?) {
                Kind::Absent => {}
                Kind::Unknown | Kind::Withheld => call.undecided("rule", path)?,
                _ => call.violation("rule", path, "it is there")?,
            }
        }
        for line in settings.get("log").into_iter().flat_map(Value::members).filter_map(Value::as_text) {
            call.log(line)?;
        }
        if settings.get("reveal").is_some() {
            call.reveal(&call.props())?;
        }
        if settings.get("omit").is_some() {
            call.omit();
        }
        if let Some(message) = settings.get("fail").and_then(Value::as_text) {
            return Err(call.failure(message));
        }
        Ok(outputs)
    }
}

impl Callable for Scripted {
    fn digest(&self) -> &str {
        "scripted"
    }

    fn description(&self) -> &Description {
        &self.0
    }

    fn transform(&self, mut call: Call, settings: &Value, _: Limits, _: &Cancellation) -> Result<Effects, Failed> {
        let effects = Self::perform(&mut call, settings).and_then(|outputs| call.finish(&outputs));
        effects.map_err(|refusal| Failed { failure: refusal.into(), logs: Vec::new() })
    }
}
