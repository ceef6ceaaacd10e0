//! The JSON Schema with which an editor checks and completes a file that holds steps.
//!
//! It is put together from the schemas that inlay itself checks steps and settings with. Those see a value after
//! `${...}` has been filled in, and an editor sees it before, so here any value may be an expression too.

use serde_json::{Map, Value as Json, json};

use super::recognise::CEL_KEY;
use super::source::REQUIRES;
use super::uses::{ADMISSION, MIGRATE_CHART, REQUIRE};
use super::{CHART_OUTPUTS, TRANSFORMS_TYPE, admit, migrate, parameters, require, step_schema};
use crate::base::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack};

/// The schema of `Pulumi.yaml`, `PulumiPolicy.yaml` and files of steps. It is draft 7, the newest that editors agree on.
pub fn editor_schema() -> Result<Json, Diagnostic> {
    let built_ins = built_ins()?;
    let mut definitions = Definitions::default();
    definitions.add("Step", step_schema());
    for built_in in &built_ins {
        definitions.add(&built_in.name, built_in.settings.clone());
    }
    let mut definitions = Json::Object(definitions.0);
    definitions["Step"]["properties"]["uses"]["anyOf"] = uses(&built_ins);
    definitions["Step"]["allOf"] = built_ins.iter().map(BuiltIn::settings_rule).collect();
    definitions["Steps"] = json!({
        "description": "inlay's steps. They run in order on each resource.",
        "anyOf": [{"type": ["array", "null"], "items": or_expression(reference("Step"))}, reference("Expression")],
    });
    definitions["Expression"] = json!({"anyOf": [
        {"type": "string", "pattern": r"\$\{.+\}"},
        {"type": "object", "minProperties": 1, "patternProperties": {"^fn::": true}, "additionalProperties": false},
    ]});
    definitions["Computed"] = json!({
        "type": "object",
        "properties": {CEL_KEY: {"type": "string", "description": "An expression in CEL that gives this setting."}},
        "required": [CEL_KEY],
        "additionalProperties": false,
    });
    Ok(json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "description": "A Pulumi project, a policy pack or a file of steps. Written by `inlay schema`.",
        "type": "object",
        "properties": {"transforms": reference("Steps")},
        "if": {"required": ["runtime"]},
        "then": pulumi_file(),
        "else": file_of_steps(),
        "definitions": definitions,
    }))
}

/// Only what concerns inlay. The other keys are Pulumi's to check.
fn pulumi_file() -> Json {
    let inlay = json!({"const": "inlay", "description": "Any other runtime ignores `transforms:` without a word."});
    let component = json!({
        "if": {"required": ["type"], "properties": {"type": {"const": TRANSFORMS_TYPE}}},
        "then": {"properties": {"properties": {
            "properties": {"transforms": reference("Steps")},
            "additionalProperties": false,
        }}},
    });
    json!({
        "properties": {"resources": {"additionalProperties": component}},
        "if": {"required": ["transforms"]},
        "then": {"properties": {"runtime": {"anyOf": [inlay, {"type": "object", "properties": {"name": inlay}}]}}},
    })
}

/// It may be a KRM function's configuration too, and hold anchors under keys that start with `x-`.
fn file_of_steps() -> Json {
    json!({
        "required": ["transforms"],
        "properties": {
            "transforms": true, "apiVersion": true, "kind": true, "metadata": true,
            parameters::KEY: parameters::declaration_schema(),
            REQUIRES: {"type": "string", "description": "The versions of inlay that may run this file, such as `>=0.2`."},
        },
        "patternProperties": {"^x-": true},
        "additionalProperties": false,
    })
}

/// What `uses` can name without a path.
struct BuiltIn {
    name: String,
    summary: String,
    settings: Json,
}

/// Each built-in pack has one transform.
fn built_ins() -> Result<Vec<BuiltIn>, Diagnostic> {
    let no_settings = json!({"type": "object", "additionalProperties": false});
    let mut all = vec![
        BuiltIn { name: ADMISSION.to_owned(), summary: admit::SUMMARY.to_owned(), settings: admit::settings_schema() },
        BuiltIn {
            name: CHART_OUTPUTS.to_owned(),
            summary: "Carries unknown and secret values through a chart to its children".to_owned(),
            settings: no_settings.clone(),
        },
        BuiltIn {
            name: MIGRATE_CHART.to_owned(),
            summary: migrate::SUMMARY.to_owned(),
            settings: migrate::settings_schema(),
        },
        BuiltIn {
            name: REQUIRE.to_owned(),
            summary: require::SUMMARY.to_owned(),
            settings: require::settings_schema(),
        },
    ];
    for (name, file) in pack::built_in_names().filter_map(|name| Some((name, pack::built_in(name)?))) {
        let pack = Pack::load(name, &file, Limits::default())?;
        all.extend(pack.description().transforms.iter().map(|transform| BuiltIn {
            name: name.to_owned(),
            summary: transform.summary.clone(),
            settings: transform.settings.as_ref().unwrap_or(&no_settings).clone(),
        }));
    }
    Ok(all)
}

impl BuiltIn {
    fn settings_rule(&self) -> Json {
        let settings =
            json!({"anyOf": [reference(&self.name), {"type": "null"}, reference("Expression"), reference("Computed")]});
        json!({
            "if": {"required": ["uses"], "properties": {"uses": {"const": self.name}}},
            "then": {"properties": {"with": settings}},
        })
    }
}

/// The forms that `uses` may have.
fn uses(built_ins: &[BuiltIn]) -> Json {
    let names = built_ins.iter().map(|it| json!({"const": it.name, "description": it.summary}));
    let file_or_pick = json!({"type": "string", "pattern": r"\.(wasm|ya?ml)$|#.|^oci://"});
    names.chain([file_or_pick, reference("Expression")]).collect()
}

fn reference(name: &str) -> Json {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// Schemas that each stood alone, side by side.
#[derive(Default)]
struct Definitions(Map<String, Json>);

impl Definitions {
    /// Adds `schema` as `name`, and each of its own definitions as `name.NAME`.
    fn add(&mut self, name: &str, mut schema: Json) {
        let mut take = |keyword| schema.as_object_mut()?.shift_remove(keyword);
        let (own, ..) = (take("$defs"), take("$schema"), take("title"));
        let own = own.iter().filter_map(Json::as_object).flatten();
        let own = own.map(|(inner, schema)| (format!("{name}.{inner}"), schema.clone()));
        for (key, mut schema) in [(name.to_owned(), schema)].into_iter().chain(own) {
            adapt(&mut schema, name);
            self.0.insert(key, schema);
        }
    }
}

/// Points the references in `schema` at the definitions of `owner`, and lets all that it holds be an expression.
fn adapt(schema: &mut Json, owner: &str) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // Editors would offer these as values.
    keywords.retain(|keyword, value| keyword != "default" || value.is_string());
    let member = |inner: &mut Json| {
        adapt(inner, owner);
        *inner = or_expression(inner.take());
        if owner != "Step"
            && let Some(forms) = inner.get_mut("anyOf").and_then(Json::as_array_mut)
        {
            forms.push(reference("Computed"));
        }
    };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("$ref", Json::String(target)) => *target = target.replace("#/$defs/", &format!("#/definitions/{owner}.")),
            ("anyOf" | "oneOf" | "allOf", Json::Array(forms)) => forms.iter_mut().for_each(|form| adapt(form, owner)),
            ("properties", Json::Object(properties)) => properties.values_mut().for_each(member),
            ("items" | "additionalProperties" | "propertyNames", inner) => member(inner),
            _ => {}
        }
    }
}

/// The description stays outside, where an editor finds it whichever form the value has.
fn or_expression(schema: Json) -> Json {
    let Json::Object(mut keywords) = schema else { return schema };
    let description = keywords.shift_remove("description");
    let mut either = json!({"anyOf": [keywords, reference("Expression")]});
    if let Some(description) = description {
        either["description"] = description;
    }
    either
}
