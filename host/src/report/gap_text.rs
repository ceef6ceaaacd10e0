//! What was not judged, in words that every format shares.

use super::{Caveat, Consequence, Edit, Gap, NotRendered, Subject, Unjudged};
use crate::kubernetes::{Doubt, Part};
use crate::steps::{Grant, Obstacle};

/// The most edits or objects that one message names.
const MAX_LISTED: usize = 10;

/// Whether the gap lies in what one step did, and not in what all were shown.
fn is_of_one_step(gap: &Gap) -> bool {
    matches!(gap, Gap::Obstacle(_) | Gap::UnknownStep | Gap::ReleaseOptions | Gap::MissedEdits { .. })
}

/// The first line on a gap. One that blocks a mandatory step comes with the way past it.
pub(super) fn headline(Unjudged { gap, subject, steps }: &Unjudged) -> String {
    let mut message = gap_message(gap, subject);
    for affected in steps {
        if let Consequence::Excepted(reason) = &affected.consequence {
            message += &format!(" (excepted from `{}`: {reason})", affected.step);
        }
    }
    let mandatory = steps.iter().find(|affected| affected.consequence == Consequence::Mandatory);
    if let Some(mandatory) = mandatory.filter(|_| !gap.is_unmet_need()) {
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
    let unshown = "that no step has seen";
    match gap {
        Gap::Obstacle(obstacle) => format!("{label} is not judged: {}", obstacle_message(obstacle)),
        Gap::UnknownStep => "an unknown hides what it does".to_owned(),
        Gap::Children(why @ NotRendered::Unsure(_)) => {
            format!("some children not evaluated: {}", not_rendered_message(why, name))
        }
        Gap::Children(why) => format!("children not evaluated: {}", not_rendered_message(why, name)),
        Gap::ReleaseNotPreviewed(caveat) => format!(
            "the objects of Release `{name}` are not {}previewed ({}). The steps run on them when Helm installs or \
             upgrades it",
            extent(caveat),
            caveat_message(caveat)
        ),
        Gap::ReleaseNotCovered(caveat) => {
            format!("the objects of Release `{name}` are not {}judged ({})", extent(caveat), caveat_message(caveat))
        }
        Gap::Hooks { switches, caveat, .. } => {
            let which = if switches.is_empty() { " for its deletion" } else { "" };
            format!("Release `{name}` may have hooks{which} {unshown} ({})", caveat_message(caveat))
        }
        Gap::Crds(caveat) => {
            format!("Release `{name}` may have files in `crds/` {unshown} ({})", caveat_message(caveat))
        }
        Gap::MissedEdits { part, edits } => missed_edits_message(label, *part, edits),
        Gap::IgnoredInput(input) => {
            format!("Release `{name}` ignores changes to `{input}`, so Helm may install objects that no step sees")
        }
        Gap::ReleaseOptions => format!(
            "option edits do not reach the objects of Release `{name}`, which are no Pulumi resources. Set the option \
             on the Release, or use `kubernetes:helm.sh/v4:Chart`"
        ),
        Gap::NotListed(count) => {
            format!("the preview leaves out {count} unchanged resources, since it lacks `--show-sames`")
        }
        Gap::NotEvaluated { name, nearest } => {
            let advice = nearest.map_or("Use `pulumi preview`".to_owned(), |near| format!("Did you mean `{near}`?"));
            format!("inlay does not know `{name}`, so its value is unknown. {advice}")
        }
    }
}

fn extent(caveat: &Caveat) -> &'static str {
    if matches!(caveat, Caveat::MayDiffer(_)) { "fully " } else { "" }
}

fn caveat_message(caveat: &Caveat) -> String {
    match caveat {
        Caveat::NotRendered(why) => format!("inlay cannot render it: {why}"),
        Caveat::OwnPostRenderer => "they pass through its `postrender` first, which only Helm runs".to_owned(),
        Caveat::MayDiffer(doubts) => format!("Helm may render it otherwise than inlay did: {}", reasons(doubts)),
    }
}

pub(super) fn reasons(doubts: &[Doubt]) -> String {
    let (mut reasons, mut words) = (Vec::new(), Vec::new());
    for doubt in doubts {
        match doubt {
            Doubt::IgnoredInput(input) => reasons.push(format!("it ignores changes to `{input}`")),
            Doubt::ReusedValues => reasons.push("it has `reuseValues`".to_owned()),
            Doubt::EmptyValues => reasons.push("the provider may drop a null or `[]` in its values".to_owned()),
            Doubt::GeneratedName => reasons.push("it has no `name`, so the provider makes one up".to_owned()),
            Doubt::Uses(word) => words.push(word.as_str()),
            Doubt::Capabilities => words.push("Capabilities"),
        }
    }
    if !words.is_empty() {
        reasons.push(format!("its chart uses `{}`", words.join("`, `")));
    }
    reasons.join("; ")
}

fn missed_edits_message(label: &str, part: Part, edits: &[Edit]) -> String {
    let why = match part {
        Part::Manifest => "belongs to a Release, whose objects a policy cannot patch",
        Part::Hook => "is a hook, which Helm installs unpatched",
        Part::Crd => "is in `crds/`, which Helm installs unpatched",
    };
    format!("{label} {why}. The step would {}", abridged(edits.iter().map(Edit::to_string).collect(), "more edits"))
}

fn abridged(mut items: Vec<String>, more: &str) -> String {
    if items.len() > MAX_LISTED {
        let rest = items.split_off(MAX_LISTED);
        items.push(format!("and {} {more}", rest.len()));
    }
    items.join(", ")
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
        Obstacle::Grant(Grant::Provider) => {
            "the pack reads the inputs of its provider. If you trust it, add `allow: [provider]` to the step".to_owned()
        }
        Obstacle::Need(need) => {
            format!("a rule reads {need}, which cannot be seen here. Run the step in a policy, under Pulumi")
        }
        Obstacle::Grant(Grant::Secrets | Grant::ReadSecrets) => {
            "the pack reads or copies a secret. If you trust it, add `allow: [secrets]` to the step".to_owned()
        }
        Obstacle::Grant(Grant::Programs) => {
            "the pack writes a property that runs a program. If you trust it, add `allow: [programs]` to the step"
                .to_owned()
        }
        Obstacle::UnknownSetting => "the pack needs a setting that is unknown until the update".to_owned(),
        Obstacle::Fact(name) => format!("an expression reads `{name}`, which is not known here"),
        Obstacle::Tags => {
            "inlay does not know where this type has its tags. It may be newer than inlay: tag it with `set`".to_owned()
        }
        Obstacle::Policy { policy, need } => format!("the policy `{policy}` needs {need}"),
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
        NotRendered::Unsure(objects) => format!(
            "an unknown input of `{name}` decides whether these exist, or their names: {}. The steps run on them in the \
             update",
            abridged(objects.clone(), "more")
        ),
        NotRendered::NoneSeen => format!("`{name}` has none in this preview. Any are checked in the update"),
    }
}

/// How to get past a gap that blocks a mandatory step.
pub(super) fn remedy(gap: &Gap) -> String {
    let way = match gap {
        Gap::NotListed(_) => return "Run `pulumi preview --json --show-sames`".to_owned(),
        Gap::Hooks { on_deletion: Some(true), .. } => "Nothing turns off a hook that runs on deletion, so".to_owned(),
        Gap::Hooks { switches, .. } => format!("Set `{}` on the Release, or", switches.join("` and `")),
        Gap::IgnoredInput(input) => format!("Keep `{input}` out of its `ignoreChanges`, or"),
        Gap::Crds(_) => "Set `skipCrds` on the Release, or".to_owned(),
        _ => "Use `kubernetes:helm.sh/v4:Chart`, or".to_owned(),
    };
    format!("{way} accept the gap with an `except` that matches the Release")
}
