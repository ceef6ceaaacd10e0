//! The inputs and options of a Release that decide what Helm does with its chart.
//!
//! The provider has a switch for the hooks of an install, `disableWebhooks`, and another for those of an upgrade
//! and of its rollback, `disableCRDHooks`. Nothing turns off those of an uninstall, and it never runs tests.

use crate::model::Resource;
use crate::model::value::Value;

pub(super) fn is_on(release: &Resource, switch: &str) -> bool {
    release.props.get(switch).is_some_and(Value::is_true)
}

/// Whether `release` can ever run a hook that has these `events`.
pub(super) fn runs_hook(release: &Resource, events: &str) -> bool {
    events.to_lowercase().split(',').any(|event| match event.trim() {
        "pre-install" | "post-install" => !is_on(release, "disableWebhooks"),
        "pre-upgrade" | "post-upgrade" | "pre-rollback" | "post-rollback" => !is_on(release, "disableCRDHooks"),
        "test" | "test-success" => false,
        _ => true,
    })
}

/// Whether `ignoreChanges` names this top-level input or a part of it, in any of the ways that a path may be spelt.
pub(super) fn ignores_changes(release: &Resource, input: &str) -> bool {
    let paths = release.options.get("ignoreChanges").into_iter().flat_map(Value::members);
    paths.filter_map(Value::as_text).any(|path| {
        let first = path.trim_start_matches(['[', '"']).split(['.', '[', '"', ']']).next();
        first == Some("*") || first == Some(input)
    })
}
