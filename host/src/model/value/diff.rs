//! What differs between two values.

use super::path::path_bytes;
use super::{Data, MAX_PATHS_BYTES, Map, Marks, Path, Segment, Value};

/// One place that differs. It never lies inside a secret: then the secret is the place.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Change {
    /// Where.
    pub path: Path,
    /// What was there, if anything.
    pub before: Option<Value>,
    /// What is there now, if anything.
    pub after: Option<Value>,
}

impl Change {
    /// Hides both sides if the place has become secret in `latest`, since one of them may be that secret.
    pub fn hide_if_secret_in(&mut self, latest: &Value) {
        let (now, inside_secret) = (latest.at(&self.path), latest.marks_along(&self.path).secret);
        let holds_secret = now.is_some_and(|now| now.contains(&Value::is_secret));
        for side in self.before.iter_mut().chain(&mut self.after) {
            // A side that is the latest value carries its own marks.
            if inside_secret || holds_secret && !now.is_some_and(|now| now.is(side)) {
                side.mark(&Marks::SECRET);
            }
        }
    }
}

/// The smallest places at which `after` differs from `before`, in content or in marks.
///
/// Where their paths would take more than [`MAX_PATHS_BYTES`], whole top-level members are the places.
pub fn diff(before: &Value, after: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(&mut Vec::new(), Some(before), Some(after), &mut changes, &mut 0);
    changes
}

fn collect(
    path: &mut Vec<Segment>,
    before: Option<&Value>,
    after: Option<&Value>,
    changes: &mut Vec<Change>,
    spent: &mut usize,
) {
    if before.zip(after).is_some_and(|(before, after)| before.is(after)) {
        return;
    }
    let found = changes.len();
    let mut member = |segment: Segment, before: Option<&Value>, after: Option<&Value>| {
        if path.is_empty() || *spent <= MAX_PATHS_BYTES {
            path.push(segment);
            collect(path, before, after, changes, spent);
            path.pop();
        }
    };
    let secret = before.into_iter().chain(after).any(Value::is_secret);
    match (before.map(Value::data), after.map(Value::data)) {
        _ if secret => {}
        (None | Some(Data::Null | Data::Map(_)), Some(Data::Map(news))) => {
            let olds = before.and_then(Value::as_map);
            for (key, new) in news {
                let old = olds.and_then(|olds| olds.get(key));
                if !old.is_some_and(|old| old.is(new)) {
                    member(key.as_str().into(), old, Some(new));
                }
            }
            for (key, old) in olds.into_iter().flatten().filter(|(key, _)| !news.contains_key(*key)) {
                member(key.as_str().into(), Some(old), None);
            }
        }
        (Some(Data::List(olds)), Some(Data::List(news))) => {
            let (start, end) = shared_ends(olds, news);
            let (olds, news) = (&olds[start..olds.len() - end], &news[start..news.len() - end]);
            for offset in 0..olds.len().max(news.len()) {
                member((start + offset).into(), olds.get(offset), news.get(offset));
            }
        }
        _ => {}
    }
    if *spent > MAX_PATHS_BYTES && !path.is_empty() {
        changes.truncate(found);
    }
    if changes.len() == found && before != after {
        *spent += path_bytes(path);
        changes.push(Change { path: Path(path.clone()), before: before.cloned(), after: after.cloned() });
    }
}

/// How many items two lists of different lengths share at the start, and then at the end.
pub fn shared_ends(olds: &[Value], news: &[Value]) -> (usize, usize) {
    if olds.len() == news.len() {
        return (0, 0);
    }
    let start = olds.iter().zip(news).take_while(|(old, new)| old == new).count();
    let end = olds[start..].iter().rev().zip(news[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    (start, end)
}

impl Value {
    /// The value that will turn out to be either this one or `other`: unknown wherever they differ.
    ///
    /// An unknown stands for an absent entry too, as it does in Pulumi.
    #[must_use]
    pub fn or(&self, other: &Value) -> Value {
        if self == other {
            return self.clone();
        }
        let either = |ours: Option<&Value>, theirs: Option<&Value>| match (ours, theirs) {
            (Some(ours), Some(theirs)) => ours.or(theirs),
            _ => ours.or(theirs).map_or_else(Value::unknown, |only| Value::new(Data::Unknown, only.marks_within())),
        };
        let data = match (self.data(), other.data()) {
            (Data::Map(ours), Data::Map(theirs)) => {
                let keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
                Data::Map(keys.map(|key| (key.clone(), either(ours.get(key), theirs.get(key)))).collect::<Map>())
            }
            (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
                Data::List(ours.iter().zip(theirs).map(|(our, their)| our.or(their)).collect())
            }
            (ours, theirs) if super::compare::same_leaf(ours, theirs) => ours.clone(),
            _ => return Value::new(Data::Unknown, self.marks_within().and(&other.marks_within())),
        };
        Value::new(data, self.marks().and(other.marks()))
    }
}
