//! Which types take tags, and in which shape.
//!
//! `tagging.txt` is made from the providers' SDKs, since asking the engine for a schema costs it hundreds of megabytes.
//! A row is `PACKAGE:MODULE PROPERTY SHAPE TYPE...`. The shape ends in `+` if the provider's default tags reach those types.

use std::collections::HashMap;
use std::sync::LazyLock;

const PACKAGES: [&str; 4] = ["aws", "aws-native", "azure-native", "gcp"];

/// The rest of each row, by its module.
static MODULES: LazyLock<HashMap<String, Vec<&str>>> = LazyLock::new(|| {
    let mut modules = HashMap::<_, Vec<_>>::new();
    for (module, rest) in include_str!("tagging.txt").lines().filter_map(|row| row.split_once(' ')) {
        modules.entry(module.to_ascii_lowercase()).or_default().push(rest);
    }
    modules
});

/// Where resources of one type have their tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tagging {
    /// They have none, or belong to another provider.
    None,
    /// The type is newer than the table, or its tags have a shape of their own.
    Unknown,
    /// In a property.
    At {
        /// Its path.
        path: &'static str,
        /// `map`, a `list` of keys and values, or a `propagating-list`, whose items have `propagateAtLaunch` too.
        shape: &'static str,
        /// Whether the provider adds its default tags.
        has_defaults: bool,
    },
}

/// That of a type. As in Pulumi YAML, `aws:s3:Bucket` stands for `aws:s3/bucket:Bucket`, in any letter case.
pub fn tagging_of(type_token: &str) -> Tagging {
    let mut parts = type_token.split(':');
    let (Some(package), Some(module), Some(name)) = (parts.next(), parts.next(), parts.next()) else {
        return Tagging::None;
    };
    if !PACKAGES.iter().any(|known| known.eq_ignore_ascii_case(package)) {
        return Tagging::None;
    }
    let module = format!("{package}:{}", module.split('/').next().unwrap_or(module)).to_ascii_lowercase();
    for row in MODULES.get(&module).into_iter().flatten() {
        let mut words = row.split(' ');
        let (Some(path), Some(shape)) = (words.next(), words.next()) else { continue };
        if words.any(|listed| listed.eq_ignore_ascii_case(name)) {
            return match shape.trim_end_matches('+') {
                "none" => Tagging::None,
                "other" => Tagging::Unknown,
                bare => Tagging::At { path, shape: bare, has_defaults: bare != shape },
            };
        }
    }
    Tagging::Unknown
}
