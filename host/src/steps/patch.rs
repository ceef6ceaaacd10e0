//! Putting together the edits that a step makes at several places, each of which started from the same resource.
//!
//! A patch addresses list items by where they stood in that resource, so a removal at one place shifts no other.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use crate::model::value::{
    Data, EditedFile, EmbeddedFiles, Format, Map, Marks, MergeKey, MergeKeys, Segment, Truth, Value,
};
use crate::yaml::stream::InPlace;

/// What becomes of one value. A collection or a file also gains the marks that come with it.
pub(super) enum Patch {
    Put(Value),
    Remove,
    Map(IndexMap<String, Patch>, Marks),
    List(ListPatch, Marks),
    File(Format, Box<Patch>, Marks),
}

#[derive(Default)]
pub(super) struct ListPatch {
    items: BTreeMap<usize, Patch>,
    /// The runs of new items that go before each old one, or after the last.
    added: BTreeMap<usize, Vec<Vec<Value>>>,
    /// Whether an unknown decides if two new items are one, and so how long the list is.
    has_open_length: bool,
    /// The marks of the new items whose comparison decided that, if it was not there for all to see.
    compared: Marks,
}

/// Two places ask for different things at this path, which comes innermost first.
pub(super) struct Conflict(pub Vec<Segment>);

impl Patch {
    /// What turns `old` into `new`, unless they are the same. `files` are the embedded ones that were edited on the way.
    pub(super) fn between(old: Option<&Value>, new: &Value, files: &[EditedFile]) -> Option<Self> {
        if old == Some(new) {
            return None;
        }
        let marks = new.marks().clone();
        Some(match (old.filter(|old| !old.is_null()).map(Value::data), new.data()) {
            (None, Data::Map(news)) => Self::Map(between_maps(&Map::new(), news, files), marks),
            (Some(Data::Map(olds)), Data::Map(news)) => Self::Map(between_maps(olds, news, files), marks),
            (None, Data::List(news)) => Self::List(ListPatch::between(&[], news, files), marks),
            (Some(Data::List(olds)), Data::List(news)) => Self::List(ListPatch::between(olds, news, files), marks),
            (Some(Data::Text(_)), Data::Text(text))
                if let Some(file) = files.iter().find(|file| file.text.as_text() == Some(text))
                    && let Some(inside) = Self::between(Some(&file.before), &file.after, files) =>
            {
                Self::File(file.format, Box::new(inside), marks)
            }
            _ => Self::Put(new.clone()),
        })
    }

    /// Adds what `other` asks for. What both ask for is done once, and a removal wins over any edit inside it.
    pub(super) fn add(&mut self, other: Self) -> Result<(), Conflict> {
        match (&mut *self, other) {
            (Self::Remove, _) => {}
            (_, Self::Remove) => *self = Self::Remove,
            (Self::Map(ours, marks), Self::Map(theirs, more)) => {
                marks.add(&more);
                for (key, patch) in theirs {
                    match ours.get_mut(&key) {
                        Some(our) => our.add(patch).map_err(|conflict| conflict.inside(key.as_str().into()))?,
                        None => drop(ours.insert(key, patch)),
                    }
                }
            }
            (Self::List(ours, marks), Self::List(theirs, more)) => {
                marks.add(&more);
                ours.add(theirs)?;
            }
            (Self::File(format, ours, marks), Self::File(their_format, theirs, more)) if *format == their_format => {
                marks.add(&more);
                ours.add(*theirs).map_err(|_| Conflict(Vec::new()))?;
            }
            (ours, theirs) if ours.is_unknown() || theirs.is_unknown() => {
                *ours = Self::Put(Value::unknown().marked(&ours.marks().and(&theirs.marks())));
            }
            (Self::Put(ours), Self::Put(theirs)) if ours.equals(&theirs) != Truth::No => *ours = ours.or(&theirs),
            _ => return Err(Conflict(Vec::new())),
        }
        Ok(())
    }

    /// Refuses items that different places add to one list under the same key. `path` leads to this patch.
    pub(super) fn check_keys(&self, path: &mut Vec<Segment>, keys: &dyn MergeKeys) -> Result<(), Conflict> {
        let inner: Vec<(Segment, &Self)> = match self {
            Self::Map(entries, _) => entries.iter().map(|(key, patch)| (key.as_str().into(), patch)).collect(),
            Self::List(list, _) if list.adds_a_key_twice(keys.of_list(path)) => return Err(Conflict(Vec::new())),
            Self::List(list, _) => list.items.iter().map(|(index, patch)| ((*index).into(), patch)).collect(),
            Self::Put(_) | Self::Remove | Self::File(..) => Vec::new(),
        };
        for (segment, patch) in inner {
            path.push(segment.clone());
            patch.check_keys(path, keys).map_err(|conflict| conflict.inside(segment))?;
            path.pop();
        }
        Ok(())
    }

    fn is_unknown(&self) -> bool {
        matches!(self, Self::Put(value) if value.is_unknown())
    }

    /// The marks of all that it writes.
    fn marks(&self) -> Marks {
        match self {
            Self::Put(value) => value.marks_within(),
            Self::Remove => Marks::default(),
            Self::Map(entries, marks) => entries.values().fold(marks.clone(), |all, patch| all.and(&patch.marks())),
            Self::List(list, marks) => {
                let added = list.added.values().flatten().flatten().map(Value::marks_within);
                list.items.values().map(Self::marks).chain(added).fold(marks.clone(), |all, more| all.and(&more))
            }
            Self::File(_, _, marks) => marks.clone(),
        }
    }

    /// What becomes of `old`. The error says why an embedded file cannot be written.
    pub(super) fn apply(self, old: Option<&Value>) -> Result<Option<Value>, String> {
        Ok(Some(match self {
            Self::Put(value) => value,
            Self::Remove => return Ok(None),
            Self::Map(patches, marks) => {
                let mut entries = old.and_then(Value::as_map).cloned().unwrap_or_default();
                let mut removed = std::collections::HashSet::new();
                for (key, patch) in patches {
                    match patch.apply(entries.get(&key))? {
                        Some(entry) => drop(entries.insert(key, entry)),
                        None => drop(removed.insert(key)),
                    }
                }
                entries.retain(|key, _| !removed.contains(key));
                Value::from(entries).marked(&marks)
            }
            Self::List(patch, marks) => patch.apply(old.and_then(Value::as_list).unwrap_or_default())?.marked(&marks),
            Self::File(format, inside, marks) => {
                let text = old.and_then(Value::as_text).unwrap_or_default();
                let content = inside.apply(Some(&InPlace.parse(text, format)?))?.unwrap_or_else(|| Data::Null.into());
                Value::from(InPlace.rewrite(text, format, &content)?).marked(&marks)
            }
        }))
    }
}

impl Conflict {
    fn inside(mut self, segment: Segment) -> Self {
        self.0.push(segment);
        self
    }
}

fn between_maps(olds: &Map, news: &Map, files: &[EditedFile]) -> IndexMap<String, Patch> {
    let changed = news.iter().filter_map(|(key, new)| Some((key, Patch::between(olds.get(key), new, files)?)));
    let removed = olds.keys().filter(|key| !news.contains_key(*key)).map(|key| (key, Patch::Remove));
    changed.chain(removed).map(|(key, patch)| (key.clone(), patch)).collect()
}

impl ListPatch {
    /// An item that no edit touched is the very same value, which anchors the others.
    fn between(olds: &[Value], news: &[Value], files: &[EditedFile]) -> Self {
        let is_kept = |(old, new): &(&Value, &Value)| old.is(new);
        let start = olds.iter().zip(news).take_while(is_kept).count();
        let end = olds[start..].iter().rev().zip(news[start..].iter().rev()).take_while(is_kept).count();
        let (olds, news) = (&olds[..olds.len() - end], &news[..news.len() - end]);
        let positions: HashMap<_, _> = (start..olds.len()).rev().map(|index| (olds[index].address(), index)).collect();
        let (mut patch, mut next_old, mut next_new) = (Self::default(), start, start);
        for (index, new) in news.iter().enumerate().skip(start) {
            if let Some(&kept) = positions.get(&new.address()).filter(|kept| **kept >= next_old) {
                patch.add_stretch(&olds[..kept], next_old, &news[next_new..index], files);
                (next_old, next_new) = (kept + 1, index + 1);
            }
        }
        patch.add_stretch(olds, next_old, &news[next_new..], files);
        patch
    }

    /// Notes that `news` stand where the `olds` from `start` on did.
    fn add_stretch(&mut self, olds: &[Value], start: usize, mut news: &[Value], files: &[EditedFile]) {
        let is_in_place = olds.len() - start == news.len();
        for (index, old) in olds.iter().enumerate().skip(start) {
            // An edited item still shares its untouched members with the old one.
            let is_edited = |new: &Value| new.members().any(|member| old.members().any(|own| own.is(member)));
            let Some(offset) = (if is_in_place { Some(0) } else { news.iter().position(is_edited) }) else {
                self.items.insert(index, Patch::Remove);
                continue;
            };
            self.add_run(index, news[..offset].to_vec());
            self.items.extend(Patch::between(Some(old), &news[offset], files).map(|patch| (index, patch)));
            news = &news[offset + 1..];
        }
        self.add_run(olds.len(), news.to_vec());
    }

    /// Each container may ask for the same volume, or the same arguments. But `--flag a` and `--flag b` are both wanted.
    fn add_run(&mut self, position: usize, mut run: Vec<Value>) {
        let mut earlier = self.added.remove(&position).unwrap_or_default();
        run.retain(|item| {
            item.as_map().is_none() || !earlier.iter().flatten().any(|other| self.is_repeat(other, item))
        });
        let whole = Value::from(run.clone());
        if !run.is_empty() && !earlier.iter().any(|other| self.is_repeat(&other.clone().into(), &whole)) {
            earlier.push(run);
        }
        if !earlier.is_empty() {
            self.added.insert(position, earlier);
        }
    }

    fn adds_a_key_twice(&self, key: MergeKey) -> bool {
        let mut run_by_key = HashMap::new();
        for (number, run) in self.added.values().flatten().enumerate() {
            if run.iter().filter_map(|item| key.of(item)).any(|key| *run_by_key.entry(key).or_insert(number) != number)
            {
                return matches!(key, MergeKey::Fields(_));
            }
        }
        false
    }

    fn is_repeat(&mut self, earlier: &Value, new: &Value) -> bool {
        if earlier.equals_in_public(new) == Truth::No {
            return false;
        }
        let truth = earlier.equals(new);
        self.has_open_length |= truth == Truth::Undecided;
        self.compared.add(&earlier.marks_within().and(&new.marks_within()));
        truth == Truth::Yes
    }

    fn add(&mut self, other: Self) -> Result<(), Conflict> {
        for (index, patch) in other.items {
            match self.items.get_mut(&index) {
                Some(our) => our.add(patch).map_err(|conflict| conflict.inside(index.into()))?,
                None => drop(self.items.insert(index, patch)),
            }
        }
        for (position, runs) in other.added {
            runs.into_iter().for_each(|run| self.add_run(position, run));
        }
        Ok(())
    }

    fn apply(mut self, olds: &[Value]) -> Result<Value, String> {
        let mut items = Vec::with_capacity(olds.len());
        for index in 0..=olds.len() {
            items.extend(self.added.remove(&index).into_iter().flatten().flatten());
            match self.items.remove(&index) {
                Some(patch) => items.extend(patch.apply(olds.get(index))?),
                None => items.extend(olds.get(index).cloned()),
            }
        }
        let list = Value::from(items).marked(&self.compared);
        Ok(if self.has_open_length { Value::unknown().marked(&list.marks_within()) } else { list })
    }
}
