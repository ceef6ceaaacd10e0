//! The way in for a `pulumi stack export`, and for a `pulumi preview --json`.

use std::collections::HashMap;
use std::fmt;

use rayon::prelude::*;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value as Json;

use super::plan::Plan;
use super::stored::{decode, resource, text_at};
use crate::admission::Namespaces;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Map, Value};
use crate::model::{Class, Resource, STACK_TYPE};
use crate::report::{Failure, Gap, Subject};
use crate::run::Run;

const NOT_WHOLE: &str = "this is not a whole stack export";

/// A stack's state, as it is or as a preview foresees it. An encrypted value in it is unknown.
pub struct Export<'a> {
    name: &'a str,
    text: &'a str,
    resources: Vec<Json>,
    /// For a preview, how many unchanged resources it leaves out.
    unlisted: Option<u64>,
}

/// The keys at the top of a JSON object that tell an export from a manifest, as far as it could be read.
#[derive(Default)]
struct Top {
    is_manifest: bool,
    has_version: bool,
    /// Null while it is being read.
    deployment: Option<Json>,
    /// The entries that a preview has, of which the same holds.
    preview: serde_json::Map<String, Json>,
}

impl<'de> Visitor<'de> for &mut Top {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "apiVersion" | "kind" => {
                    self.is_manifest = true;
                    break;
                }
                "version" => self.has_version = entries.next_value::<Json>()?.is_u64(),
                "deployment" => {
                    let deployment = self.deployment.insert(Json::Null);
                    *deployment = entries.next_value()?;
                }
                "steps" | "diagnostics" | "changeSummary" => {
                    let entry = self.preview.entry(key).or_insert(Json::Null);
                    *entry = entries.next_value()?;
                }
                _ => _ = entries.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

impl<'a> Export<'a> {
    /// The export in `text`, which messages call `name`, if it is one: JSON with a `deployment` or `steps`, and no `kind`.
    pub fn recognise(name: &'a str, text: &'a str) -> Result<Option<Self>, Diagnostic> {
        let text = text.trim_start_matches('\u{feff}');
        let (mut top, mut reader) = (Top::default(), serde_json::Deserializer::from_str(text));
        let read = reader.deserialize_map(&mut top).and_then(|()| reader.end());
        let Top { is_manifest: false, has_version, deployment, preview } = top else { return Ok(None) };
        if deployment.is_none() && !preview.is_empty() {
            let at = |diagnostic: Diagnostic| diagnostic.at(Location::new(name, 1, 1));
            let Plan { resources, unlisted } = Plan::of(read.ok().map(|()| preview.into())).map_err(at)?;
            return Ok(Some(Self { name, text, resources, unlisted: Some(unlisted) }));
        }
        let Some(deployment) = deployment else { return Ok(None) };
        let refuse = |cause: &str, line: usize, column: usize| {
            let location = Location::new(name, line.max(1), column.max(1));
            Diagnostic::new(cause).hint("write one with `pulumi stack export`").at(location)
        };
        // Serde's own message could quote a value.
        read.map_err(|error| {
            let is_deep = error.to_string().starts_with("recursion limit exceeded");
            refuse(if is_deep { "this is nested more than 127 deep" } else { NOT_WHOLE }, error.line(), error.column())
        })?;
        let resources = resources_of(deployment).filter(|_| has_version).ok_or_else(|| refuse(NOT_WHOLE, 1, 1))?;
        Ok(Some(Self { name, text, resources, unlisted: None }))
    }

    /// Hands the inputs of each resource that the stack manages to `run`, on all cores.
    pub fn check(&self, run: &Run) -> Result<(), Failure> {
        self.check_stack(run)?;
        for stored in &self.resources {
            run.introduce(text_at(stored, "urn"), text_at(stored, "parent"));
            if stored["type"] == Namespaces::TYPE
                && let Ok(namespace) = resource(stored)
            {
                run.foresee(&namespace);
            }
        }
        let (lines, providers) = (self.lines_of_urns(), self.providers());
        let managed = self.resources.par_iter().filter(|it| it["delete"] != true && it["external"] != true);
        managed.try_for_each(|stored| {
            let line = lines.get(text_at(stored, "urn")).copied().unwrap_or(1);
            let location = Location::new(self.name, line, 1);
            let refuse = |cause| run.fail(Diagnostic::new(cause).at(location.clone()).into());
            // State names a provider as `URN::ID`.
            let provider =
                text_at(stored, "provider").rsplit_once("::").and_then(|(urn, _)| providers.get(urn)).cloned();
            // A preview lists the outputs of before its update, if any.
            let has_outputs = run.has_last_steps() && self.unlisted.is_none();
            let outputs = has_outputs.then(|| stored.get("outputs").map_or_else(|| Map::new().into(), decode));
            let resource = Resource { provider, outputs, ..resource(stored).map_err(refuse)? };
            if self.unlisted.is_some() {
                run.admit_planned(resource, &location)
            } else {
                run.admit_stored(resource, &location)
            }
            .map(drop)
        })
    }

    /// Refuses steps that were filled in for another stack, and notes what a preview leaves out.
    fn check_stack(&self, run: &Run) -> Result<(), Failure> {
        let urn = self.resources.first().map_or("", |stored| text_at(stored, "urn")).to_owned();
        let whole = Resource { urn, ..Resource::new(STACK_TYPE, self.name, Map::new().into()) };
        let (location, chosen) = (Location::new(self.name, 1, 1), &run.deployment().stack);
        let (_, stack) = whole.project_and_stack(run.deployment());
        if !chosen.is_empty() && stack != chosen {
            let other =
                Diagnostic::new(format!("this is the stack `{stack}`, and the steps have the config of `{chosen}`"));
            return Err(run.fail(other.hint(format!("add `--stack {stack}`")).at(location).into()));
        }
        if let Some(unlisted @ 1..) = self.unlisted {
            run.leave_unjudged(Gap::NotListed(unlisted), Subject::of(&whole, Some(&location)), &[]);
        }
        Ok(())
    }

    /// The inputs of each provider, by its URN.
    fn providers(&self) -> HashMap<&str, Value> {
        let providers = self.resources.iter().filter(|stored| Class::of(text_at(stored, "type")) == Class::Provider);
        providers.map(|stored| (text_at(stored, "urn"), decode(&stored["inputs"]))).collect()
    }

    /// References repeat a URN further down, so the first line wins.
    fn lines_of_urns(&self) -> HashMap<String, usize> {
        let mut lines = HashMap::new();
        for (index, line) in self.text.lines().enumerate() {
            if let Some(quoted) = line.trim().strip_prefix("\"urn\": ")
                && let Ok(urn) = serde_json::from_str(quoted.trim_end_matches(','))
            {
                lines.entry(urn).or_insert(index + 1);
            }
        }
        lines
    }
}

/// A stack that is empty has no such key.
fn resources_of(mut deployment: Json) -> Option<Vec<Json>> {
    if has_key_in_other_case(&deployment, &["resources"]) {
        return None;
    }
    let resources = match deployment.as_object_mut()?.remove("resources") {
        Some(Json::Array(resources)) => resources,
        Some(_) => return None,
        None => Vec::new(),
    };
    let keys = ["urn", "type", "custom", "inputs", "parent", "delete", "external"];
    resources.iter().all(|stored| !has_key_in_other_case(stored, &keys)).then_some(resources)
}

/// Pulumi reads such a key though it never writes one, so to overlook it would be to pass what it holds.
fn has_key_in_other_case(object: &Json, keys: &[&str]) -> bool {
    let mut found = object.as_object().into_iter().flat_map(serde_json::Map::keys);
    found.any(|found| keys.iter().any(|key| found != key && found.eq_ignore_ascii_case(key)))
}
