//! Bounds on the schemas that a pack gives for its settings.
//!
//! The host evaluates them outside the sandbox. So each is measured first, as the tree that it would be
//! with every `$ref` written out: checking settings costs in proportion to that tree.

use serde_json::Value as Json;

use crate::model::call::Description;

/// For all of a pack's schemas together, at 64 bytes a value plus its text.
const MAX_BYTES: usize = 2 << 20;
/// For all of a pack's schemas together.
const MAX_PATTERNS: usize = 256;
const MAX_DEPTH: usize = 100;
/// Each `unevaluated...` keyword evaluates all that lies below it once more.
const MAX_UNEVALUATED: usize = 2;
/// In earlier drafts a plain `id` changes what a reference means.
const DRAFTS: [&str; 4] = ["/draft/2020-12/schema", "/draft/2019-09/schema", "/draft-07/schema", "/draft-06/schema"];

/// Why a schema is refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum SchemaError {
    #[error("comes to more than {} MiB with its references written out", MAX_BYTES >> 20)]
    Size,
    #[error("refers to itself, or is nested more than {MAX_DEPTH} deep")]
    Depth,
    #[error("holds more than {MAX_PATTERNS} patterns")]
    Patterns,
    #[error("nests `unevaluatedProperties` or `unevaluatedItems` more than {MAX_UNEVALUATED} deep")]
    Unevaluated,
    #[error("has a `$ref` that is not a plain pointer to a part of itself, such as `#/$defs/name`")]
    Reference,
    #[error("uses `{0}` in a way that inlay does not support")]
    Keyword(String),
}

/// Refuses a description whose schemas could cost the host more than a little.
pub(super) fn check_cost(description: &Description) -> Result<(), SchemaError> {
    let mut cost = Cost::default();
    for transform in &description.transforms {
        if let Some(schema) = &transform.settings {
            cost.add(schema, schema, 0, 0)?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Cost {
    bytes: usize,
    patterns: usize,
}

impl Cost {
    /// A reference can point anywhere, so every map counts as a schema, even one under `const` or `default`.
    fn add(&mut self, root: &Json, part: &Json, depth: usize, mut unevaluated: usize) -> Result<(), SchemaError> {
        self.bytes += 64 + part.as_str().map_or(0, str::len);
        if part.get("unevaluatedProperties").is_some() || part.get("unevaluatedItems").is_some() {
            unevaluated += 1;
        }
        self.check(depth, unevaluated)?;
        for (key, mut inside) in part.as_object().into_iter().flatten() {
            self.bytes += key.len();
            match (key.as_str(), inside) {
                ("$ref", Json::String(reference)) => inside = resolve(root, reference).ok_or(SchemaError::Reference)?,
                ("$schema", Json::String(address)) if depth == 0 && is_known_draft(address) => {}
                ("$id", _) if depth == 0 => {}
                ("$schema" | "$id" | "$dynamicRef" | "$recursiveRef", Json::String(_)) => {
                    return Err(SchemaError::Keyword(key.clone()));
                }
                ("pattern", Json::String(_)) => self.patterns += 1,
                ("patternProperties", Json::Object(patterns)) => self.patterns += patterns.len(),
                _ => {}
            }
            self.add(root, inside, depth + 1, unevaluated)?;
        }
        for item in part.as_array().into_iter().flatten() {
            self.add(root, item, depth + 1, unevaluated)?;
        }
        Ok(())
    }

    fn check(&self, depth: usize, unevaluated: usize) -> Result<(), SchemaError> {
        if self.bytes > MAX_BYTES {
            return Err(SchemaError::Size);
        }
        if self.patterns > MAX_PATTERNS {
            return Err(SchemaError::Patterns);
        }
        if depth > MAX_DEPTH {
            return Err(SchemaError::Depth);
        }
        if unevaluated > MAX_UNEVALUATED {
            return Err(SchemaError::Unevaluated);
        }
        Ok(())
    }
}

/// The part of `root` that `reference` names. The validator decodes `%` escapes, and so could reach another part.
fn resolve<'a>(root: &'a Json, reference: &str) -> Option<&'a Json> {
    if reference.contains('%') {
        return None;
    }
    root.pointer(reference.strip_prefix('#')?)
}

fn is_known_draft(address: &str) -> bool {
    let draft = address.trim_end_matches('#').split_once("://json-schema.org");
    draft.is_some_and(|(scheme, draft)| matches!(scheme, "http" | "https") && DRAFTS.contains(&draft))
}
