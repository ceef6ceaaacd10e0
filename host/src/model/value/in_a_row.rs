//! Whether a list holds some items, one right after another.

use super::compare::same_leaf;
use super::lookup::Lookup;
use super::{Data, EditError, Marks, Segment, Truth, Value};

/// What a search found.
pub(super) struct Presence {
    pub held: Truth,
    /// The marks of the secrets and the unknowns on which that hangs.
    pub hangs_on: Marks,
}

/// Looks for `row` in `items`, which lie at `list`.
pub(super) fn search(
    lookup: &mut Lookup,
    list: &[Segment],
    items: &[Value],
    row: &[Value],
    may_go_on: &dyn Fn() -> bool,
) -> Result<Presence, EditError> {
    let (mut held, mut hangs_on, mut is_open) = (Truth::No, Marks::default(), false);
    for start in lookup.starts(list, items, row) {
        if !may_go_on() {
            return Err(EditError::Stopped);
        }
        let pairs = || items[start..].iter().zip(row);
        match Truth::all(pairs().map(|(item, wanted)| is_the_same(item, wanted, is_hidden_in_public))) {
            Truth::No => {}
            Truth::Yes => return Ok(Presence { held: Truth::Yes, hangs_on: Marks::default() }),
            Truth::Undecided => {
                is_open = true;
                held = held.max(Truth::all(pairs().map(|(item, wanted)| is_the_same(item, wanted, Value::is_unknown))));
                pairs().for_each(|(item, _)| hangs_on.add(&item.marks_within()));
            }
        }
    }
    if is_open {
        row.iter().for_each(|wanted| hangs_on.add(&wanted.marks_within()));
    }
    Ok(Presence { held, hangs_on })
}

fn is_hidden_in_public(value: &Value) -> bool {
    value.is_unknown() || value.is_secret()
}

/// Looser than [`Value::equals`], so that an item is found in the form in which it was written: a step's `8080`
/// has become text in a container's `args`, and a merge has left out its nulls.
fn is_the_same(ours: &Value, theirs: &Value, is_hidden: fn(&Value) -> bool) -> Truth {
    if is_hidden(ours) || is_hidden(theirs) {
        return Truth::Undecided;
    }
    match (ours.data(), theirs.data()) {
        (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
            Truth::all(ours.iter().zip(theirs).map(|(our, their)| is_the_same(our, their, is_hidden)))
        }
        (Data::Map(ours), Data::Map(theirs)) => {
            let of_ours = ours.iter().map(|(key, our)| match theirs.get(key) {
                Some(their) => is_the_same(our, their, is_hidden),
                None => our.stands_for_absent(),
            });
            let only_theirs = theirs.iter().filter(|(key, _)| !ours.contains_key(*key));
            Truth::all(of_ours.chain(only_theirs.map(|(_, their)| their.stands_for_absent())))
        }
        (our, their) if same_leaf(our, their) => Truth::Yes,
        _ => ours.spelling().is_some_and(|spelling| theirs.spelling() == Some(spelling)).into(),
    }
}
