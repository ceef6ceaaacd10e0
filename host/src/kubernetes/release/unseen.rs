//! What Helm installs for a Release without showing it to a post-renderer: hooks, and the files in `crds/`.
//!
//! This is told from the text of its chart, for when a rendering cannot tell.

use super::rendering::has_crds;
use super::switches::{ignores_changes, is_on};
use crate::kubernetes::chart::{ChartFiles, HOOK};
use crate::model::Resource;
use crate::model::value::{Data, Value};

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
    /// For `release`, whose `chart` may be at hand. `hooks` are those that a rendering has shown.
    pub fn of<'a>(release: &Resource, chart: Option<&ChartFiles>, hooks: impl Iterator<Item = &'a Resource>) -> Self {
        let is_on = |switch| is_on(release, switch);
        let mut contents = Contents::of(release, chart).unwrap_or(Contents::ANYTHING);
        for hook in hooks {
            contents.search_values(&hook.props);
        }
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

    /// Nothing if Helm may take other files than those of `chart`.
    fn of(release: &Resource, chart: Option<&ChartFiles>) -> Option<Self> {
        let chart = chart?;
        let is_held_back = ["chart", "version", "repositoryOpts"].iter().any(|input| ignores_changes(release, input));
        if is_held_back || chart.lacks_dependencies() {
            return None;
        }
        let mut found = Self { crds: has_crds(chart), ..Self::default() };
        for content in chart.all().into_iter().flat_map(|chart| chart.files.values()) {
            found.search_text(&String::from_utf8_lossy(content));
        }
        // Many charts copy annotations, or whole objects, from their values.
        found.search_values(&release.props);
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
        let has_events = text.match_indices(HOOK).any(|(start, _)| !text[start + HOOK.len()..].starts_with('-'));
        for (start, _) in text.match_indices(HOOK) {
            let rest_of_line = text[start + HOOK.len()..].lines().next().unwrap_or_default();
            // `helm.sh/hook-weight` and its like name no event. They tell of a hook only where none is in sight.
            if !rest_of_line.starts_with('-') {
                self.add_hook(rest_of_line);
            } else if !has_events {
                self.hooks = true;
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
        self.hooks |= !is_spelt_out || events.contains("-install");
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
            ("helm.sh/hook: test\n  helm.sh/hook-weight: '1'", false, Some(false)),
            ("helm.sh/hook: post-rollback", true, Some(false)),
            ("helm.sh/hook: pre-install,{{ .Values.more }}", true, None),
            ("helm.sh/hook: >-\n  pre-install", true, None),
            ("helm.sh/hook: Pre-Delete", false, Some(true)),
        ] {
            let chart = ChartFiles { files: [("hook.yaml".to_owned(), template.into())].into(), subcharts: Vec::new() };
            let inputs = Value::from_marked_json(&serde_json::json!({"chart": ".", "disableWebhooks": true}));
            let unseen = Unseen::of(&Resource::new("a:b:Release", "web", inputs), Some(&chart), std::iter::empty());
            assert_eq!((!unseen.hook_switches.is_empty(), unseen.delete_hooks), (upgrade, delete), "{template}");
        }
    }
}
