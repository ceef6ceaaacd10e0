//! The `ResourceList` that a KRM function reads, and the results that it adds.

use std::borrow::Cow;

use serde_json::{Value as Json, json};

use super::{Error, Input, patch_objects};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Map, Value};
use crate::steps::{Line, Outcome, Pipeline, Severity};
use crate::yaml::stream::{self, Parsed};

const GROUP: &str = "config.kubernetes.io/";

/// The input of a KRM function.
pub struct ResourceList<'a> {
    parsed: Parsed<'a>,
    document: Value,
}

impl<'a> ResourceList<'a> {
    /// The list, if it is all that `inputs` hold.
    pub fn recognise(inputs: &'a [Input]) -> Option<Self> {
        let [Input { name, text }] = inputs else { return None };
        if !text.contains(GROUP) {
            return None;
        }
        let chunks = stream::split(name, text);
        let mut documents = chunks.iter().map(stream::Chunk::parse).filter(|parsed| match parsed {
            Ok(parsed) => parsed.value().is_some(),
            Err(_) => true,
        });
        let parsed = documents.next()?.ok()?;
        let document = parsed.value()?.clone();
        let is_list = document.get("kind")?.as_text()? == "ResourceList"
            && document.get("apiVersion")?.as_text()?.starts_with(GROUP);
        (is_list && documents.next().is_none()).then_some(Self { parsed, document })
    }

    /// Its `functionConfig`, if it has one, and where that is.
    pub fn config(&self) -> Option<(&Value, Location)> {
        let config = self.document.get("functionConfig").filter(|config| !config.is_null())?;
        Some((config, self.parsed.locate(&["functionConfig".into()])))
    }

    /// Runs `pipeline` over the items, and returns the list with the patched ones.
    pub fn patch(&self, pipeline: &Pipeline, record: &(dyn Fn(&Outcome, Location) + Sync)) -> Result<Value, Error> {
        let is_list = |key| self.document.get(key).map(|value| value.is_null() || value.as_list().is_some());
        for (key, is_sound) in
            [("items", is_list("items") == Some(true)), ("results", is_list("results") != Some(false))]
        {
            if !is_sound {
                let wrong = Diagnostic::new(format!("a ResourceList needs a list as its `{key}`"));
                return Err(wrong.at(self.parsed.locate(&[key.into()])).into());
            }
        }
        Ok(patch_objects(&|resource| pipeline.run(resource), &self.parsed, &self.document, record)?
            .unwrap_or_else(|| self.document.clone()))
    }

    /// The text of the list, `patched` or else as it came, with `results` after those of earlier functions.
    pub fn answer(&self, patched: Option<&Value>, results: &[FunctionResult]) -> Result<Cow<'a, str>, Diagnostic> {
        let mut list: Map = patched.unwrap_or(&self.document).as_map().cloned().unwrap_or_default();
        if !results.is_empty() {
            let mut all = list.get("results").and_then(Value::as_list).unwrap_or_default().to_vec();
            all.extend(results.iter().map(|result| Value::from_marked_json(&result.0)));
            list.insert("results".to_owned(), all.into());
        }
        self.parsed.rewrite(&list.into())
    }
}

/// One entry of a `ResourceList`'s `results`.
pub struct FunctionResult(Json);

impl FunctionResult {
    /// A result about the run as a whole.
    pub fn of_line(Line { severity, text }: &Line) -> Self {
        let severity = match severity {
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        Self(json!({"message": text, "severity": severity}))
    }

    /// A result for each finding on an object.
    pub fn of_findings(outcome: &Outcome) -> Vec<Self> {
        let object = &outcome.resource.props;
        let metadata = |key| object.get("metadata").and_then(|metadata| metadata.get(key));
        let identity = [
            ("apiVersion", object.get("apiVersion")),
            ("kind", object.get("kind")),
            ("name", metadata("name")),
            ("namespace", metadata("namespace")),
        ];
        let is_public = !object.get("metadata").is_some_and(Value::is_secret);
        let reference: Json = identity
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.filter(|it| is_public && !it.is_secret())?.as_text()?)))
            .collect();
        let findings = outcome.steps.iter().flat_map(|done| done.findings.iter().map(move |finding| (done, finding)));
        let results = findings.map(|(done, finding)| {
            let severity = if finding.blocks { Severity::Error } else { Severity::Warning };
            let Self(mut result) = Self::of_line(&Line::new(severity, &finding.message));
            result["resourceRef"] = reference.clone();
            if !finding.path.is_empty() {
                result["field"] = json!({"path": finding.path});
            }
            result["tags"] = json!({"step": done.step.name, "rule": finding.rule});
            Self(result)
        });
        results.collect()
    }
}
