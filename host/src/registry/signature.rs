//! Signatures that cosign has made with a key, in both of its formats. No transparency log is asked.
//!
//! Up to version 2 a signature is a layer under the tag `sha256-HEX.sig`. From version 3 it is a Sigstore bundle, in a
//! manifest that refers to the signed one.

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use ring::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject as _;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::content::{Manifest, Repository, cached, keep};
use super::{Digest, Reference};
use crate::base::diagnostic::Diagnostic;
use crate::yaml::read_text;

/// What goes before the point in the encoding of every public key on the curve P-256.
const P256_PREFIX: &str = "3059301306072a8648ce3d020106082a8648ce3d030107034200";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const STATEMENT_TYPE: &str = "application/vnd.in-toto+json";
/// The same key may have signed attestations, which do not vouch for their subject.
const SIGN_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";
/// The most manifests or layers that are looked through for a signature.
const MAX_CANDIDATES: usize = 100;

/// A public key.
pub struct Key {
    name: String,
    point: Vec<u8>,
}

/// A signature, and what it is over. The cache keeps these rather than a verdict, so each run checks one.
#[derive(Deserialize, Serialize)]
struct Proof {
    /// In base64.
    signature: String,
    payload: String,
    is_statement: bool,
}

impl Key {
    /// Reads the `cosign.pub` at `file`, which messages call `name`.
    pub fn read(name: &str, file: &Path) -> Result<Self, Diagnostic> {
        let text = read_text(file)?;
        let encoded = SubjectPublicKeyInfoDer::from_pem_slice(text.trim_start_matches('\u{feff}').as_bytes());
        let point = encoded.ok().and_then(|key| hex::decode(hex::encode(key).strip_prefix(P256_PREFIX)?).ok());
        let point = point.ok_or_else(|| {
            let hint = "name the `cosign.pub` that `cosign generate-key-pair` has written";
            Diagnostic::new(format!("`{name}` is not a public ECDSA P-256 key")).hint(hint)
        })?;
        Ok(Self { name: name.to_owned(), point })
    }

    /// Fails unless it has signed `digest`.
    pub(super) fn verify(
        &self,
        repository: &Repository<'_>,
        reference: &Reference,
        digest: &Digest,
    ) -> Result<(), Diagnostic> {
        let entry = format!("{}-signed-{}", digest.hex(), Digest::of(&self.point).hex());
        if cached(&entry).and_then(|it| serde_json::from_slice(&it).ok()).is_some_and(|it| self.accepts(&it, digest)) {
            return Ok(());
        }
        let mut is_signed = false;
        for find in [tagged_proofs, bundled_proofs] {
            let proofs = find(repository, digest)?;
            if let Some(proof) = proofs.iter().find(|proof| self.accepts(proof, digest)) {
                keep(&entry, &serde_json::to_vec(proof).map_err(Diagnostic::new)?);
                return Ok(());
            }
            is_signed |= !proofs.is_empty();
        }
        let cause = if is_signed {
            format!("has no signature that `{}` verifies", self.name)
        } else {
            "is not signed".to_owned()
        };
        let hint = format!("its publisher signs {digest} with `cosign sign --key`");
        Err(Diagnostic::new(format!("`{reference}` {cause}")).hint(hint))
    }

    fn accepts(&self, Proof { signature, payload, is_statement }: &Proof, digest: &Digest) -> bool {
        let mut message = payload.clone();
        if *is_statement {
            message = format!("DSSEv1 {} {STATEMENT_TYPE} {} {payload}", STATEMENT_TYPE.len(), payload.len());
        }
        let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, &self.point);
        if !BASE64_STANDARD.decode(signature).is_ok_and(|signature| key.verify(message.as_bytes(), &signature).is_ok())
        {
            return false;
        }
        let claim: Json = serde_json::from_str(payload).unwrap_or_default();
        if *is_statement {
            let mut subjects = claim["subject"].as_array().into_iter().flatten();
            claim["predicateType"] == SIGN_PREDICATE
                && subjects.any(|subject| subject["digest"]["sha256"] == digest.hex())
        } else {
            claim["critical"]["image"]["docker-manifest-digest"] == digest.to_string()
        }
    }
}

fn tagged_proofs(repository: &Repository<'_>, digest: &Digest) -> Result<Vec<Proof>, Diagnostic> {
    let manifest = repository.client()?.tagged_manifest(format!("sha256-{}.sig", digest.hex()))?;
    let mut proofs = Vec::new();
    for layer in Manifest::parse(&manifest.unwrap_or_default()).layers.iter().take(MAX_CANDIDATES) {
        if let Some(signature) = layer.annotations.get(SIGNATURE_ANNOTATION).cloned() {
            let payload = String::from_utf8(repository.blob(layer)?).unwrap_or_default();
            proofs.push(Proof { signature, payload, is_statement: false });
        }
    }
    Ok(proofs)
}

fn bundled_proofs(repository: &Repository<'_>, digest: &Digest) -> Result<Vec<Proof>, Diagnostic> {
    let mut proofs = Vec::new();
    for referrer in repository.client()?.referrers(digest)?.iter().take(MAX_CANDIDATES) {
        let layers = Manifest::parse(&repository.manifest(referrer)?).layers;
        let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE_TYPE)) else { continue };
        let bundle: Json = serde_json::from_slice(&repository.blob(layer)?).unwrap_or_default();
        let envelope = &bundle["dsseEnvelope"];
        let payload =
            envelope["payload"].as_str().and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
        if let (Some(payload), Some(signature)) = (payload, envelope["signatures"][0]["sig"].as_str()) {
            proofs.push(Proof { signature: signature.to_owned(), payload, is_statement: true });
        }
    }
    Ok(proofs)
}
