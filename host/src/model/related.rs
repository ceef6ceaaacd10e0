//! The resources that a rule sees beside the one that it judges.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

use super::value::{Data, Segment, Value};

/// A step's related resources, by the names that it gives them.
pub type Relations = IndexMap<String, Arc<Related>>;

/// The most paths by which one list is indexed. A pack chooses them.
const MAX_INDEXES: usize = 16;

/// The resources that one of a step's `related` matches.
pub struct Related {
    /// A list of the known ones, and then an unknown if there may be more.
    listed: Value,
    known: usize,
    indexes: Mutex<HashMap<Vec<Segment>, Arc<Index>>>,
}

/// How a related resource is tied to a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// It has that text at some path.
    Is,
    /// It has a list there that holds the text.
    Holds,
}

/// The positions of the resources, by what they have at one path.
#[derive(Default)]
struct Index {
    by_text: HashMap<String, Vec<usize>>,
    by_item: HashMap<String, Vec<usize>>,
    /// All those in `by_text`.
    texts: Vec<usize>,
    /// Those with anything else there: nothing, an unknown, a secret, or another type.
    others: Vec<usize>,
}

impl Related {
    /// These `resources`. If they `may_be_more`, no verdict that another one could change is decided.
    pub fn new(mut resources: Vec<Value>, may_be_more: bool) -> Self {
        let known = resources.len();
        resources.extend(may_be_more.then(Value::unknown));
        Self { listed: resources.into(), known, indexes: Mutex::default() }
    }

    /// As a pack's context has them: a list, which ends with an unknown if there may be more.
    pub fn listed(&self) -> &Value {
        &self.listed
    }

    /// Those that are known to be among them.
    pub fn known(&self) -> &[Value] {
        &self.listed.as_list().unwrap_or_default()[..self.known]
    }

    /// Whether there may be others.
    pub fn may_be_more(&self) -> bool {
        self.listed.as_list().is_some_and(|all| all.len() > self.known)
    }

    /// In order, the positions of all but those that plainly have none of these `links` to `text` at `path`.
    pub fn candidates(&self, path: &[Segment], links: &[Link], text: &str) -> Vec<usize> {
        let Some(index) = self.index(path) else { return (0..self.known).collect() };
        let mut positions = index.others.clone();
        // Looking into a text as if it were a list is a mistake, which must show.
        let texts = if links.contains(&Link::Is) { index.by_text.get(text) } else { Some(&index.texts) };
        positions.extend(texts.into_iter().flatten());
        positions.extend(index.by_item.get(text).filter(|_| links.contains(&Link::Holds)).into_iter().flatten());
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    fn index(&self, path: &[Segment]) -> Option<Arc<Index>> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        if !indexes.contains_key(path) && indexes.len() < MAX_INDEXES {
            indexes.insert(path.to_vec(), Arc::new(Index::of(self.known(), path)));
        }
        indexes.get(path).cloned()
    }
}

impl Index {
    fn of(resources: &[Value], path: &[Segment]) -> Self {
        let mut index = Self::default();
        for (position, resource) in resources.iter().enumerate() {
            let public = resource.at(path).filter(|_| !resource.along(path).any(Value::is_secret));
            match public.map(Value::data) {
                Some(Data::Text(text)) => {
                    index.by_text.entry(text.clone()).or_default().push(position);
                    index.texts.push(position);
                }
                Some(Data::List(items)) if items.iter().all(|item| item.as_text().is_some() && !item.is_secret()) => {
                    for text in items.iter().filter_map(Value::as_text) {
                        index.by_item.entry(text.to_owned()).or_default().push(position);
                    }
                }
                _ => index.others.push(position),
            }
        }
        index
    }
}
