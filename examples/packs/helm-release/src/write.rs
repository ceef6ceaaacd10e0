//! Merging a tree into a Release's `values`, with as few edits as it takes.

use inlay_sdk::{Kind, Outputs, Path, Resource, Value};

use crate::tree::Node;

/// From here on, Go prints a floating-point number with an exponent.
const PRINTS_WITH_EXPONENT: u64 = 1_000_000;

/// Lays `values` over the Release's own, leaving alone what is the same in the tree that was `written` before.
pub fn merge(outputs: Outputs, release: &Resource, values: &Node, written: Option<&Node>) -> Outputs {
    let writer = Writer { release };
    writer.merge(outputs, &Path::from("values"), values, written, Some(release.props().get("values")))
}

struct Writer<'a> {
    release: &'a Resource,
}

impl Writer<'_> {
    /// `own` is what the program put at `path`, unless that has been replaced.
    fn merge(&self, outputs: Outputs, path: &Path, node: &Node, written: Option<&Node>, own: Option<Value>) -> Outputs {
        let own = own.filter(|own| matches!(own.kind(), Kind::Mapping | Kind::Withheld | Kind::Unknown));
        let own_entry = |key: &str| own.as_ref().map(|own| own.get(key));
        match (node, written) {
            _ if written == Some(node) => outputs,
            (Node::Map(entries), Some(Node::Map(old))) if old.keys().all(|key| entries.contains_key(key)) => {
                entries.iter().fold(outputs, |outputs, (key, entry)| {
                    self.merge(outputs, &path.key(key), entry, old.get(key), own_entry(key))
                })
            }
            (Node::Map(entries), None) if own.is_some() => entries.iter().fold(outputs, |outputs, (key, entry)| {
                self.merge(outputs, &path.key(key), entry, None, own_entry(key))
            }),
            (Node::List(items), Some(Node::List(old))) if items.len() == old.len() => {
                items.iter().zip(old).enumerate().fold(outputs, |outputs, (index, (item, old))| {
                    self.merge(outputs, &item_path(path, index), item, Some(old), None)
                })
            }
            _ => self.mark(outputs.set(path, node), path, node),
        }
    }

    /// Makes the sensitive leaves secret, and points out what will not reach the templates as it would from Terraform.
    fn mark(&self, outputs: Outputs, path: &Path, node: &Node) -> Outputs {
        match node {
            Node::Sensitive(leaf) => self.mark(outputs.make_secret(path), path, leaf),
            Node::Map(entries) => {
                entries.iter().fold(outputs, |outputs, (key, entry)| self.mark(outputs, &path.key(key), entry))
            }
            Node::List(items) => items
                .iter()
                .enumerate()
                .filter(|(_, item)| **item != Node::NULL)
                .fold(outputs, |outputs, (index, item)| self.mark(outputs, &item_path(path, index), item)),
            Node::Scalar(serde_json::Value::Null) => {
                self.release.note(
                    path,
                    "a null in a Release's `values` does not unset the chart's default before provider 4.30",
                );
                outputs
            }
            Node::Integer(integer) if integer.unsigned_abs() >= PRINTS_WITH_EXPONENT => {
                let advice =
                    "Pulumi has no integers, so a template may print this with an exponent; try `type: string`";
                self.release.note(path, advice);
                outputs
            }
            _ => outputs,
        }
    }
}

fn item_path(list: &Path, index: usize) -> Path {
    format!("{list}[{index}]").into()
}
