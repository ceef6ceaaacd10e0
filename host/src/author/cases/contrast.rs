//! Showing how two results differ, without showing a secret.

use super::observed::Observed;
use crate::model::Resource;
use crate::model::call::Section;
use crate::model::value::{Change, Value, diff};

/// Each place at which two resources differ, with what each of the `sides` has there.
pub(super) fn differences(one: &Resource, other: &Resource, sides: [&str; 2]) -> Vec<String> {
    let sections = [(Section::Props, &one.props, &other.props), (Section::Options, &one.options, &other.options)];
    let changes = sections.into_iter().flat_map(|(section, one, other)| {
        diff(one, other).into_iter().map(move |change| contrast(section, &change, sides))
    });
    changes.collect()
}

/// `problem`, which says that it is about `real` if that is only one of `all` the resources of its case.
pub(super) fn about(real: &Observed, all: &[Observed], problem: String) -> String {
    if all.len() > 1 { format!("{}: {problem}", real.label()) } else { problem }
}

/// A place and its two values. If one holds a secret, the other may spell it, so neither shows.
pub(super) fn contrast(section: Section, Change { path, before, after }: &Change, sides: [&str; 2]) -> String {
    let hidden = before.iter().chain(after).any(|value| value.contains(&Value::is_secret));
    let show = |value: &Option<Value>| match value {
        None => "nothing".to_owned(),
        Some(value) if hidden && !value.is_secret() => format!("{} that is not itself secret", value.describe()),
        Some(value) => value.brief(),
    };
    let width = sides[0].len().max(sides[1].len()) + 1;
    let [one, other] = sides.map(|side| format!("{side}:"));
    format!("{}\n  - {one:width$} {}\n  + {other:width$} {}", section.spell(path), show(before), show(after))
}
