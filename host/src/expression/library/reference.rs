//! Image references, as the library distribution/reference reads them. `pod-security` links to this file.

use std::fmt;
use std::net::Ipv6Addr;

use serde_json::json;

const DOCKER_HUB: &str = "docker.io";
const MAX_REPOSITORY_BYTES: usize = 255;

/// `[registry/]repository[:tag][@digest]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The registry and the repository in full, such as `docker.io/library/redis`.
    pub name: String,
    /// What follows the name, such as `:7` or `@sha256:…`. May be empty.
    pub version: String,
    /// Whether the registry was written out.
    pub names_registry: bool,
}

impl Reference {
    /// Reads a reference. Anything else, such as a URL, is `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let (named, digest) = text.split_once('@').map_or((text, None), |(named, digest)| (named, Some(digest)));
        let (name, tag) = match named.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (named, None),
        };
        let (registry, repository) = match name.split_once('/') {
            Some((first, rest)) if is_registry(first) => (Some(first), rest),
            _ => (None, name),
        };
        let is_image_id = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_image_id || repository.len() > MAX_REPOSITORY_BYTES {
            return None;
        }
        if !(repository.split('/').all(is_folder) && tag.is_none_or(is_tag) && digest.is_none_or(is_digest)) {
            return None;
        }
        let host = registry.map_or_else(|| DOCKER_HUB.to_owned(), canonical);
        let library = if host == DOCKER_HUB && !repository.contains('/') { "library/" } else { "" };
        Some(Self {
            name: format!("{host}/{library}{repository}"),
            version: text[name.len()..].to_owned(),
            names_registry: registry.is_some(),
        })
    }

    /// The registry, such as `docker.io`.
    pub fn registry(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// The rest of the name after `prefix`, which must end at a `/` or be all of it.
    pub fn below(&self, prefix: &str) -> Option<&str> {
        self.name.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The versions that stand for this one: none at all, its tag, its digest, and the whole of it.
    pub fn covering_versions(&self) -> [&str; 4] {
        let (tag, digest) = self.version.split_at(self.version.find('@').unwrap_or(self.version.len()));
        ["", if self.version.is_empty() { ":latest" } else { tag }, digest, &self.version]
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.name, self.version)
    }
}

/// A registry, or a registry and folders, in the form that [`Reference::name`] starts with.
pub fn prefix(text: &str) -> Option<String> {
    let text = text.trim_end_matches('/');
    let (first, folders) = text.split_at(text.find('/').unwrap_or(text.len()));
    let full = if is_registry(first) { canonical(first) + folders } else { format!("{DOCKER_HUB}/{text}") };
    full.split('/').skip(1).all(is_folder).then_some(full)
}

/// The schema of a setting that [`prefix`] reads.
pub fn prefix_schema() -> serde_json::Value {
    let pattern = r"^([A-Za-z0-9][A-Za-z0-9._-]*|\[[A-Fa-f0-9:]+\])(:[0-9]+)?(/[a-z0-9._-]+)*/?$";
    json!({"title": "a registry or a prefix, such as `m.test/hub`", "type": "string", "pattern": pattern})
}

fn canonical(registry: &str) -> String {
    // Without its capitals, a host of one word would be read as a folder.
    let registry = if registry.contains(['.', ':']) { registry.to_ascii_lowercase() } else { registry.to_owned() };
    if matches!(&*registry, "index.docker.io" | "registry-1.docker.io") { DOCKER_HUB.to_owned() } else { registry }
}

fn is_registry(text: &str) -> bool {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
        _ => (text, None),
    };
    let is_label = |label: &str| {
        made_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b'-') && label.trim_matches('-') == label
    };
    let is_host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => !address.contains('.') && address.parse::<Ipv6Addr>().is_ok_and(|it| !it.is_unspecified()),
        None => {
            // A folder has no capitals.
            let is_no_folder = host.contains(|it: char| it == '.' || it.is_ascii_uppercase()) || host == "localhost";
            (is_no_folder || port.is_some()) && host.split('.').all(is_label)
        }
    };
    is_host && port.is_none_or(|port| made_of(port, |byte| byte.is_ascii_digit()))
}

fn is_folder(text: &str) -> bool {
    let edge = |letter: char| letter.is_ascii_alphanumeric();
    made_of(text, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'))
        && text.starts_with(edge)
        && text.ends_with(edge)
        && text.split(edge).all(|between| matches!(between, "." | "_" | "__") || between.bytes().all(|it| it == b'-'))
}

fn is_tag(text: &str) -> bool {
    text.len() <= 128
        && !text.starts_with(['.', '-'])
        && made_of(text, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
}

fn is_digest(text: &str) -> bool {
    text.split_once(':').is_some_and(|(algorithm, hash)| {
        matches!((algorithm, hash.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
            && made_of(hash, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

fn made_of(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}
