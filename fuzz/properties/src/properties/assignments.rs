//! `--set` makes no more than the host takes from a pack, and backslashes let it say any key and any text.
//!
//! `tests/pipeline/helm_release.rs` compares it with Helm itself.

use serde_json::{Value as Json, json};

use crate::helm_release::assignment::{Typing, apply};
use crate::model::value::MAX_DEPTH;
use crate::tree::Node;

pub fn check(text: &str) {
    let mut values = Node::empty_map();
    if apply(&mut values, text, Typing::Auto).is_ok() {
        assert!(depth(&values) <= MAX_DEPTH);
    }

    let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.is_empty()) else { return };
    let escaped = |text: &str| text.chars().flat_map(|letter| ['\\', letter]).collect::<String>();
    let mut values = Node::empty_map();
    apply(&mut values, &format!("{0}[1].{0}={1},end=", escaped(key), escaped(value)), Typing::Text).unwrap();
    assert!(key == "end" || json!(values) == json!({key: [Json::Null, {key: value}], "end": ""}));
}

fn depth(node: &Node) -> usize {
    match node {
        Node::List(items) => 1 + items.iter().map(depth).max().unwrap_or_default(),
        Node::Map(entries) => 1 + entries.values().map(depth).max().unwrap_or_default(),
        _ => 0,
    }
}
