//! Working out the small changes that merge one value into another.
//!
//! None of them moves a list item, so all are planned on the value as it stands, and the editor then makes them.
//! Given items are compared only with those that were there, never with each other. Merging into nothing therefore
//! writes what was given, and merging a second time finds all of it there.

use std::collections::HashMap;

use super::filter::Filter;
use super::in_a_row;
use super::lookup::Lookup;
use super::merge_key::{Alternatives, Identity, MergeKey, MergeKeys};
use super::path::path_bytes;
use super::{Data, EditError, MAX_PATHS_BYTES, Map, Marks, Path, Segment, Truth, Value, Winner};

/// What to do at one place.
pub(super) enum Action {
    Set(Value),
    Append(Value),
    Remove,
    Mark(Marks),
    /// The place is an unknown, into which this will be merged.
    Defer(Value),
    /// Tell the user that an item was added here although it lacks this field of the merge key.
    WarnOfMissingKey(&'static str),
    /// The merge ends here. The actions before this one have marked whatever the error must not tell.
    Fail(EditError),
}

pub(super) struct Planned {
    pub path: Path,
    pub action: Action,
    /// The dependencies of what led to this place.
    pub consulted: Marks,
}

/// The actions of one merge, in order.
#[derive(Default)]
pub(super) struct Plan {
    pub actions: Vec<Planned>,
    /// Roughly what they cost in memory. Planning stops short once this passes [`MAX_PATHS_BYTES`].
    pub bytes: usize,
    /// Whether they hang on a secret.
    pub looked_in_secret: bool,
}

pub(super) struct Planner<'a> {
    pub winner: Winner,
    pub keys: &'a dyn MergeKeys,
    pub lookup: &'a mut Lookup,
    pub filter: &'a mut Filter,
    pub may_go_on: &'a dyn Fn() -> bool,
    pub plan: Plan,
}

/// What becomes of the given items of one list.
#[derive(Default)]
struct Pairing<'a> {
    /// Each with the position of an item that has its key.
    merged: Vec<(usize, &'a Value)>,
    added: Vec<Value>,
    /// Whether an unknown could change either.
    is_undecided: bool,
    /// The marks of what decided them.
    consulted: Marks,
}

impl Planner<'_> {
    /// Plans the merge of `given` into `own`, which lies at `path`.
    pub(super) fn plan(mut self, path: &[Segment], own: Option<&Value>, given: &Value) -> Plan {
        if let Err(error) = self.merge(&path.into(), own, given, &Marks::default()) {
            self.plan.actions.push(Planned {
                path: Path::default(),
                action: Action::Fail(error),
                consulted: Marks::default(),
            });
        }
        self.plan
    }

    fn check_time(&self) -> Result<(), EditError> {
        if (self.may_go_on)() { Ok(()) } else { Err(EditError::Stopped) }
    }

    fn act(&mut self, path: &Path, action: Action, consulted: &Marks) -> Result<(), EditError> {
        if let Action::Set(value) | Action::Append(value) = &action {
            self.plan.bytes += bytes(value);
        }
        self.plan.bytes += path_bytes(path) + consulted.bytes();
        if self.plan.bytes > MAX_PATHS_BYTES {
            return Err(EditError::Stopped);
        }
        self.plan.actions.push(Planned { path: path.clone(), action, consulted: consulted.clone() });
        Ok(())
    }

    fn merge(&mut self, path: &Path, own: Option<&Value>, given: &Value, above: &Marks) -> Result<(), EditError> {
        self.check_time()?;
        self.plan.looked_in_secret |= own.is_some_and(Value::is_secret);
        let given_wins = self.winner == Winner::Given;
        if is_absent(given) {
            return if given_wins && own.is_some() { self.act(path, Action::Remove, above) } else { Ok(()) };
        }
        let Some(own) = own.filter(|own| !own.is_null()) else {
            return self.act(path, Action::Set(without_nulls(given)), above);
        };
        let is_replaced_whole = match given.data() {
            Data::Map(_) => false,
            Data::List(items) => self.is_one_value(path, items),
            _ => true,
        };
        if own.is_unknown() {
            let stays_unknown = given.is_unknown() || !(given_wins && is_replaced_whole);
            let action = if stays_unknown { Action::Defer(given.clone()) } else { Action::Set(without_nulls(given)) };
            return self.act(path, action, above);
        }
        if given.is_unknown() {
            let may_change = given_wins || is_container(own);
            return if may_change { self.act(path, Action::Set(given.clone()), above) } else { Ok(()) };
        }
        // What a secret adds, and whether it fits, would tell what it holds.
        if given.is_secret() && (is_container(own) || is_container(given)) {
            self.plan.looked_in_secret = true;
            self.act(path, Action::Mark(Marks::SECRET), above)?;
        }
        let mut consulted = above.clone();
        consulted.add_dependencies(given.marks());
        match (own.data(), given.data()) {
            (Data::Map(owns), Data::Map(givens)) => self.merge_maps(path, owns, givens, &consulted),
            (Data::List(owns), Data::List(givens)) if !is_replaced_whole => {
                self.merge_lists(path, owns, givens, consulted)
            }
            _ if (is_container(own) || is_container(given)) && own.describe() != given.describe() => {
                let error = EditError::Mismatch { path: path.clone(), found: own.describe(), needed: given.describe() };
                self.act(path, Action::Fail(error), above)
            }
            _ if given_wins => self.act(path, Action::Set(without_nulls(given)), above),
            _ => Ok(()),
        }
    }

    /// The items of a command line mean nothing apart, so two such lists are not mixed.
    fn is_one_value(&self, list: &[Segment], givens: &[Value]) -> bool {
        givens.iter().any(|item| item.as_map().is_none() && !item.is_unknown())
            && self.keys.of_list(list) == MergeKey::Assumed
    }

    fn merge_maps(&mut self, map: &Path, owns: &Map, givens: &Map, above: &Marks) -> Result<(), EditError> {
        let alternatives = self.keys.alternatives(map).unwrap_or(Alternatives::Only(&[]));
        let (chosen, mut rivals) = (choices(givens, alternatives), choices(owns, alternatives));
        rivals.retain(|field, _| !chosen.contains_key(field));
        let (is_chosen, is_taken) = (is_any_there(&chosen), is_any_there(&rivals));
        if self.winner == Winner::Given && is_chosen != Truth::No {
            let unknown = unknown_from(&chosen);
            for field in rivals.keys() {
                let action = if is_chosen == Truth::Yes { Action::Remove } else { Action::Set(unknown.clone()) };
                self.act(&map.join(field.as_str()), action, above)?;
            }
        }
        let unknown = unknown_from(&rivals);
        for (field, given) in givens {
            let place = map.join(field.as_str());
            let may_yield = self.winner == Winner::Own && chosen.contains_key(field);
            if !may_yield || is_taken == Truth::No {
                self.merge(&place, owns.get(field), given, above)?;
            } else if is_taken == Truth::Undecided {
                self.act(&place, Action::Set(unknown.clone().marked(&given.marks_within())), above)?;
            }
        }
        Ok(())
    }

    fn merge_lists(
        &mut self,
        list: &Path,
        owns: &[Value],
        givens: &[Value],
        mut consulted: Marks,
    ) -> Result<(), EditError> {
        let key = self.keys.of_list(list);
        let pairing = self.pair(list, key, owns, givens)?;
        if pairing.consulted.secret {
            self.plan.looked_in_secret = true;
            self.act(list, Action::Mark(Marks::SECRET), &consulted)?;
        }
        consulted.add_dependencies(&pairing.consulted);
        if pairing.is_undecided {
            let marks = Value::from(givens.to_vec()).marks_within();
            return self.act(list, Action::Set(Value::unknown().marked(&marks)), &consulted);
        }
        for (position, given) in pairing.merged {
            self.merge(&list.join(position), Some(&owns[position]), given, &consulted)?;
        }
        for item in pairing.added {
            if let Some(field) = key.lacking_in(&item).filter(|_| !item.is_secret() && !item.is_unknown()) {
                self.act(list, Action::WarnOfMissingKey(field), &consulted)?;
            }
            self.act(list, Action::Append(item), &consulted)?;
        }
        Ok(())
    }

    fn pair<'v>(
        &mut self,
        list: &Path,
        key: MergeKey,
        owns: &[Value],
        givens: &'v [Value],
    ) -> Result<Pairing<'v>, EditError> {
        let mut pairing = Pairing::default();
        let identities: Vec<_> = givens.iter().map(|given| key.identify(given)).collect();
        let mut counts = HashMap::<&str, usize>::new();
        for (identity, marks) in &identities {
            match identity {
                Identity::Known(text) => *counts.entry(text).or_default() += 1,
                Identity::Unknown => pairing.is_undecided |= !owns.is_empty(),
                Identity::Missing => {}
            }
            if !owns.is_empty() {
                pairing.consulted.add(marks);
            }
        }
        // An unknown item may turn out to be text, which makes the list one value.
        pairing.is_undecided |= key == MergeKey::Assumed && givens.iter().any(Value::is_unknown);
        for (given, (identity, _)) in givens.iter().zip(&identities) {
            if pairing.is_undecided {
                break;
            }
            self.check_time()?;
            match identity {
                // A key that is given twice does not tell those items apart.
                Identity::Known(text) if counts[text.as_str()] == 1 => {
                    let chosen = self.filter.choose_by_key(list, owns, key, text);
                    pairing.consulted.add(&chosen.consulted);
                    pairing.is_undecided = !chosen.undecided.is_empty();
                    if chosen.certain.is_empty() {
                        pairing.added.push(without_nulls(given));
                    }
                    pairing.merged.extend(chosen.certain.into_iter().map(|position| (position, given)));
                }
                _ => {
                    let item = [without_nulls(given)];
                    let presence = in_a_row::search(self.lookup, list, owns, &item, self.may_go_on)?;
                    pairing.consulted.add(&presence.hangs_on);
                    pairing.is_undecided = presence.held == Truth::Undecided;
                    if presence.held == Truth::No {
                        pairing.added.extend(item);
                    }
                }
            }
        }
        Ok(pairing)
    }
}

fn is_container(value: &Value) -> bool {
    matches!(value.data(), Data::Map(_) | Data::List(_))
}

fn is_absent(value: &Value) -> bool {
    value.stands_for_absent() == Truth::Yes
}

/// Those of `entries` that exclude each other.
fn choices(entries: &Map, alternatives: Alternatives) -> Map {
    if alternatives == Alternatives::Only(&[]) {
        return Map::new();
    }
    let found = entries.iter().filter(|(field, value)| alternatives.include(field) && !is_absent(value));
    found.map(|(field, value)| (field.clone(), value.clone())).collect()
}

fn is_any_there(entries: &Map) -> Truth {
    Truth::any(entries.values().map(|value| !value.stands_for_absent()))
}

fn unknown_from(entries: &Map) -> Value {
    entries.values().fold(Value::unknown(), |unknown, value| unknown.marked(value.marks()))
}

/// `given` as it is written where there is nothing for its nulls to take out.
fn without_nulls(given: &Value) -> Value {
    let data = match given.data() {
        Data::Map(entries) => {
            let kept = entries.iter().filter(|(_, entry)| !is_absent(entry));
            Data::Map(kept.map(|(key, entry)| (key.clone(), without_nulls(entry))).collect())
        }
        Data::List(items) => Data::List(items.iter().map(without_nulls).collect()),
        _ => return given.clone(),
    };
    Value::new(data, given.marks().clone())
}

/// Roughly what a copy of `value` costs. One given item is written into each item that has its key.
fn bytes(value: &Value) -> usize {
    let own = match value.data() {
        Data::Text(text) => text.len(),
        Data::Map(entries) => entries.keys().map(String::len).sum(),
        Data::Opaque(opaque) => bytes(&opaque.content),
        _ => 0,
    };
    size_of::<Data>() + own + value.marks().bytes() + value.members().map(bytes).sum::<usize>()
}
