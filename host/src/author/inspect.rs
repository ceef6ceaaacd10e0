//! What a pack holds, for people and for programs.

use serde_json::{Value as Json, json};

use super::Subject;
use crate::base::terminal::printable;
use crate::model::call::TransformDescription;

/// How far settings inside settings are listed. A schema may refer to itself.
const MAX_NESTING: usize = 4;
/// The most lines about one transform's settings.
const MAX_SETTINGS: usize = 500;

impl Subject {
    /// The pack's description, with its digest as `sha256`.
    pub fn to_json(&self) -> Json {
        let mut json = json!(self.pack.description());
        json["sha256"] = json!(self.digest);
        json
    }

    /// The same as text, in which nothing that the pack wrote can act on a terminal.
    pub fn outline(&self) -> String {
        let description = self.pack.description();
        let mut lines = vec![format!("{} {}", description.name, description.version)];
        lines.push(format!("sha256: {}", self.digest));
        lines.extend(description.transforms.iter().flat_map(|transform| outline(transform)));
        lines.iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect()
    }
}

fn outline(transform: &TransformDescription) -> Vec<String> {
    let TransformDescription { name, summary, types, rules, settings } = transform;
    let mut lines = vec![String::new(), format!("transform {name}")];
    lines.extend((!summary.is_empty()).then(|| format!("  {summary}")));
    lines.push(format!("  types: {}", if types.is_empty() { "all".to_owned() } else { types.join(", ") }));
    let rules = rules.iter().map(|rule| format!("{}: {}", rule.id, rule.description)).collect();
    let mut keys = Vec::new();
    if let Some(root) = settings {
        Schema { root }.list(root, 0, &mut keys);
    }
    for (heading, items) in [("rules", rules), ("settings", keys)] {
        lines.push(format!("  {heading}:{}", if items.is_empty() { " none" } else { "" }));
        lines.extend(items.iter().map(|item| format!("    {item}")));
    }
    lines
}

struct Schema<'a> {
    root: &'a Json,
}

impl<'a> Schema<'a> {
    fn resolve(&self, schema: &'a Json) -> &'a Json {
        let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
        pointer.and_then(|pointer| self.root.pointer(pointer)).unwrap_or(schema)
    }

    /// Adds a line for each key of the map that `schema` describes.
    fn list(&self, schema: &'a Json, depth: usize, lines: &mut Vec<String>) {
        let schema = self.resolve(schema);
        for (key, setting) in schema["properties"].as_object().into_iter().flatten() {
            if depth > MAX_NESTING || lines.len() >= MAX_SETTINGS {
                return;
            }
            let required = schema["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key));
            let required = if required { ", required" } else { "" };
            let about = setting["description"].as_str().map(|text| format!(": {}", text.replace('\n', " ")));
            let (indent, form) = ("  ".repeat(depth), self.form(setting, 0));
            lines.push(format!("{indent}{key} ({form}{required}){}", about.unwrap_or_default()));
            self.list(setting, depth + 1, lines);
        }
    }

    /// What a value must be, in a few words.
    fn form(&self, schema: &'a Json, depth: usize) -> String {
        let schema = self.resolve(schema);
        let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array()).filter(|_| depth < 2);
        let forms: Vec<String> = match (&schema["enum"], &schema["type"], choices) {
            _ if schema.get("const").is_some() => vec![schema["const"].to_string()],
            (Json::Array(values), ..) => values.iter().map(Json::to_string).collect(),
            (_, Json::String(name), _) => vec![name.clone()],
            (_, Json::Array(names), _) => names.iter().filter_map(Json::as_str).map(str::to_owned).collect(),
            (.., Some(choices)) => choices.iter().take(8).map(|choice| self.form(choice, depth + 1)).collect(),
            _ => vec!["any".to_owned()],
        };
        forms.join(" or ")
    }
}
