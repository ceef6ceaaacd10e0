//! Random edits to random documents in every style.

use proptest::prelude::*;
use serde_json::Value as Json;

use super::check::verified;
use super::plan::Plan;
use super::*;
use crate::model::value::{Data, Secrets, Segment, Value};
use crate::yaml::same::same;
use crate::yaml::tests::{awkward_json, awkward_text, seeded};

/// Decisions drawn from a list of numbers, so that proptest can shrink them.
struct Choices(std::vec::IntoIter<usize>);

impl Choices {
    fn below(&mut self, count: usize) -> usize {
        self.0.next().unwrap_or_default() % count
    }

    fn among<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }
}

fn choices() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(0..5040_usize, 150)
}

/// Writes a document. Each comment has a number of its own.
struct Author {
    choices: Choices,
    text: String,
    comments: usize,
    uses_anchors: bool,
    /// For each finished anchor, whether it names a map.
    anchors: Vec<bool>,
    names: Vec<usize>,
}

impl Author {
    fn new(choices: Vec<usize>, uses_anchors: bool) -> Self {
        let choices = Choices(choices.into_iter());
        Self { choices, text: String::new(), comments: 0, uses_anchors, anchors: Vec::new(), names: Vec::new() }
    }

    fn document(choices: Vec<usize>) -> String {
        Self::new(choices, true).finish()
    }

    fn plain_document(choices: Vec<usize>) -> String {
        Self::new(choices, false).finish()
    }

    fn list(items: Vec<Vec<usize>>) -> String {
        let (column, tail) = [(0, ""), (0, "kind: List"), (2, "kind: List\n")][items[0][0] % 3];
        let item = |choices| {
            let mut author = Self::new(choices, false);
            author.members(true, column + 2, 1);
            format!("{}- {}\n", " ".repeat(column), author.text)
        };
        format!("apiVersion: v1\nitems:\n{}{tail}", items.into_iter().map(item).collect::<String>())
    }

    fn finish(self) -> String {
        let mut author = self;
        let start = author.choices.among(&["", "---\n", "# head\n\n", "\u{feff}"]);
        author.text.push_str(start);
        author.members(true, 0, 0);
        let text = author.text + author.choices.among(&["\n", "", "\n\n", "\n...\n"]);
        if author.choices.below(4) == 3 { text.replace('\n', "\r\n") } else { text }
    }

    fn comment(&mut self) {
        if self.choices.below(3) == 2 {
            self.comments += 1;
            self.text += &format!(" # c{}.", self.comments);
        }
    }

    fn new_line(&mut self, column: usize) {
        match self.choices.below(8) {
            6 => self.text.push('\n'),
            7 => {
                self.comments += 1;
                self.text +=
                    &format!("\n{}# c{}.", " ".repeat(column.saturating_sub(self.choices.below(3))), self.comments);
            }
            _ => {}
        }
        self.text += &format!("\n{}", " ".repeat(column));
    }

    fn members(&mut self, is_map: bool, column: usize, depth: usize) {
        for position in 0..=self.choices.below(3) {
            if position > 0 {
                self.new_line(column);
            }
            if !is_map {
                self.text.push('-');
            } else if let Some(name) = self.alias(true) {
                self.text += &format!("<<: {name}");
                continue;
            } else {
                self.text += self.choices.among(&["a:", "b:", "c:", "d:", "'e':", "\"f g\" :", "on:"]);
            }
            self.value(is_map, column, depth + 1);
        }
    }

    fn alias(&mut self, of_map: bool) -> Option<String> {
        let index = self.choices.below(7);
        self.anchors.get(index).filter(|is_map| **is_map || !of_map).map(|_| format!("*a{}", self.names[index]))
    }

    fn value(&mut self, after_key: bool, column: usize, depth: usize) {
        if let Some(name) = self.alias(false) {
            self.text += &format!(" {name}");
            return self.comment();
        }
        let name = (self.choices.below(6) == 5 && self.uses_anchors).then_some(self.text.len());
        self.text.extend(name.map(|name| format!(" &a{name}")));
        let deeper = format!("\n{}", " ".repeat(column + 3));
        let kind = self.choices.below(if depth < 4 { 8 } else { 4 });
        match kind {
            0 | 1 => {
                let scalars =
                    [" x", "", " 'q'", "  \"d\"", " 12", " yes", " ~", " !!str 1", " two\nlines", "\nbelow", " {}"];
                self.text += &self.choices.among(&scalars).replace('\n', &deeper);
                self.comment();
            }
            2 => {
                self.text += self.choices.among(&[" |", " |-", " |+", " >", " >-"]);
                self.comment();
                let lines = ["\nx", "\nx\n  # y", "\nx\n\ny\n", "\nx\n  ", "\n--- x"];
                self.text += &self.choices.among(&lines).replace('\n', &deeper);
            }
            3 => {
                self.text.push(' ');
                self.flow(&deeper, depth);
                self.comment();
            }
            _ if !after_key && name.is_none() && self.choices.below(4) > 0 => {
                self.text.push(' ');
                self.members(kind > 4, column + 2, depth);
            }
            _ => {
                let step = if after_key && kind == 4 { self.choices.below(3) } else { 1 + self.choices.below(4) };
                self.comment();
                self.new_line(column + step);
                self.members(kind > 4, column + step, depth);
            }
        }
        self.anchors.extend(name.map(|_| kind > 4));
        self.names.extend(name);
    }

    fn flow(&mut self, deeper: &str, depth: usize) {
        let (is_map, is_tall, count) = (self.choices.below(2) == 1, self.choices.below(3) == 2, self.choices.below(4));
        self.text.push(if is_map { '{' } else { '[' });
        for position in 0..count {
            self.text += if is_tall { deeper } else { self.choices.among(&[" ", ""]) };
            if is_map {
                self.text += self.choices.among(&["a: ", "b: ", "\"c\":", "d: "]);
            }
            match self.alias(false) {
                Some(name) => self.text += &name,
                None if depth < 4 && self.choices.below(4) == 3 => self.flow(deeper, depth + 1),
                None => self.text += self.choices.among(&["x", "'q'", "\"d\"", "1", "null"]),
            }
            if position + 1 < count || self.choices.below(4) == 3 {
                self.text.push(',');
            }
            if is_tall {
                self.comment();
            }
        }
        self.text += if is_tall { deeper } else { "" };
        self.text.push(if is_map { '}' } else { ']' });
    }
}

/// Replaces, adds or removes something at a random place.
fn edit(value: &mut Value, new: Value, choices: &mut Choices) {
    let count = value.members().count();
    let (action, index) = (choices.below(7), choices.below(count.max(1)));
    match (value.data_mut(), action) {
        (Data::Map(entries), 0) => drop(entries.insert(choices.among(&["a", "new", "<<", "no"]).to_owned(), new)),
        (Data::List(items), 0) => items.insert(choices.below(count + 1), new),
        (Data::Map(entries), 1) if count > 0 => drop(entries.shift_remove_index(index)),
        (Data::List(items), 1) if count > 0 => drop(items.remove(index)),
        (Data::Map(entries), 2) if count > 0 => entries[index] = new,
        (Data::List(items), 2) if count > 0 => items[index] = new,
        (Data::Map(entries), _) if count > 0 => edit(&mut entries[index], new, choices),
        (Data::List(items), _) if count > 0 => edit(&mut items[index], new, choices),
        _ => *value = new,
    }
}

fn edited(old: &Value, news: &[Json], choices: Vec<usize>) -> Value {
    let (mut value, mut choices) = (old.clone(), Choices(choices.into_iter()));
    news.iter().for_each(|new| edit(&mut value, Value::from_marked_json(new), &mut choices));
    value
}

fn parse(text: &str) -> Option<Parsed<'_>> {
    let mut parsed = split("in", text).into_iter().map(|chunk| chunk.parse().ok());
    parsed.find(|parsed| parsed.as_ref().is_none_or(|parsed| parsed.value().is_some()))?
}

/// Rewrites, and insists that the first plan was good enough.
fn spliced(parsed: &Parsed<'_>, new: &Value) -> String {
    let draft = Plan::new(&parsed.source, parsed.tree().unwrap(), new, usize::MAX).draft;
    let attempt = || splice::apply(draft.text, draft.splices.iter());
    assert!(verified(&draft, new).is_some(), "{:?}\nto {new:?}\ngave {:?}", draft.text, attempt());
    let text = parsed.rewrite(new).unwrap().into_owned();
    assert!(same(parse(&text).unwrap().value().unwrap(), new), "{text}");
    text
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("# c").filter_map(|(start, _)| text[start..].split_inclusive('.').next())
}

/// The comments that are not on the lines of a member which `new` replaces or lacks.
fn safe_comments<'a>(parsed: &Parsed<'a>, new: &Value) -> Vec<&'a str> {
    let (text, tree) = (parsed.chunk.text(), parsed.tree().unwrap());
    let changes = crate::model::value::diff(tree.value(), new);
    let top_level = |member: &&crate::yaml::tree::Member| {
        let key = tree[tree.root].entry(member).map(|(key, _)| Segment::from(key.as_str()));
        key.is_none() || changes.iter().any(|change| change.path.first() == key.as_ref())
    };
    let touched: Vec<&str> = (tree[tree.root].members().iter().filter(top_level))
        .flat_map(|member| {
            comments(&text[member.start..crate::yaml::lines::line_end(text, tree[member.node].span.end)])
        })
        .collect();
    comments(text).filter(|comment| !touched.contains(comment)).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn edits_are_spliced_at_the_first_attempt(
        text in choices().prop_map(Author::document),
        news in prop::collection::vec(awkward_json(), 1..4),
        places in choices(),
    ) {
        let parsed = parse(&text).unwrap();
        let new = edited(parsed.value().unwrap(), &news, places);
        let written = spliced(&parsed, &new);
        prop_assert!(!text.contains("\r\n") || !written.replace("\r\n", "").contains('\n'));
        if new.as_map().is_some_and(|entries| !entries.is_empty()) && !text.contains('*') {
            for comment in safe_comments(&parsed, &new) {
                prop_assert!(written.contains(comment), "{comment} is missing from {written:?}");
            }
        }
    }

    #[test]
    fn a_folded_document_reads_and_is_edited_as_a_whole_one(
        text in choices().prop_map(Author::plain_document),
        news in prop::collection::vec(awkward_json(), 1..4),
        places in choices(),
    ) {
        let whole = parse(&text).unwrap();
        let folded = whole.chunk.parse_sparing_from(usize::MAX, 0).unwrap();
        let [from_folded, from_whole] = [&folded, &whole].map(|parsed| {
            parsed.rewrite(&edited(parsed.value().unwrap(), &news, places.clone())).unwrap().into_owned()
        });
        prop_assert!(same(folded.value().unwrap(), whole.value().unwrap()), "{text}");
        prop_assert!(same(parse(&from_folded).unwrap().value().unwrap(), parse(&from_whole).unwrap().value().unwrap()));
        prop_assert!(comments(&from_folded).eq(comments(&from_whole)), "{from_folded:?} against {from_whole:?}");
    }

    #[test]
    fn a_list_in_batches_is_edited_as_a_whole_one(
        text in prop::collection::vec(choices(), 2..5).prop_map(Author::list),
        is_json: bool,
        new in awkward_json(),
        places in choices(),
    ) {
        let text = if is_json { format!("{:#}", parse(&text).unwrap().value().unwrap().to_json(Secrets::Expose)) } else { text };
        let whole = parse(&text).unwrap();
        let change = |parsed: &Parsed<'_>| {
            let items = parsed.value().unwrap().get("items").unwrap().as_list().unwrap().iter();
            let kept = items.filter(|item| item.get("d").is_none());
            let mut list = parsed.value().unwrap().clone();
            let items: Vec<_> = kept.map(|item| edited(item, std::slice::from_ref(&new), places.clone())).collect();
            *list.at_mut(&["items".into()]).unwrap() = items.into();
            list
        };
        let batches = Batches::of_size(&whole.chunk, 1).unwrap();
        let (texts, lines): (Vec<_>, Vec<_>) = batches.map(|batch| {
            let parsed = batch.parse().unwrap();
            (Some(parsed.rewrite(&change(&parsed)).unwrap().into_owned()), parsed.locate(&["items".into(), 0.into()]))
        }).into_iter().unzip();
        let written = batches.join(&texts).unwrap();
        prop_assert!(same(parse(&written).unwrap().value().unwrap(), &change(&whole)), "{text:?} gave {written:?}");
        for (index, line) in lines.iter().enumerate() {
            prop_assert_eq!(line.to_string(), whole.locate(&["items".into(), index.into()]).to_string());
        }
    }

    #[test]
    fn adding_to_every_map_and_list_loses_no_comment(text in choices().prop_map(Author::document)) {
        fn grown(value: &Value) -> Value {
            match value.data() {
                Data::Map(entries) if !entries.is_empty() => {
                    let entries = entries.iter().map(|(key, value)| (key.clone(), grown(value)));
                    entries.chain([("new".to_owned(), "a\nb\n".into())]).collect::<crate::model::value::Map>().into()
                }
                Data::List(items) if !items.is_empty() => [items, &["new".into()][..]].concat().into(),
                _ => value.clone(),
            }
        }
        let parsed = parse(&text).unwrap();
        let written = spliced(&parsed, &grown(parsed.value().unwrap()));
        prop_assert!(comments(&text).eq(comments(&written)), "{written:?}");
    }

    #[test]
    fn json_stays_json(
        old in awkward_json(),
        is_pretty: bool,
        news in prop::collection::vec(awkward_json(), 1..4),
        places in choices(),
    ) {
        let old = serde_json::json!({ "a": old, "b": [1, 2] });
        let text = if is_pretty { format!("{old:#}") } else { old.to_string() };
        let parsed = parse(&text).unwrap();
        let new = edited(parsed.value().unwrap(), &news, places);
        prop_assume!(new.as_map().is_some());
        let written = spliced(&parsed, &new);
        prop_assert_eq!(serde_json::from_str::<Json>(&written).unwrap(), new.to_json(Secrets::Expose));
    }

    #[test]
    fn whatever_parses_can_be_edited(
        text in choices().prop_map(Author::document),
        (noise, position) in (awkward_text(4), any::<prop::sample::Index>()),
        news in prop::collection::vec(awkward_json(), 1..3),
        places in choices(),
    ) {
        let mut text = text;
        text.insert_str(text.floor_char_boundary(position.index(text.len() + 1)), &noise);
        prop_assert_eq!(&split("in", &text).iter().map(Chunk::text).collect::<String>(), &text);
        if let Some(parsed) = parse(&text) {
            let new = edited(parsed.value().unwrap(), &news, places);
            let written = parsed.rewrite(&new).unwrap_or_else(|error| panic!("{text:?} to {new:?}: {error}"));
            prop_assert!(same(parse(&written).unwrap().value().unwrap(), &new));
        }
    }
}
