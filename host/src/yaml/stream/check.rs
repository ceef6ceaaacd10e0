//! Makes sure that a value can be written, and that what was written reads back as that value.

use super::draft::Draft;
use super::splice::{self, Splice};
use crate::model::value::{Data, Path, Segment, Value};
use crate::yaml::lines::line_start;
use crate::yaml::parse::reads_as;
use crate::yaml::pieces::pieces;
use crate::yaml::same::same;
use crate::yaml::scalar::non_finite;
use crate::yaml::tree::{Role, Tree};

/// An untouched top-level entry shorter than this is read back along with the touched ones.
const WORTH_SKIPPING: usize = 256;

/// The first value in `new` that the document has no way to say. The path stops at a secret.
pub(super) fn unwritable<'a>(tree: &Tree, new: &'a Value) -> Option<(Path, &'a Value)> {
    let (mut path, value) = find_unwritable(Some(tree.value()), new, tree.is_json)?;
    path.reverse();
    Some((Path(path), value))
}

/// The path comes innermost first.
fn find_unwritable<'a>(old: Option<&Value>, new: &'a Value, is_json: bool) -> Option<(Vec<Segment>, &'a Value)> {
    let within = |segment: Segment, member: &'a Value| {
        let (mut path, value) = find_unwritable(old.and_then(|old| old.member(&segment)), member, is_json)?;
        path.push(segment);
        Some((if new.is_secret() { Vec::new() } else { path }, value))
    };
    if old.is_some_and(|old| old.is(new)) {
        return None;
    }
    match new.data() {
        Data::Map(entries) => entries.iter().find_map(|(key, value)| within(key.as_str().into(), value)),
        Data::List(items) => items.iter().enumerate().find_map(|(index, item)| within(index.into(), item)),
        Data::Opaque(opaque) if !is_json && non_finite(opaque).is_some() => None,
        Data::Opaque(_) | Data::Unknown => Some((Vec::new(), new)),
        _ => None,
    }
}

/// The text that `draft` gives, provided that it reads as `new`.
pub(super) fn verified(draft: &Draft<'_>, new: &Value) -> Option<String> {
    let mut expected = new.clone();
    let cuts = cut_untouched(draft, &mut expected);
    let sample = splice::apply(draft.text, draft.splices.iter().chain(&cuts))?;
    if !reads_as(&sample, draft.tree.dialect, &expected, draft.tree.is_json) || pieces(&sample).len() != 1 {
        return None;
    }
    if cuts.is_empty() { Some(sample) } else { splice::apply(draft.text, draft.splices.iter()) }
}

/// Splices that stub out the large top-level entries which no edit comes near, here and in `expected`.
///
/// Without aliases and merges, such an entry reads the same whatever the others hold.
fn cut_untouched(draft: &Draft<'_>, expected: &mut Value) -> Vec<Splice> {
    let (text, tree) = (draft.text, draft.tree);
    let root = &tree[tree.root];
    let members = root.members();
    let is_plain_map = members.iter().enumerate().all(|(slot, member)| member.role == Role::Entry(slot));
    if tree.has_aliases || !root.is_block_collection() || !is_plain_map {
        return Vec::new();
    }
    let mut touched = vec![false; members.len()];
    for Splice { range, .. } in &draft.splices {
        let first = members.partition_point(|member| member.start <= range.start).saturating_sub(1);
        let last = members.partition_point(|member| member.start <= range.end);
        for is_touched in touched.iter_mut().take(last).skip(first) {
            *is_touched = true;
        }
    }
    let mut cuts = Vec::new();
    for (position, member) in members.iter().enumerate() {
        if touched[position] {
            continue;
        }
        let end = members.get(position + 1).map_or(text.len(), |next| line_start(text, next.start));
        if let Some(start) = member.indicator
            && end.saturating_sub(start) >= WORTH_SKIPPING
            && let Some((key, old)) = root.entry(member)
            && let Some(value) = expected.at_mut(&[key.as_str().into()])
            && same(old, value)
        {
            *value = Data::Null.into();
            cuts.push(Splice { range: start..end, text: " null\n".to_owned(), seal: None });
        }
    }
    cuts
}
