//! Preview soundness: whichever value is unknown, what the preview shows as known is what the update gives.

use rayon::prelude::*;

use super::bench::Bench;
use super::contrast::contrast;
use super::observed::{Input, Observed, OfStep};
use crate::model::call::Section;
use crate::model::value::{Change, Data, Path, Segment, Truth, Value};
use crate::steps::Finding;

/// The part of a run's input that a value lies in.
#[derive(Clone, Copy)]
enum Part {
    Resource(Section),
    /// The properties of the case's `related` resource at this index.
    Related(usize),
    Provider,
    Settings,
}

impl Part {
    fn of(self, input: &mut Input) -> Option<&mut Value> {
        match self {
            Self::Resource(Section::Props) => Some(&mut input.resource.props),
            Self::Resource(Section::Options) => Some(&mut input.resource.options),
            Self::Related(index) => Some(&mut input.related[index].props),
            Self::Provider => input.resource.provider.as_mut(),
            Self::Settings => Some(&mut input.settings),
        }
    }

    fn spell(self, path: &Path) -> String {
        match self {
            Self::Resource(section) => format!("`{}`", section.spell(path)),
            Self::Related(index) => format!("`{path}` of `related[{index}]`"),
            Self::Provider => format!("the provider's `{path}`"),
            Self::Settings => format!("the setting `{path}`"),
        }
    }
}

/// Previews `input` with each of its values unknown in turn. Returns how many ran, and each distinct lie.
pub(super) fn check(input: &Input, real: &Observed, bench: &Bench<'_>) -> (usize, Vec<String>) {
    let mut input = Input { preview: true, ..input.clone() };
    let mut places = Vec::new();
    let settings = bench.may_have_unknown_settings().then_some(Part::Settings);
    let own = [Part::Resource(Section::Props), Part::Resource(Section::Options), Part::Provider];
    for part in own.into_iter().chain((0..input.related.len()).map(Part::Related)).chain(settings) {
        let Some(root) = part.of(&mut input) else { continue };
        places.extend(known_places(root, &Path::default()).into_iter().map(|path| (part, path)));
    }
    let preview = |(part, path): &(Part, Path)| {
        let mut input = input.clone();
        let root = part.of(&mut input)?;
        // The keys inside a secret are secret too.
        let hidden = part.spell(&root.public_part(path).into());
        let value = root.at_mut(path)?;
        *value = Value::new(Data::Unknown, value.marks().clone());
        let lies = match (bench.run(&input), part) {
            (Ok(preview), _) => lies(&preview, real),
            // A pack may insist on knowing a setting. That stops the preview, which misleads nobody.
            (Err(_), Part::Settings) => return None,
            (Err(stop), _) => vec![format!("the preview fails, though the update succeeds: {stop}")],
        };
        Some((hidden, lies.join("\n")))
    };
    let mut previews: Vec<(String, String)> = places.par_iter().filter_map(preview).collect();
    let count = previews.len();
    // Containers come after their members, so the innermost cause of a lie is the one that is named.
    let mut told = std::collections::HashSet::new();
    previews.retain(|(_, lies)| !lies.is_empty() && told.insert(lies.clone()));
    let tell = |(hidden, lies)| format!("unsound preview: with {hidden} unknown\n{lies}");
    (count, previews.into_iter().map(tell).collect())
}

/// The path of every known value below `value`, which is at `path`, with members before their containers.
fn known_places(value: &Value, path: &Path) -> Vec<Path> {
    let keys = value.as_map().into_iter().flat_map(|entries| entries.keys()).map(|key| key.as_str().into());
    let segments = keys.chain((0..value.as_list().map_or(0, <[Value]>::len)).map(Segment::Index));
    let known = segments.zip(value.members()).filter(|(_, member)| !member.is_unknown());
    let places = known.flat_map(|(segment, member)| {
        let path = path.join(segment);
        known_places(member, &path).into_iter().chain([path])
    });
    places.collect()
}

fn lies(preview: &Observed, real: &Observed) -> Vec<String> {
    // The preview has said that it cannot tell, and what later steps make of a resource that is left out is moot.
    if real.omitted && !preview.omitted && preview.is_undecided {
        return Vec::new();
    }
    let mut lies = Vec::new();
    for (section, shown, given) in [
        (Section::Props, &preview.resource.props, &real.resource.props),
        (Section::Options, &preview.resource.options, &real.resource.options),
    ] {
        let mut wrong = Vec::new();
        misses(&Path::default(), Some(shown), Some(given), &mut wrong);
        // An option cannot be unknown: the preview says that its edit is deferred.
        let deferred = |path: &Path| {
            let mut deferred = preview.deferred_options.iter().chain(&real.deferred_options);
            section == Section::Options && deferred.any(|it| path.starts_with(it) || it.starts_with(path))
        };
        wrong.retain(|change| !deferred(&change.path));
        lies.extend(wrong.iter().map(|change| contrast(section, change, ["preview", "update"])));
    }
    for Finding { rule, path, .. } in unmatched(real, preview) {
        lies.push(format!("the finding `{rule}` at `{path}` vanishes, where it should be undecided"));
    }
    for Finding { rule, path, .. } in unmatched(preview, real) {
        lies.push(format!("the preview reports `{rule}` at `{path}`, and the update does not"));
    }
    let warns = !preview.notes.is_empty() || preview.findings.iter().any(|finding| !finding.item.decided);
    match (preview.omitted, real.omitted) {
        (true, false) => lies.push("the preview leaves the resource out, and the update does not".to_owned()),
        (false, true) if !warns => lies.push("the update leaves the resource out, and no note says so".to_owned()),
        _ => {}
    }
    lies
}

/// The decided findings of `ours` that `theirs` neither has nor leaves open.
fn unmatched<'a>(ours: &'a Observed, theirs: &'a Observed) -> impl Iterator<Item = &'a Finding> {
    let is_covered = |our: &OfStep<Finding>| {
        let mut of_step = theirs.findings.iter().filter(|their| their.step == our.step).map(|their| &their.item);
        of_step.any(|their| their.rule == our.item.rule && (!their.decided || their.path == our.item.path))
    };
    // A step that the run leaves unjudged anyway has no such excuse.
    let is_unjudged_in = |observed: &Observed, step: &str| observed.unjudged.iter().any(|it| it.step == step);
    let is_excused = move |step: &str| is_unjudged_in(theirs, step) && !is_unjudged_in(ours, step);
    let decided = ours.findings.iter().filter(|our| our.item.decided);
    decided.filter(move |our| !is_covered(our) && !is_excused(&our.step)).map(|our| &our.item)
}

/// Whether all that `preview` shows as known is what `real` has.
///
/// An unknown may turn out absent, and so may the maps that were made on the way to it.
pub fn is_true_preview(preview: &Value, real: &Value) -> bool {
    let mut wrong = Vec::new();
    misses(&Path::default(), Some(preview), Some(real), &mut wrong);
    wrong.is_empty()
}

/// Collects the places that `preview` gets wrong. None lies inside a secret.
fn misses(path: &Path, preview: Option<&Value>, real: Option<&Value>, wrong: &mut Vec<Change>) {
    let mut inside = Vec::new();
    let holds = match (preview.map(Value::data), real.map(Value::data)) {
        (Some(Data::Map(ours)), Some(Data::Map(theirs))) => {
            for key in ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))) {
                misses(&path.join(key.as_str()), ours.get(key), theirs.get(key), &mut inside);
            }
            inside.is_empty()
        }
        (Some(Data::List(ours)), Some(Data::List(theirs))) if ours.len() == theirs.len() => {
            for (index, (our, their)) in ours.iter().zip(theirs).enumerate() {
                misses(&path.join(index), Some(our), Some(their), &mut inside);
            }
            inside.is_empty()
        }
        (Some(Data::Map(_)), None | Some(Data::Null)) => preview.is_some_and(may_be_absent),
        // A case may hold unknowns of its own, and then its result is a preview too.
        (None | Some(Data::Null), Some(Data::Map(_))) => real.is_some_and(may_be_absent),
        (Some(Data::Unknown), _) | (_, Some(Data::Unknown)) => true,
        _ => preview.zip(real).is_some_and(|(preview, real)| preview.equals(real) == Truth::Yes),
    };
    if !holds && (inside.is_empty() || preview.into_iter().chain(real).any(Value::is_secret)) {
        inside = vec![Change { path: path.clone(), before: preview.cloned(), after: real.cloned() }];
    }
    wrong.append(&mut inside);
}

fn may_be_absent(value: &Value) -> bool {
    value.is_unknown() || value.as_map().is_some_and(|it| !it.is_empty() && it.values().all(may_be_absent))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_known_must_come_true() {
        let unknown = json!({"fn::unknown": null});
        for (preview, real, holds) in [
            (json!({"a": unknown}), json!({}), true),
            (json!({"a": {"b": {"c": unknown}}}), json!({}), true),
            (json!({"a": {"b": unknown}}), json!({"a": null}), true),
            (json!({"a": {"b": unknown}}), json!({"a": 1}), false),
            (json!({"a": {"b": unknown, "c": 1}}), json!({}), false),
            (json!({"a": {}}), json!({}), false),
            (json!({}), json!({"a": 1}), false),
            (json!([unknown, 1]), json!([2, 1]), true),
            (json!([unknown]), json!([2, 1]), false),
            (json!({"fn::secret": {"a": 1}}), json!({"fn::secret": {"a": 2}}), false),
        ] {
            let is_true = is_true_preview(&Value::from_marked_json(&preview), &Value::from_marked_json(&real));
            assert_eq!(is_true, holds, "{preview} and {real}");
        }
    }
}
