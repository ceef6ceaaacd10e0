//! What Helm installs for a Release without showing it to a post-renderer: hooks, and the files in `crds/`.
//!
//! The provider has a switch for the hooks of an install, `disableWebhooks`, and another for those of an upgrade
//! and of its rollback, `disableCRDHooks`. Nothing turns off those of an uninstall.

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;

use crate::model::Resource;
use crate::model::value::{Data, Value};
use crate::steps::{Line, Severity, Step};

const HOOK: &str = "helm.sh/hook";

/// What a chart may hold.
#[derive(Clone, Copy, Default)]
struct Unseen {
    hooks: bool,
    upgrade_hooks: bool,
    delete_hooks: bool,
    crds: bool,
}

/// A warning if `release` may have such objects, or an error if one of `steps` is mandatory.
pub(super) fn check(release: &Resource, steps: &[Arc<Step>]) -> anyhow::Result<Option<Line>> {
    let unseen = Unseen::of(&release.props);
    let mut switches = Vec::new();
    for (present, switch) in
        [(unseen.hooks, "disableWebhooks"), (unseen.upgrade_hooks, "disableCRDHooks"), (unseen.crds, "skipCrds")]
    {
        if present && !release.props.get(switch).is_some_and(Value::is_true) {
            switches.push(switch);
        }
    }
    let has_hooks = unseen.delete_hooks || switches.iter().any(|switch| *switch != "skipCrds");
    let what = match (has_hooks, switches.contains(&"skipCrds")) {
        (true, true) => "hooks and files in `crds/`",
        (true, false) => "hooks",
        (false, true) => "files in `crds/`",
        (false, false) => return Ok(None),
    };
    if steps.is_empty() {
        return Ok(None);
    }
    let gap =
        format!("Release `{}` may have {what}, which Helm installs without showing them to any step", release.name);
    if let Some(step) = steps.iter().find(|step| step.must_see_all_of(release)) {
        let remedy = if unseen.delete_hooks {
            "Nothing turns off a hook that runs on deletion, so".to_owned()
        } else {
            format!("Set `{}` on the Release, or", switches.join("` and `"))
        };
        bail!(
            "{gap}, and step `{}` is mandatory. {remedy} accept the gap with an `except` that matches the Release",
            step.name
        );
    }
    Ok(Some(Line::new(Severity::Warning, &gap)))
}

impl Unseen {
    const UNSEARCHED: Self = Self { hooks: true, upgrade_hooks: true, delete_hooks: false, crds: true };

    /// Only a chart that lies unpacked in a folder can be searched.
    fn of(props: &Value) -> Self {
        let is_fetched = props.get("repositoryOpts").and_then(|options| options.get("repo")).is_some()
            || props.get("dependencyUpdate").is_some_and(Value::is_true);
        let folder = props.get("chart").and_then(Value::as_text).map(Path::new).filter(|it| !is_fetched && it.is_dir());
        let Some(mut found) = folder.and_then(Self::search) else { return Self::UNSEARCHED };
        // Many charts copy annotations, or whole objects, from their values.
        found.search_values(props);
        found
    }

    fn search(folder: &Path) -> Option<Self> {
        let mut found = Self::default();
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let entry = entry.ok()?;
            if entry.file_type().is_dir() {
                found.crds |= entry.depth() > 0 && entry.file_name() == "crds";
            } else if entry.path().extension().is_some_and(|extension| extension == "tgz") {
                return None;
            } else if entry.file_type().is_file() {
                found.search_text(&String::from_utf8_lossy(&std::fs::read(entry.path()).ok()?));
            }
        }
        Some(found)
    }

    fn search_values(&mut self, value: &Value) {
        match value.data() {
            Data::Text(text) => self.search_text(text),
            Data::Opaque(_) => self.add_hook(""),
            _ => {}
        }
        if let Some(events) = value.get(HOOK) {
            self.add_hook(events.as_text().unwrap_or_default());
        }
        for member in value.members() {
            self.search_values(member);
        }
    }

    fn search_text(&mut self, text: &str) {
        for (start, _) in text.match_indices(HOOK) {
            let rest_of_line = text[start + HOOK.len()..].lines().next().unwrap_or_default();
            // `helm.sh/hook-weight` and its like name no event.
            if rest_of_line.starts_with('-') {
                self.hooks = true;
            } else {
                self.add_hook(rest_of_line);
            }
        }
    }

    /// `events` is what follows the annotation's key. Unless it spells them all out, an upgrade may be among them.
    fn add_hook(&mut self, events: &str) {
        let events = events.to_ascii_lowercase();
        let is_spelt_out = (events.contains("-install") || events.contains("test") || events.contains("-delete"))
            && !events.contains("{{")
            && !events.trim_end().ends_with(',');
        self.hooks = true;
        self.upgrade_hooks |= !is_spelt_out || events.contains("-upgrade") || events.contains("-rollback");
        self.delete_hooks |= events.contains("pre-delete") || events.contains("post-delete");
    }
}
