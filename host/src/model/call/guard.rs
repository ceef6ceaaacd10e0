//! What may not be written, whatever the place.

use super::Refusal;
use super::limits::NODE_BYTES;
use crate::model::value::{Data, MAX_DEPTH, Value};
use crate::model::{Resource, SIGNATURE_KEY, UNKNOWN_SENTINELS};

/// Refuses a key that the engine would take for its own.
pub(super) fn check_key(key: &str) -> Result<(), Refusal> {
    if key == SIGNATURE_KEY { Err(Refusal::Forgery) } else { Ok(()) }
}

/// Checks a value that is to lie `depth` deep, and returns its size with shared parts counted each time.
pub(super) fn weigh(value: &Value, depth: usize) -> Result<usize, Refusal> {
    if depth > MAX_DEPTH {
        return Err(Refusal::TooDeep);
    }
    let mut bytes = NODE_BYTES + value.marks().bytes();
    match value.data() {
        Data::Text(text) if UNKNOWN_SENTINELS.contains(&text.as_str()) => return Err(Refusal::Forgery),
        Data::Text(text) => bytes += text.len(),
        Data::Opaque(opaque) => bytes += text_bytes(&opaque.content),
        Data::Map(entries) => {
            for key in entries.keys() {
                check_key(key)?;
                bytes += key.len();
            }
        }
        _ => {}
    }
    value.members().try_fold(bytes, |bytes, member| Ok(bytes + weigh(member, depth + 1)?))
}

/// About how many values `json` holds, found without making them.
pub(super) fn count_values(json: &str) -> usize {
    let (mut count, mut in_text, mut bytes) = (0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_text => count += 1,
            _ => {}
        }
    }
    count
}

fn text_bytes(value: &Value) -> usize {
    value.as_text().map_or(0, str::len) + value.members().map(text_bytes).sum::<usize>()
}

/// Whether writing this top-level property could make Pulumi run a program, or write where it should not.
pub(super) fn runs_a_program(resource: &Resource, key: &str) -> bool {
    let type_token = resource.type_token.as_str();
    // The engine keeps a provider's plugin name, version and download address under `__internal`,
    // and a dynamic provider's code under `__provider`.
    matches!(key, "postRenderer" | "postrender" | "kubeconfig" | "__internal" | "__provider")
        || type_token.starts_with("command:")
        // Steps can grant themselves anything.
        || type_token.starts_with("inlay:")
        || type_token.starts_with("pulumi:providers:") && matches!(key, "pluginDownloadURL" | "version")
        || type_token == "pulumi:providers:kubernetes"
            && matches!(key, "helmReleaseSettings" | "renderYamlToDirectory" | "context" | "cluster")
}
