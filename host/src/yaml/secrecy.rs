//! Which parts of a configuration file must not be shown in a message.

use std::ops::Range;

use super::tree::{Node, Shape, Tree};

const SECRET_WORDS: [&str; 13] = [
    "secret",
    "secure",
    "passw",
    "passphrase",
    "pwd",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
    "encryptedkey",
    "encryptionsalt",
    "authorization",
];

/// The keys under which a Kubernetes Secret has its data: as an object, and as a resource of a program.
const HOLDERS: [&str; 4] = ["data", "stringdata", "properties", "props"];

/// Whether a value called `name` may be secret. This covers `fn::secret` and `secure`.
pub(super) fn looks_secret(name: &str) -> bool {
    let letters: String =
        name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect();
    SECRET_WORDS.iter().any(|word| letters.contains(word))
}

/// The text of every entry that may be secret, and of every anchor that such an entry uses.
pub(super) fn secret_spans(tree: &Tree) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut secret = vec![false; tree.nodes.len()];
    // Backwards, containers come before their members and aliases before their anchors.
    for (id, node) in tree.nodes.iter().enumerate().rev() {
        if secret[id]
            && let Shape::Alias(target) = &node.shape
        {
            secret[*target] = true;
            spans.push(tree[*target].span.clone());
        }
        let (names_a_secret, is_a_secret) = (names_a_secret(node), is_a_secret(node));
        for member in node.members() {
            let key = node.entry(member).map_or("", |(key, _)| key);
            if secret[id] {
                secret[member.node] = true;
            } else if looks_secret(key)
                || key == "value" && names_a_secret
                || is_a_secret && HOLDERS.contains(&&*key.to_ascii_lowercase())
            {
                secret[member.node] = true;
                spans.push(member.start..tree[member.node].span.end);
            }
        }
    }
    spans
}

/// Whether this is a pair like `{name: DB_PASSWORD, value: …}`.
fn names_a_secret(node: &Node) -> bool {
    ["name", "key", "path"].iter().filter_map(|key| node.value.get(key)?.as_text()).any(looks_secret)
}

/// Whether this is a Kubernetes Secret, or a resource that is one.
fn is_a_secret(node: &Node) -> bool {
    let kinds = ["kind", "type", "Type"].into_iter().filter_map(|key| node.value.get(key)?.as_text());
    kinds.filter_map(|kind| kind.rsplit(':').next()).any(|kind| matches!(kind, "Secret" | "SecretPatch"))
}
