//! A pack without the SDK, which makes whatever host calls the `script` in its settings lists.
//!
//! A script is a list of `[operation, argument, ...]`. An argument that is a value is one of:
//! `{"json": V}`, `{"prop": PATH}`, `{"setting": PATH}`, `{"option": PATH}`, `{"reveal": VALUE}`,
//! `{"concat": [VALUE]}`, `{"read": VALUE}` (through the pack's own memory) and `{"double": N}`.
//! An argument that is text may also be a value, which stands for its JSON.

#![allow(unsafe_code, missing_docs, clippy::unwrap_used, reason = "generated bindings, and a test double")]

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

wit_bindgen::generate!({ path: "../../../wit", world: "pack" });

use inlay::pack::host;

struct Puppet {
    target: Target,
    settings: Value,
    outputs: BTreeMap<String, Output>,
}

impl Puppet {
    fn value(&self, spec: &Json) -> Value {
        let (form, inside) = spec.as_object().unwrap().iter().next().unwrap();
        match form.as_str() {
            "json" => Value::from_json(&inside.to_string(), &[]),
            "prop" => self.target.props().at(&self.text(inside)),
            "option" => self.target.options().at(&self.text(inside)),
            "setting" => self.settings.at(&self.text(inside)),
            "reveal" => self.value(inside).reveal(),
            "read" => Value::from_json(&self.value(inside).json(), &[]),
            "concat" => {
                let parts: Vec<Value> = inside.as_array().unwrap().iter().map(|part| self.value(part)).collect();
                Value::concat(&parts.iter().collect::<Vec<_>>())
            }
            "double" => (0..inside.as_u64().unwrap()).fold(Value::from_json("1", &[]), |half, _| {
                Value::from_json(r#"[{"fn::part": 0}, {"fn::part": 0}]"#, &[&half])
            }),
            _ => panic!("no such value"),
        }
    }

    /// Text as it is, a list of pieces joined, or a value's JSON.
    fn text(&self, spec: &Json) -> String {
        match spec {
            Json::String(text) => text.clone(),
            Json::Array(pieces) => pieces.iter().map(|piece| self.text(piece)).collect(),
            _ => self.value(spec).json(),
        }
    }

    fn edit(&mut self, operation: &str, path: &str, value: &Json) {
        let Some(key) = self.target.key_of(path) else { return };
        let value = (!value.is_null()).then(|| self.value(value));
        let option = operation == "option";
        let output = self.outputs.entry(format!("{option} {key}")).or_insert_with(|| match option {
            true => self.target.option_output(&key),
            false => self.target.prop_output(&key),
        });
        match (operation, value) {
            ("set" | "option", Some(value)) => output.set(path, &value),
            ("default", Some(value)) => output.set_default(path, &value),
            ("insert", Some(value)) => output.insert(path, &value),
            ("append", Some(value)) => output.append(path, &value),
            ("ensure", Some(value)) => output.ensure(path, &value),
            ("merge", Some(value)) => output.merge(path, &value),
            ("remove" | "option", None) => output.remove(path),
            ("secret", None) => output.make_secret(path),
            _ => panic!("no such operation"),
        }
    }

    fn perform(&mut self, line: &Json) {
        let text = |position: usize| self.text(&line[position]);
        match line[0].as_str().unwrap() {
            "read" => drop(text(1)),
            "log" => host::log(&text(1)),
            "dependencies" => host::log(&format!("{:?}", self.value(&line[1]).dependencies())),
            "fail" => host::fail(&text(1)),
            "note" => self.target.note(&text(1), &text(2)),
            "violation" => self.target.violation(&text(1), &text(2), &text(3)),
            "undecided" => self.target.undecided(&text(1), &text(2)),
            "omit" => self.target.omit(),
            "trap" => std::process::abort(),
            "hoard" => std::mem::forget(self.target.props()),
            "forget" => self.outputs.clear(),
            "repeat" => (0..line[1].as_u64().unwrap()).for_each(|_| self.perform(&line[2])),
            "count" => {
                static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
                let calls = CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
                self.edit("set", &text(1), &json!({"json": calls}));
            }
            operation => self.edit(operation, &text(1), &line[2]),
        }
    }
}

impl Guest for Puppet {
    fn describe() -> String {
        let rules = json!([{"id": "first", "description": "The first rule holds"}, {"id": "second"}]);
        json!({"name": "puppet", "transforms": [{"name": "puppet", "rules": rules, "settings": true}]}).to_string()
    }

    fn transform(_: String, target: Target, settings: Value) -> Result<Vec<Output>, String> {
        // The script is text, so that the markers in it are not the settings' own.
        let script: String = serde_json::from_str(&settings.at("script").json()).unwrap();
        let mut puppet = Puppet { target, settings, outputs: BTreeMap::new() };
        serde_json::from_str::<Vec<Json>>(&script).unwrap().iter().for_each(|line| puppet.perform(line));
        Ok(puppet.outputs.into_values().collect())
    }
}

export!(Puppet);
