//! What Helm installs for a Release without showing it to a post-renderer: hooks, and the files in `crds/`.
//!
//! The provider has a switch for the hooks of an install, `disableWebhooks`, and another for those of an upgrade
//! and of its rollback, `disableCRDHooks`. Nothing turns off those of an uninstall.

use std::path::Path;

use crate::model::Resource;
use crate::model::value::{Data, Value};

const HOOK: &str = "helm.sh/hook";

/// What Helm may install for a Release without showing it to any step.
pub struct Unseen {
    /// The switches that would turn off hooks which may run.
    pub hook_switches: Vec<&'static str>,
    /// Whether it has hooks for its deletion, unless its chart does not tell.
    pub delete_hooks: Option<bool>,
    /// Whether it may install files from `crds/`.
    pub crds: bool,
    /// The inputs that keep objects from going unseen, but which `ignoreChanges` may hold at an earlier value.
    pub ignored_inputs: Vec<&'static str>,
}

impl Unseen {
    /// For `release`, whose chart's path is relative to `folder`.
    pub fn of(release: &Resource, folder: &Path) -> Self {
        let is_on = |switch| release.props.get(switch).is_some_and(Value::is_true);
        let searched = if ignores_changes(release, "chart") { None } else { Contents::of(&release.props, folder) };
        let contents = searched.unwrap_or(Contents::ANYTHING);
        let (mut hook_switches, mut ignored_inputs) = (Vec::new(), vec!["postrender"]);
        for (present, switch) in [(contents.hooks, "disableWebhooks"), (contents.upgrade_hooks, "disableCRDHooks")] {
            if present && is_on(switch) {
                ignored_inputs.push(switch);
            } else if present {
                hook_switches.push(switch);
            }
        }
        if contents.crds && is_on("skipCrds") {
            ignored_inputs.push("skipCrds");
        }
        ignored_inputs.retain(|input| ignores_changes(release, input));
        let delete_hooks = (contents.delete_hooks || !contents.unspelt_hooks).then_some(contents.delete_hooks);
        Self { hook_switches, delete_hooks, crds: contents.crds && !is_on("skipCrds"), ignored_inputs }
    }
}

/// Whether `ignoreChanges` names this top-level input, in any of the ways that Pulumi lets a path be spelt.
fn ignores_changes(release: &Resource, input: &str) -> bool {
    let paths = release.options.get("ignoreChanges").into_iter().flat_map(Value::members);
    paths.filter_map(Value::as_text).any(|path| ["*", input].contains(&path.trim_matches(['[', '"', ']'])))
}

/// What a chart may hold.
#[derive(Clone, Copy, Default)]
struct Contents {
    hooks: bool,
    upgrade_hooks: bool,
    delete_hooks: bool,
    /// Hooks whose events cannot be read off its text.
    unspelt_hooks: bool,
    crds: bool,
}

impl Contents {
    const ANYTHING: Self =
        Self { hooks: true, upgrade_hooks: true, delete_hooks: false, unspelt_hooks: true, crds: true };

    /// Only a chart that lies unpacked in a folder can be searched.
    fn of(inputs: &Value, folder: &Path) -> Option<Self> {
        let is_fetched = inputs.under(&["repositoryOpts", "repo"]).is_some()
            || inputs.get("dependencyUpdate").is_some_and(Value::is_true);
        let chart = folder.join(inputs.get("chart")?.as_text()?);
        if is_fetched || !chart.is_dir() {
            return None;
        }
        let mut found = Self::search(&chart)?;
        // Many charts copy annotations, or whole objects, from their values.
        found.search_values(inputs);
        Some(found)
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

    /// `events` is what follows the annotation's key. Unless it spells them all out, any may be among them.
    fn add_hook(&mut self, events: &str) {
        let events = events.to_ascii_lowercase();
        let is_spelt_out =
            ["-install", "-upgrade", "-rollback", "-delete", "test"].iter().any(|it| events.contains(it))
                && !events.contains("{{")
                && !events.trim_end().ends_with(',');
        self.hooks = true;
        self.unspelt_hooks |= !is_spelt_out;
        self.upgrade_hooks |= !is_spelt_out || events.contains("-upgrade") || events.contains("-rollback");
        self.delete_hooks |= events.contains("pre-delete") || events.contains("post-delete");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_counts_for_any_event_unless_its_events_are_spelt_out() {
        for (template, upgrade, delete) in [
            ("helm.sh/hook: pre-install\n  helm.sh/hook-delete-policy: hook-succeeded", false, Some(false)),
            (r#""helm.sh/hook": "post-install,post-upgrade""#, true, Some(false)),
            ("helm.sh/hook: post-rollback", true, Some(false)),
            ("helm.sh/hook: pre-install,{{ .Values.more }}", true, None),
            ("helm.sh/hook: >-\n  pre-install", true, None),
            ("helm.sh/hook: Pre-Delete", false, Some(true)),
        ] {
            let chart = tempfile::tempdir().unwrap();
            std::fs::write(chart.path().join("hook.yaml"), template).unwrap();
            let inputs = Value::from_marked_json(&serde_json::json!({"chart": ".", "disableWebhooks": true}));
            let unseen = Unseen::of(&Resource::new("a:b:Release", "web", inputs), chart.path());
            assert_eq!((!unseen.hook_switches.is_empty(), unseen.delete_hooks), (upgrade, delete), "{template}");
        }
    }
}
