//! Keeping the text of numbers and booleans, for when they are used as text.

use std::collections::HashMap;

use super::tree::{Shape, Tree};
use crate::model::value::Value;

/// `value`, which is part of `tree`, with each number and boolean spelt as it is in `text`.
pub(crate) fn as_written(value: &Value, tree: &Tree, text: &str) -> Value {
    let mut spellings = HashMap::new();
    for node in &tree.nodes {
        if matches!(node.shape, Shape::Scalar(_)) && node.value.is_number_or_boolean() {
            // An anchor or a tag may come first, and after a tag there may be quotes.
            let last_word = text[node.span.clone()].split_whitespace().next_back().unwrap_or_default();
            spellings.insert(node.value.address(), last_word.trim_matches(['"', '\'']));
        }
    }
    let mut spelt = value.clone();
    spelt.change_where(&Value::is_number_or_boolean, &mut |scalar| {
        if let Some(spelling) = spellings.get(&scalar.address()) {
            *scalar = scalar.spelt_as(spelling);
        }
    });
    spelt
}
