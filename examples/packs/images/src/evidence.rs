//! Telling images from other text, in places that are not made for images.
//!
//! Shape alone is not enough: the taint `example.com/role:NoSchedule` is a valid reference. So a word is judged by the
//! name that it stands under, by its registry, and by its tag or its digest.

use crate::label::{Label, ends_in_image, takes_bare_image};
use crate::reference::Reference;
use crate::rewrite::Rewrite;

/// Domains that serve only images, so that `*` can claim text that starts with one.
const REGISTRY_DOMAINS: [&str; 11] = [
    "docker.io",
    "quay.io",
    "ghcr.io",
    "gcr.io",
    "registry.k8s.io",
    "public.ecr.aws",
    "mcr.microsoft.com",
    "nvcr.io",
    "registry.gitlab.com",
    "azurecr.io",
    "pkg.dev",
];
const PICTURES: [&str; 6] = [".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg"];
/// What a setting with `image` in its name often holds in place of one.
const SWITCHES: [&str; 10] = ["auto", "default", "disabled", "enabled", "false", "no", "none", "null", "true", "yes"];

/// How sure it is that a word is a whole image which is pulled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    No,
    /// Enough to name it, and not to change it.
    Perhaps,
    Yes,
}

/// How sure it is that `image` is one. It is the value of `name`, which lies in something called `outer`.
pub fn certainty(image: &Reference, (name, outer): (&str, &str), rewrite: &Rewrite) -> Certainty {
    let (label, has_version) = (Label::of(name), !image.version.is_empty());
    if label == Label::Prose || is_api_path(image) || PICTURES.iter().any(|ending| image.name.ends_with(ending)) {
        return Certainty::No;
    }
    let is_known = is_in_registry(image, rewrite);
    let is_bare = !image.names_registry && image.name.starts_with("docker.io/library/");
    let is_labelled = label == Label::Image || label == Label::Other && Label::of(outer) == Label::Image;
    let has_usual_version = image.version.contains('@') || is_usual_tag(image.version.trim_start_matches(':'));
    let is_sure = match (has_version, is_bare) {
        (true, false) => {
            is_known || is_labelled || image.version.contains('@') || image.names_registry && has_usual_version
        }
        // `redis:6379` is an address, also in a map that is called `images`.
        (true, true) => {
            label == Label::Image || is_labelled && !image.version[1..].bytes().all(|it| it.is_ascii_digit())
        }
        (false, false) => label == Label::Image || is_labelled && is_known,
        (false, true) => false,
    };
    let is_word = || image.name["docker.io/library/".len()..].starts_with(char::is_alphabetic) && !is_switch(image);
    let is_possible = match (has_version, is_bare) {
        (true, false) => image.names_registry || has_usual_version && image.name[10..].contains(char::is_alphabetic),
        (true, true) => image.version.contains('@') || image.version == ":latest",
        (false, false) => is_known || label == Label::Prefix && is_image_prefix(name, outer),
        (false, true) => takes_bare_image(name) && is_word(),
    };
    match label {
        Label::Pushed if is_sure || is_possible => Certainty::Perhaps,
        _ if is_sure => Certainty::Yes,
        _ if is_possible => Certainty::Perhaps,
        _ => Certainty::No,
    }
}

/// The narrower test for a container's arguments and variables, which are rewritten without `everywhere` too.
pub fn is_sure_argument(image: &Reference, name: &str, rewrite: &Rewrite) -> bool {
    (is_in_registry(image, rewrite) || ends_in_image(name) && !image.version.is_empty())
        && !is_api_path(image)
        && Label::of(name) != Label::Pushed
}

/// Whether it names a registry that is known to be one.
pub fn is_in_registry(image: &Reference, rewrite: &Rewrite) -> bool {
    let is_within = |domain: &&str| {
        image.registry().strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    };
    image.names_registry && (REGISTRY_DOMAINS.iter().any(is_within) || rewrite.names(image))
}

/// `repository` and `repo` are also what a place in git is called.
fn is_image_prefix(name: &str, outer: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["hub", "registry"].iter().any(|word| name.ends_with(word) && !name.ends_with("github"))
        || name.contains("image")
        || Label::of(outer) == Label::Image
}

fn is_switch(image: &Reference) -> bool {
    image.name.rsplit('/').next().is_some_and(|word| SWITCHES.contains(&word))
}

/// Such as `quay.io/api/v1/hook`.
fn is_api_path(image: &Reference) -> bool {
    let is_api_version = |folder: &str| folder.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    image.version.is_empty()
        && image.name.split('/').nth(1).is_some_and(|first| first == "api" || is_api_version(first))
}

fn is_usual_tag(tag: &str) -> bool {
    tag.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
        || ["latest", "main", "stable"].contains(&tag)
}
