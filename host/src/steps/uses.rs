//! What a step's `uses` names.

use std::path::{Path, PathBuf};

use crate::registry::SCHEME;

/// The step that follows a chart's inputs to its children.
pub const CHART_OUTPUTS: &str = "chart-outputs";
/// The step that moves objects from Pulumi's older components.
pub(super) const MIGRATE_CHART: &str = "migrate-chart";
/// The step that runs Kubernetes' admission policies.
pub(super) const ADMISSION: &str = "admission";
/// The rule that is one expression.
pub(super) const REQUIRE: &str = "require";
/// The built-in pack for whose sake a Chart gets a post-renderer.
pub(super) const OMIT: &str = "omit";
/// The built-in pack that is given the digests in the lock.
pub(super) const IMAGES: &str = "images";
/// The hint for a file that is not found.
pub(super) const RELATIVE: &str = "a path is relative to the file that names it";

/// What a step's `uses` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Uses<'a> {
    /// A pack, and the one transform that `#name` picks.
    Pack(PackName<'a>, Option<&'a str>),
    /// A file of shared steps.
    File(&'a str),
    /// A pack or a file of steps in a registry, and the one transform that `#name` picks.
    Remote(&'a str, Option<&'a str>),
    Require,
    Admission,
    ChartOutputs,
    MigrateChart,
}

/// Where a pack comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PackName<'a> {
    /// Any name that is no path. There may be no such pack.
    BuiltIn(&'a str),
    Path(&'a str),
    /// The bytes of one that has come from a registry.
    Pulled(&'a [u8]),
}

impl<'a> Uses<'a> {
    pub(super) fn parse(written: &'a str) -> Self {
        let (location, transform) = match written.rsplit_once('#') {
            Some((location, transform)) => (location, Some(transform)),
            None => (written, None),
        };
        if written.starts_with(SCHEME) {
            return Self::Remote(location, transform);
        }
        if written.ends_with(".yaml") || written.ends_with(".yml") {
            return Self::File(written);
        }
        if written == REQUIRE {
            return Self::Require;
        }
        if written == ADMISSION {
            return Self::Admission;
        }
        if written == MIGRATE_CHART {
            return Self::MigrateChart;
        }
        if location == CHART_OUTPUTS {
            Self::ChartOutputs
        } else if location.ends_with(".wasm") {
            Self::Pack(PackName::Path(location), transform)
        } else {
            Self::Pack(PackName::BuiltIn(location), transform)
        }
    }
}

/// The file at `path`, as a step in `folder` names it.
pub(super) fn beside(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.trim_start_matches("./"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ending_tells_what_is_named() {
        assert_eq!(Uses::parse("omit#omit"), Uses::Pack(PackName::BuiltIn("omit"), Some("omit")));
        assert_eq!(Uses::parse("./a#b.wasm#c"), Uses::Pack(PackName::Path("./a#b.wasm"), Some("c")));
        assert_eq!(Uses::parse("../steps.yml"), Uses::File("../steps.yml"));
        assert_eq!(Uses::parse("chart-outputs"), Uses::ChartOutputs);
    }
}
