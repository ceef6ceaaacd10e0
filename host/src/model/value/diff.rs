//! What differs between two values.

use super::compare::same_leaf;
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
    let mut walk = Walk { path: Vec::new(), changes: Vec::new(), path_bytes: 0 };
    walk.compare(Some(before), Some(after));
    walk.changes
}

struct Walk {
    path: Vec<Segment>,
    changes: Vec<Change>,
    /// What the paths of all changes so far have cost, including those that were dropped again.
    path_bytes: usize,
}

impl Walk {
    fn compare(&mut self, before: Option<&Value>, after: Option<&Value>) {
        if before.zip(after).is_some_and(|(before, after)| before.is(after)) {
            return;
        }
        let found = self.changes.len();
        let is_secret = before.is_some_and(Value::is_secret) || after.is_some_and(Value::is_secret);
        if !is_secret {
            match (before.map(Value::data), after.map(Value::data)) {
                (None | Some(Data::Null), Some(Data::Map(news))) => self.compare_entries(None, news),
                (Some(Data::Map(olds)), Some(Data::Map(news))) => self.compare_entries(Some(olds), news),
                (Some(Data::List(olds)), Some(Data::List(news))) => self.compare_items(olds, news),
                _ => {}
            }
        }
        if self.is_too_deep_to_afford() {
            self.changes.truncate(found);
        }
        if self.changes.len() == found && before != after {
            self.path_bytes += path_bytes(&self.path);
            self.changes.push(Change { path: Path(self.path.clone()), before: before.cloned(), after: after.cloned() });
        }
    }

    fn compare_entries(&mut self, olds: Option<&Map>, news: &Map) {
        for (key, new) in news {
            let old = olds.and_then(|olds| olds.get(key));
            if !old.is_some_and(|old| old.is(new)) {
                self.compare_member(key.as_str().into(), old, Some(new));
            }
        }
        for (key, old) in olds.into_iter().flatten() {
            if !news.contains_key(key) {
                self.compare_member(key.as_str().into(), Some(old), None);
            }
        }
    }

    fn compare_items(&mut self, olds: &[Value], news: &[Value]) {
        let (start, end) = shared_ends(olds, news);
        let (olds, news) = (&olds[start..olds.len() - end], &news[start..news.len() - end]);
        for offset in 0..olds.len().max(news.len()) {
            self.compare_member((start + offset).into(), olds.get(offset), news.get(offset));
        }
    }

    fn compare_member(&mut self, segment: Segment, before: Option<&Value>, after: Option<&Value>) {
        if !self.is_too_deep_to_afford() {
            self.path.push(segment);
            self.compare(before, after);
            self.path.pop();
        }
    }

    /// Once the paths have cost too much, only the members of the top level are told apart.
    fn is_too_deep_to_afford(&self) -> bool {
        self.path_bytes > MAX_PATHS_BYTES && !self.path.is_empty()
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
        let data = match (self.data(), other.data()) {
            (Data::Map(ours), Data::Map(theirs)) => {
                let keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
                Data::Map(keys.map(|key| (key.clone(), either_entry(ours.get(key), theirs.get(key)))).collect::<Map>())
            }
            (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
                Data::List(ours.iter().zip(theirs).map(|(our, their)| our.or(their)).collect())
            }
            (ours, theirs) if same_leaf(ours, theirs) => ours.clone(),
            _ => return Value::new(Data::Unknown, self.marks_within().and(&other.marks_within())),
        };
        Value::new(data, self.marks().and(other.marks()))
    }
}

/// [`Value::or`] for an entry that one of two maps may lack.
fn either_entry(ours: Option<&Value>, theirs: Option<&Value>) -> Value {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => ours.or(theirs),
        (Some(only), None) | (None, Some(only)) => Value::new(Data::Unknown, only.marks_within()),
        (None, None) => Value::unknown(),
    }
}
