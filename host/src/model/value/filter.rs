//! Which items of a list a filter such as `[name=web]` chooses, without going through a long list for each text.

use std::collections::HashMap;

use super::{Marks, Path, Segment, Value};

/// A shorter list is cheaper to go through.
const WORTH_INDEXING: usize = 32;

/// What a filter makes of a list.
#[derive(Clone, Default)]
pub(super) struct Chosen {
    /// The positions of the items whose field reads as the text.
    pub certain: Vec<usize>,
    /// The positions of those whose field is unknown.
    pub undecided: Vec<usize>,
    /// The marks of the field in every item.
    pub consulted: Marks,
}

/// Remembers the long list that was filtered last, and indexes it if it is filtered by the same field again.
#[derive(Default)]
pub(super) struct Filter(Option<Filtered>);

struct Filtered {
    list: Path,
    field: [Segment; 1],
    index: Option<Index>,
}

struct Index {
    by_text: HashMap<String, Vec<usize>>,
    /// What holds whatever the text.
    common: Chosen,
}

impl Filter {
    /// Those of `items`, which lie at `list`, whose `field` reads as `text`.
    pub(super) fn choose(&mut self, list: &[Segment], items: &[Value], field: &str, text: &str) -> Chosen {
        let field = [field.into()];
        if items.len() < WORTH_INDEXING {
            return go_through(items, &field, Some(text));
        }
        if let Some(last) = self.0.as_mut().filter(|last| *last.list == *list && last.field == field) {
            let Index { by_text, common } = last.index.get_or_insert_with(|| Index::of(items, &field));
            return Chosen { certain: by_text.get(text).cloned().unwrap_or_default(), ..common.clone() };
        }
        let chosen = go_through(items, &field, Some(text));
        self.0 = Some(Filtered { list: list.into(), field, index: None });
        chosen
    }

    /// The marks of the field, if `path` lies beside it in an item of the remembered list.
    ///
    /// An edit there can change nothing else that the filter reads.
    pub(super) fn marks_beside(&self, root: &Value, path: &[Segment]) -> Option<Marks> {
        let Filtered { list, field, .. } = self.0.as_ref()?;
        match path.strip_prefix(&**list)? {
            [item, member, ..] if *member != field[0] => Some(root.at(list)?.member(item)?.marks_along(field)),
            _ => None,
        }
    }
}

impl Index {
    fn of(items: &[Value], field: &[Segment]) -> Self {
        let mut by_text = HashMap::<_, Vec<_>>::new();
        for (position, item) in items.iter().enumerate() {
            if let Some(text) = item.at(field).and_then(Value::spelling) {
                by_text.entry(text.into_owned()).or_default().push(position);
            }
        }
        Self { by_text, common: go_through(items, field, None) }
    }
}

fn go_through(items: &[Value], field: &[Segment], text: Option<&str>) -> Chosen {
    let mut chosen = Chosen::default();
    for (position, item) in items.iter().enumerate() {
        chosen.consulted.add(&item.marks_along(field));
        if item.along(field).any(Value::is_unknown) {
            chosen.undecided.push(position);
        } else if item.at(field).and_then(Value::spelling).is_some_and(|spelling| Some(&*spelling) == text) {
            chosen.certain.push(position);
        }
    }
    chosen
}
