//! How a pack or a file of steps lies in a registry: a manifest, a config and one layer.
//!
//! A pack has the CNCF's layout for Wasm artifacts, so other tools can move it and push it.

use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use serde_json::{Value as Json, json};

use super::client::Client;
use super::content::{MAX_BYTES, Manifest, Repository, keep};
use super::{Bundle, Digest, Key, Reference};
use crate::base::diagnostic::Diagnostic;

const WASM_CONFIG: &str = "application/vnd.wasm.config.v0+json";
const WASM_LAYER: &str = "application/wasm";
const STEPS_CONFIG: &str = "application/vnd.inlay.steps.config.v1+json";
const STEPS_LAYER: &str = "application/vnd.inlay.steps.layer.v1.tar";
/// The layer's annotation that names the file of steps in it.
const ENTRY: &str = "dev.inlay.steps.entry";
/// The annotation by which `oras pull` names the file that it writes.
const TITLE: &str = "org.opencontainers.image.title";

/// What a reference names.
pub enum Artifact {
    /// A component's bytes.
    Pack(Vec<u8>),
    /// A file of steps, with all that it uses.
    Steps(Bundle),
}

/// What has this `digest` in the repository of `reference`. With a `key`, that must have signed it.
pub fn pull(reference: &Reference, digest: &Digest, key: Option<&Key>) -> Result<Artifact, Diagnostic> {
    let repository = Repository::of(reference);
    let manifest = repository.manifest(digest)?;
    if let Some(key) = key {
        key.verify(&repository, reference, digest)?;
    }
    let layers = Manifest::parse(&manifest).layers;
    let ([layer], true) = (&layers[..], layers.iter().all(|it| [WASM_LAYER, STEPS_LAYER].contains(&&*it.media_type)))
    else {
        let foreign = Diagnostic::new(format!("`{reference}` is neither a pack nor a file of steps"));
        return Err(foreign.hint("publish one with `inlay push`"));
    };
    let bytes = repository.blob(layer)?;
    keep(layer.digest.hex(), &bytes);
    keep(digest.hex(), &manifest);
    if layer.media_type == WASM_LAYER {
        return Ok(Artifact::Pack(bytes));
    }
    Ok(Artifact::Steps(Bundle { archive: bytes, entry: layer.annotations.get(ENTRY).cloned().unwrap_or_default() }))
}

/// Publishes `artifact`. Nothing tells when or where, so the same files get the same digest.
pub fn push(artifact: &Artifact, reference: &Reference) -> Result<Digest, Diagnostic> {
    let (bytes, layer_type, annotations, config_type, config) = match artifact {
        Artifact::Pack(bytes) => (bytes, WASM_LAYER, json!({TITLE: "pack.wasm"}), WASM_CONFIG, wasm_config(bytes)),
        Artifact::Steps(Bundle { archive, entry }) => {
            (archive, STEPS_LAYER, json!({TITLE: "steps.tar", ENTRY: entry}), STEPS_CONFIG, json!({}))
        }
    };
    if bytes.len() > MAX_BYTES {
        return Err(Diagnostic::new(format!("this is larger than {} MiB, so no run could use it", MAX_BYTES >> 20)));
    }
    let config = config.to_string().into_bytes();
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": OCI_IMAGE_MEDIA_TYPE,
        "config": {"mediaType": config_type, "digest": Digest::of(&config), "size": config.len()},
        "layers": [{"mediaType": layer_type, "digest": Digest::of(bytes), "size": bytes.len(), "annotations": annotations}],
    });
    let manifest = manifest.to_string().into_bytes();
    Client::of(reference)?.upload([bytes, &config], &manifest)?;
    Ok(Digest::of(&manifest))
}

fn wasm_config(component: &[u8]) -> Json {
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    if let Ok(wit_component::DecodedWasm::Component(resolve, world)) = wit_component::decode(component) {
        let world = &resolve.worlds[world];
        imports.extend(world.imports.keys().map(|key| resolve.name_world_key(key)));
        exports.extend(world.exports.keys().map(|key| resolve.name_world_key(key)));
    }
    json!({
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [Digest::of(component)],
        "component": {"imports": imports, "exports": exports},
    })
}
