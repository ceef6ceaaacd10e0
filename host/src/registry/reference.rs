//! How things in a registry are named.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::base::diagnostic::Diagnostic;

/// What a `uses` starts with if it names something in a registry.
pub const SCHEME: &str = "oci://";

/// `sha256:` and 64 small hexadecimal digits. It is safe as the name of a file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(format!("sha256:{}", hex::encode(Sha256::digest(bytes))))
    }

    /// Its digits.
    pub fn hex(&self) -> &str {
        &self.0["sha256:".len()..]
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hex =
            |digits: &str| digits.len() == 64 && digits.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        if text.strip_prefix("sha256:").is_some_and(is_hex) {
            Ok(Self(text))
        } else {
            Err("a digest is `sha256:` and 64 digits")
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A repository of a registry, and a tag or a digest in that.
#[derive(Clone)]
pub struct Reference {
    pub(super) parts: oci_client::Reference,
    /// The digest that it states.
    pub digest: Option<Digest>,
    written: String,
}

impl Reference {
    /// Reads `oci://REGISTRY/REPOSITORY:TAG`, or the same with `@DIGEST`.
    pub fn of_artifact(written: &str) -> Result<Self, Diagnostic> {
        let is_whole = |name: &str| {
            let (registry, rest) = name.split_once('/')?;
            Some((registry.contains(['.', ':']) || registry == "localhost") && rest.contains(':'))
        };
        let name = written.strip_prefix(SCHEME).filter(|name| is_whole(name) == Some(true));
        // The text is not repeated, since a password may be what is wrong with it.
        name.and_then(|name| Self::parse(name, written)).ok_or_else(|| {
            let hint =
                "write `oci://REGISTRY/REPOSITORY:TAG`, or end in `@sha256:…`. Credentials come from `docker login`";
            Diagnostic::new("this is not a reference to something in a registry").hint(hint)
        })
    }

    /// Reads the name of a container image.
    pub fn of_image(written: &str) -> Result<Self, Diagnostic> {
        Self::parse(written, written).ok_or_else(|| Diagnostic::new(format!("cannot look up the image `{written}`")))
    }

    fn parse(name: &str, written: &str) -> Option<Self> {
        let parts: oci_client::Reference = name.parse().ok()?;
        let digest = parts.digest().map(|digest| Digest::try_from(digest.to_owned())).transpose().ok()?;
        Some(Self { parts, digest, written: written.to_owned() })
    }
}

/// As it was written.
impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}
