//! What was not judged, in words that every format shares.

use super::{Consequence, Gap, NotRendered, Subject, Unjudged};
use crate::steps::{Grant, Obstacle};

/// Whether the gap lies in what one step did, and not in what all were shown.
fn is_of_one_step(gap: &Gap) -> bool {
    matches!(gap, Gap::Obstacle(_) | Gap::UnknownStep | Gap::ReleaseOptions)
}

/// The first line on a gap. One that blocks a mandatory step comes with the way past it.
pub(super) fn headline(Unjudged { gap, subject, steps }: &Unjudged) -> String {
    let mut message = gap_message(gap, subject);
    for affected in steps {
        if let Consequence::Excepted(reason) = &affected.consequence {
            message += &format!(" (excepted from `{}`: {reason})", affected.step);
        }
    }
    if let Some(mandatory) = steps.iter().find(|affected| affected.consequence == Consequence::Mandatory) {
        return format!("{message}, and step `{}` is mandatory. {}", mandatory.step, remedy(gap));
    }
    match (gap, steps.first()) {
        (Gap::UnknownStep, Some(affected)) => format!("{} is not previewed: {message}", affected.step),
        (_, Some(affected)) if is_of_one_step(gap) => format!("{}: {message}", affected.step),
        _ => message,
    }
}

/// The steps that a gap bears on, unless its headline names them.
pub(super) fn detail(unjudged: &Unjudged) -> Option<String> {
    let steps: Vec<_> = unjudged.counted().map(|affected| affected.step.as_str()).collect();
    if is_of_one_step(&unjudged.gap) || steps.is_empty() {
        return None;
    }
    Some(format!("not judged by: {}", steps.join(", ")))
}

/// What was not seen of `subject`, and why.
pub(super) fn gap_message(gap: &Gap, Subject { name, label, .. }: &Subject) -> String {
    let unshown = "which Helm installs without showing them to any step";
    match gap {
        Gap::Obstacle(obstacle) => format!("{label} is not judged: {}", obstacle_message(obstacle)),
        Gap::UnknownStep => "an unknown hides what it does".to_owned(),
        Gap::Children(why) => format!("children not evaluated: {}", not_rendered_message(why, name)),
        Gap::ReleaseNotPreviewed => format!(
            "the objects of Release `{name}` are not previewed: the steps run on them when Helm installs or upgrades it"
        ),
        Gap::ReleaseNotCovered => {
            format!("the objects of Release `{name}` are not judged: Helm installs them, so they never show here")
        }
        Gap::Hooks { switches, .. } if switches.is_empty() => {
            format!("Release `{name}` may have hooks for its deletion, {unshown}")
        }
        Gap::Hooks { .. } => format!("Release `{name}` may have hooks, {unshown}"),
        Gap::Crds => format!("Release `{name}` may have files in `crds/`, {unshown}"),
        Gap::IgnoredInput(input) => {
            format!("Release `{name}` ignores changes to `{input}`, so Helm may install objects that no step sees")
        }
        Gap::ReleaseOptions => format!(
            "option edits do not reach the objects of Release `{name}`, which are no Pulumi resources. Set the option \
             on the Release, or use `kubernetes:helm.sh/v4:Chart`"
        ),
        Gap::NotEvaluated { name, nearest } => {
            let advice = nearest.map_or("Use `pulumi preview`".to_owned(), |near| format!("Did you mean `{near}`?"));
            format!("inlay does not know `{name}`, so its value is unknown. {advice}")
        }
    }
}

fn obstacle_message(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Options(options) => match options.names()[..] {
            [one] => format!("its option `{one}` cannot be seen here"),
            ref several => format!("its options `{}` cannot be seen here", several.join("`, `")),
        },
        Obstacle::Inputs => "its inputs cannot be seen here".to_owned(),
        Obstacle::Dependencies => "Pulumi does not tell which of its values came from other resources".to_owned(),
        Obstacle::EncryptedSecret => "a rule needs a secret that is encrypted. Export with `--show-secrets`".to_owned(),
        Obstacle::Grant(Grant::Secrets) => {
            "the pack reads or copies a secret. If you trust it, add `allow: [secrets]` to the step".to_owned()
        }
        Obstacle::Grant(Grant::Programs) => {
            "the pack writes a property that runs a program. If you trust it, add `allow: [programs]` to the step"
                .to_owned()
        }
        Obstacle::UnknownSetting => "the pack needs a setting that is unknown until the update".to_owned(),
        Obstacle::Fact(name) => format!("an expression reads `{name}`, which is not known here"),
        Obstacle::Expression { problem, hint: Some(hint) } => format!("{problem}; {hint}"),
        Obstacle::Expression { problem, hint: None } => problem.clone(),
    }
}

fn not_rendered_message(why: &NotRendered, name: &str) -> String {
    let later = "The steps run on its children in the update";
    match why {
        NotRendered::UnknownInput => {
            format!("`{name}` has an unknown input. {later}. The step `uses: chart-outputs` can preview them")
        }
        NotRendered::NotCarried => format!("`{name}` has an unknown input. {later}"),
        NotRendered::UnknownNamespace => format!("the namespace of `{name}`'s provider is unknown"),
        NotRendered::NeedsProvider(type_token) => format!("`{name}` is a `{type_token}`, which needs its provider"),
        NotRendered::NoneSeen => format!("`{name}` has none in this preview. Any are checked in the update"),
    }
}

/// How to get past a gap that blocks a mandatory step.
pub(super) fn remedy(gap: &Gap) -> String {
    let way = match gap {
        Gap::Hooks { on_deletion: Some(true), .. } => "Nothing turns off a hook that runs on deletion, so".to_owned(),
        Gap::Hooks { switches, .. } => format!("Set `{}` on the Release, or", switches.join("` and `")),
        Gap::IgnoredInput(input) => format!("Keep `{input}` out of its `ignoreChanges`, or"),
        Gap::Crds => "Set `skipCrds` on the Release, or".to_owned(),
        _ => "Use `kubernetes:helm.sh/v4:Chart`, or".to_owned(),
    };
    format!("{way} accept the gap with an `except` that matches the Release")
}
