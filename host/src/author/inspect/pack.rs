//! What a pack holds.

use serde_json::{Value as Json, json};

use crate::model::call::TransformDescription;
use crate::pack::Pack;
use crate::report::guidance_lines;

/// How far settings inside settings are listed. A schema may refer to itself.
const MAX_NESTING: usize = 4;
/// The most lines about one transform's settings.
const MAX_SETTINGS: usize = 500;
/// How far choices inside choices are spelt out, and how many of each.
const MAX_CHOICE_NESTING: usize = 2;
const MAX_CHOICES: usize = 8;

/// The pack's description, with its digest as `sha256`.
pub(super) fn to_json(pack: &Pack) -> Json {
    let mut json = json!(pack.description());
    json["sha256"] = json!(pack.digest());
    json
}

/// The same as lines of text.
pub(super) fn lines(pack: &Pack) -> Vec<String> {
    let description = pack.description();
    let mut lines = vec![format!("{} {}", description.name, description.version)];
    lines.push(format!("sha256: {}", pack.digest()));
    for transform in &description.transforms {
        add_transform(transform, &mut lines);
    }
    lines
}

fn add_transform(transform: &TransformDescription, lines: &mut Vec<String>) {
    let TransformDescription { name, summary, types, needs, related, adds, rules, settings } = transform;
    lines.push(String::new());
    lines.push(format!("transform {name}"));
    if !summary.is_empty() {
        lines.push(format!("  {summary}"));
    }
    lines.push(format!("  types: {}", if types.is_empty() { "all".to_owned() } else { types.join(", ") }));
    if !needs.is_empty() {
        lines.push(format!("  needs: {}", needs.join(", ")));
    }
    lines.extend(related.iter().map(|(name, matches)| format!("  related.{name}: {matches}")));
    if !adds.is_empty() {
        lines.push(format!("  adds: {}", adds.join(", ")));
    }
    let mut listed = Vec::new();
    for rule in rules {
        listed.push(format!("{}: {}", rule.id, rule.description));
        listed.extend(guidance_lines(&rule.guidance).iter().map(|line| format!("  {line}")));
    }
    add_section("rules", &listed, lines);
    let mut keys = Vec::new();
    if let Some(root) = settings {
        Schema { root }.list(root, 0, &mut keys);
    }
    add_section("settings", &keys, lines);
}

fn add_section(heading: &str, items: &[String], lines: &mut Vec<String>) {
    lines.push(format!("  {heading}:{}", if items.is_empty() { " none" } else { "" }));
    for item in items {
        lines.push(format!("    {item}"));
    }
}

/// The JSON Schema of a transform's settings.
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
            let required = match setting.get("default").filter(|default| !default.is_null()) {
                Some(default) => format!(", default {default}"),
                None => if required { ", required" } else { "" }.to_owned(),
            };
            let about = setting["description"].as_str().map(|text| format!(": {}", text.replace('\n', " ")));
            let (indent, form) = ("  ".repeat(depth), self.forms(setting, 0).join(" or "));
            lines.push(format!("{indent}{key} ({form}{required}){}", about.unwrap_or_default()));
            self.list(setting, depth + 1, lines);
        }
    }

    /// What a value may be, each in a word or two.
    fn forms(&self, schema: &'a Json, depth: usize) -> Vec<String> {
        let schema = self.resolve(schema);
        if let Some(constant) = schema.get("const") {
            return vec![constant.to_string()];
        }
        if let Some(values) = schema["enum"].as_array() {
            return values.iter().map(Json::to_string).collect();
        }
        if let Some(name) = schema["type"].as_str() {
            return vec![name.to_owned()];
        }
        if let Some(names) = schema["type"].as_array() {
            return names.iter().filter_map(Json::as_str).map(str::to_owned).collect();
        }
        if depth < MAX_CHOICE_NESTING
            && let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array())
        {
            return choices.iter().take(MAX_CHOICES).map(|choice| self.forms(choice, depth + 1).join(" or ")).collect();
        }
        vec!["any".to_owned()]
    }
}
