//! Where two renderings of a chart differ.

use std::collections::BTreeMap;

use super::stand_in;
use crate::model::value::{Data, Map, Path, Truth, Value};

/// A child's type and name.
pub(super) type Child = (String, String);

/// The properties of each child.
pub(super) type Rendered = BTreeMap<Child, Value>;

/// Renders a chart with any inputs. The error is fit to show.
pub(super) type Attempt<'a> = dyn FnMut(&Value) -> Result<Rendered, String> + 'a;

/// What to take for the place at which one of two maps lacks a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Missing {
    /// The entry. An unknown one may turn out to be absent.
    Entry,
    /// The map, since nothing can mark what is not there.
    Container,
}

/// The places at which the children that both renderings have differ. Where lengths do, the list is the place.
pub(super) fn differences(ours: &Rendered, theirs: &Rendered, missing: Missing) -> Vec<(Child, Path)> {
    let mut all = Vec::new();
    for (child, props) in ours {
        let mut found = Vec::new();
        if let Some(other) = theirs.get(child) {
            compare(props, other, &Path::default(), missing, &mut found);
        }
        all.extend(found.into_iter().map(|path| (child.clone(), path)));
    }
    all
}

fn compare(ours: &Value, theirs: &Value, path: &Path, missing: Missing, found: &mut Vec<Path>) {
    match (ours.data(), theirs.data()) {
        (Data::Map(one), Data::Map(other)) if is_compared_by_entry(one, other, path, missing) => {
            for (key, entry) in one {
                match other.get(key) {
                    Some(theirs) => compare(entry, theirs, &path.join(key.as_str()), missing, found),
                    None => found.push(path.join(key.as_str())),
                }
            }
            found.extend(only_in(other, one).map(|key| path.join(key)));
        }
        (Data::List(one), Data::List(other)) if one.len() == other.len() => {
            for (index, (ours, theirs)) in one.iter().zip(other).enumerate() {
                compare(ours, theirs, &path.join(index), missing, found);
            }
        }
        _ if ours.equals(theirs) == Truth::Yes => {}
        _ => found.push(path.clone()),
    }
}

fn only_in<'a>(one: &'a Map, other: &'a Map) -> impl Iterator<Item = &'a str> {
    one.keys().filter(|key| !other.contains_key(*key)).map(String::as_str)
}

/// If each map has a key of its own, or a key holds a stand-in, the value may make the keys, so any could be there.
fn is_compared_by_entry(one: &Map, other: &Map, path: &Path, missing: Missing) -> bool {
    let (ours, theirs): (Vec<_>, Vec<_>) = (only_in(one, other).collect(), only_in(other, one).collect());
    match missing {
        _ if path.is_empty() || ours.is_empty() && theirs.is_empty() => true,
        Missing::Container => false,
        Missing::Entry => {
            (ours.is_empty() || theirs.is_empty()) && !ours.into_iter().chain(theirs).any(stand_in::shows_in)
        }
    }
}
