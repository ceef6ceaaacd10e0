//! Telling images from other text, in places that are not made for images.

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

/// `text` as an image, if it surely is one. `label` is the flag or the variable that it is the value of.
///
/// Shape alone is not enough: the taint `example.com/role:NoSchedule` is a valid image reference.
pub fn sure_image(label: &str, text: &str, rewrite: &Rewrite) -> Option<Reference> {
    let image = Reference::parse(text)?;
    let is_within = |domain: &&str| {
        image.registry().strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    };
    let by_registry = image.names_registry && (REGISTRY_DOMAINS.iter().any(is_within) || rewrite.names(&image));
    let by_label = ends_in_image(label) && !image.version.is_empty();
    (by_registry || by_label).then_some(image)
}

/// Whether `label` is such as `image`, `--solver-image` or `HELPER_IMAGE`.
pub fn ends_in_image(label: &str) -> bool {
    label.as_bytes().last_chunk::<5>().is_some_and(|end| end.eq_ignore_ascii_case(b"image"))
}
