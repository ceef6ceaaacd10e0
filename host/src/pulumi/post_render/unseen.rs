//! What Helm installs for a Release without showing it to a post-renderer: hooks, and the files in `crds/`.

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;

use crate::call::Resource;
use crate::pipeline::{Line, Severity, Step};
use crate::value::{Data, Value};

const HOOK: &str = "helm.sh/hook";

/// Which of the two a chart may hold.
struct Unseen {
    hooks: bool,
    crds: bool,
}

/// A warning if `release` may have such objects, or an error if one of `steps` is mandatory.
pub(super) fn check(release: &Resource, steps: &[Arc<Step>]) -> anyhow::Result<Option<Line>> {
    let Unseen { hooks, crds } = Unseen::of(&release.props);
    let is_on = |key| release.props.get(key).is_some_and(Value::is_true);
    let gaps = [(hooks, "hooks", "disableWebhooks"), (crds, "files in `crds/`", "skipCrds")];
    let (what, switches): (Vec<_>, Vec<_>) = gaps
        .into_iter()
        .filter(|(present, _, switch)| *present && !is_on(switch))
        .map(|(_, what, switch)| (what, format!("`{switch}`")))
        .unzip();
    if what.is_empty() || steps.is_empty() {
        return Ok(None);
    }
    let gap = format!(
        "Release `{}` may have {}, which Helm installs without showing them to any step",
        release.name,
        what.join(" and ")
    );
    if let Some(step) = steps.iter().find(|step| step.must_see_all_of(release)) {
        bail!(
            "{gap}, and step `{}` is mandatory. Set {} on the Release, or accept the gap with an `except` that \
             matches the Release",
            step.name,
            switches.join(" and ")
        );
    }
    Ok(Some(Line::new(Severity::Warning, &gap)))
}

impl Unseen {
    const EITHER: Self = Self { hooks: true, crds: true };

    /// Only a chart that lies unpacked in a folder can be searched.
    fn of(props: &Value) -> Self {
        let is_fetched = props.get("repositoryOpts").and_then(|options| options.get("repo")).is_some()
            || props.get("dependencyUpdate").is_some_and(Value::is_true);
        let folder = props.get("chart").and_then(Value::as_text).map(Path::new).filter(|it| !is_fetched && it.is_dir());
        let Some(found) = folder.and_then(Self::search) else { return Self::EITHER };
        // Many charts copy annotations, or whole objects, from their values.
        let names_hook = |value: &Value| match value.data() {
            Data::Map(entries) => entries.contains_key(HOOK),
            Data::Text(text) => text.contains(HOOK),
            Data::Opaque(_) => true,
            _ => false,
        };
        Self { hooks: found.hooks || props.contains(&names_hook), ..found }
    }

    fn search(folder: &Path) -> Option<Self> {
        let mut found = Self { hooks: false, crds: false };
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let entry = entry.ok()?;
            if entry.file_type().is_dir() {
                found.crds |= entry.depth() > 0 && entry.file_name() == "crds";
            } else if entry.path().extension().is_some_and(|extension| extension == "tgz") {
                return None;
            } else if entry.file_type().is_file() {
                found.hooks |= String::from_utf8_lossy(&std::fs::read(entry.path()).ok()?).contains(HOOK);
            }
        }
        Some(found)
    }
}
