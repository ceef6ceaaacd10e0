//! What the name of a key, a variable or a flag says of its value.

/// Words that make `image` the name of something about an image, as in `imagePullPolicy`.
const ABOUT_AN_IMAGE: [&str; 16] = [
    "arch", "dir", "digest", "enabled", "format", "id", "pattern", "policy", "secret", "secrets", "size", "tag",
    "timeout", "type", "types", "version",
];
const PREFIXES: [&str; 6] = ["hub", "prefix", "registries", "registry", "repo", "repository"];
const PUSHED: [&str; 4] = ["dest", "destination", "output", "push"];
const PROSE: [&str; 5] = ["description", "example", "examples", "readme", "summary"];

/// What a name says of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// It is an image, or several.
    Image,
    /// It is a registry, or a folder in one.
    Prefix,
    /// It is somewhere to push to.
    Pushed,
    /// It is for people to read.
    Prose,
    Other,
}

impl Label {
    pub fn of(name: &str) -> Self {
        let (mut label, mut is_about) = (Self::Other, false);
        for word in words_of(name.rsplit('/').next().unwrap_or(name)) {
            let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
            if is_among(&PUSHED) {
                return Self::Pushed;
            } else if is_among(&["image", "images", "img"]) || ends_in_image(word) {
                (label, is_about) = (Self::Image, false);
            } else if is_among(&PREFIXES) {
                label = Self::Prefix;
            } else if is_among(&PROSE) && label == Self::Other {
                label = Self::Prose;
            } else if !is_among(&["name"]) {
                // `IMAGE_PULL_POLICY` is about an image, and `RELATED_IMAGE_POLICY_CONTROLLER` is one.
                is_about = is_among(&ABOUT_AN_IMAGE);
            }
        }
        if label == Self::Image && is_about { Self::Other } else { label }
    }
}

/// Whether `name` is such as `image`, `--solver-image` or `HELPER_IMAGE`.
pub fn ends_in_image(name: &str) -> bool {
    name.as_bytes().last_chunk::<5>().is_some_and(|end| end.eq_ignore_ascii_case(b"image"))
}

/// Whether even a bare word under `name` may be an image: under `image`, `images` or `IMAGE_DB_NAME`.
pub fn takes_bare_image(name: &str) -> bool {
    let ends_in_name = name.as_bytes().last_chunk::<4>().is_some_and(|end| end.eq_ignore_ascii_case(b"name"));
    ends_in_image(name.trim_end_matches('s')) || ends_in_name && Label::of(name) == Label::Image
}

/// `name`, cut at its punctuation and before each capital that follows a small letter.
fn words_of(name: &str) -> impl Iterator<Item = &str> {
    let parts = name.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    let words =
        parts.flat_map(|part| part.chunk_by(|one, next| !(one.is_ascii_lowercase() && next.is_ascii_uppercase())));
    words.filter_map(|word| str::from_utf8(word).ok())
}
