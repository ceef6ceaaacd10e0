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
pub(super) enum Excess {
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
pub(super) fn bound(description: &Description) -> Result<(), Excess> {
    let mut cost = Cost::default();
    let mut schemas = description.transforms.iter().filter_map(|transform| transform.settings.as_ref());
    schemas.try_for_each(|schema| cost.add(schema, schema, 0, 0))
}

#[derive(Default)]
struct Cost {
    bytes: usize,
    patterns: usize,
}

impl Cost {
    /// A reference can point anywhere, so every map counts as a schema, even one under `const` or `default`.
    fn add(&mut self, root: &Json, part: &Json, depth: usize, mut unevaluated: usize) -> Result<(), Excess> {
        self.bytes += 64 + part.as_str().map_or(0, str::len);
        unevaluated += usize::from(part.get("unevaluatedProperties").or(part.get("unevaluatedItems")).is_some());
        match () {
            () if self.bytes > MAX_BYTES => return Err(Excess::Size),
            () if self.patterns > MAX_PATTERNS => return Err(Excess::Patterns),
            () if depth > MAX_DEPTH => return Err(Excess::Depth),
            () if unevaluated > MAX_UNEVALUATED => return Err(Excess::Unevaluated),
            () => {}
        }
        for (key, mut inside) in part.as_object().into_iter().flatten() {
            self.bytes += key.len();
            match (key.as_str(), inside) {
                ("$ref", Json::String(reference)) => {
                    let pointer = reference.strip_prefix('#').filter(|pointer| !pointer.contains('%'));
                    inside = pointer.and_then(|pointer| root.pointer(pointer)).ok_or(Excess::Reference)?;
                }
                ("$schema", Json::String(address)) if depth == 0 && is_known_draft(address) => {}
                ("$id", _) if depth == 0 => {}
                ("$schema" | "$id" | "$dynamicRef" | "$recursiveRef", Json::String(_)) => {
                    return Err(Excess::Keyword(key.clone()));
                }
                ("pattern", Json::String(_)) => self.patterns += 1,
                ("patternProperties", Json::Object(patterns)) => self.patterns += patterns.len(),
                _ => {}
            }
            self.add(root, inside, depth + 1, unevaluated)?;
        }
        part.as_array().into_iter().flatten().try_for_each(|item| self.add(root, item, depth + 1, unevaluated))
    }
}

fn is_known_draft(address: &str) -> bool {
    let draft = address.trim_end_matches('#').split_once("://json-schema.org");
    draft.is_some_and(|(scheme, draft)| matches!(scheme, "http" | "https") && DRAFTS.contains(&draft))
}
