//! A long List as several short ones, so that only a few of its items are held as values at a time.
//!
//! A batch is a document of its own: the List with all but a run of its items cut out. The cuts are guessed from the
//! text, and hold only if every batch then parses with its items just where they were put.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::chunk::{Chunk, Parsed};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Value};
use crate::yaml::Dialect;
use crate::yaml::json::{sole_value, string_end};
use crate::yaml::lines::{Cursor, skip_space};
use crate::yaml::parse::parse_piece;

const ITEMS: &str = "items";
/// How much of a List's text goes into one batch.
const BATCH_BYTES: usize = 64 << 10;

/// A List, cut between its items.
pub struct Batches<'a> {
    chunk: Chunk<'a>,
    /// Each run of items in the chunk's text, with where in the stream it starts. There are at least two.
    runs: Vec<(Range<usize>, Cursor)>,
}

impl<'a> Batches<'a> {
    /// Cuts `chunk`, if it is a long List without aliases.
    pub fn of(chunk: &Chunk<'a>) -> Option<Self> {
        Self::of_size(chunk, BATCH_BYTES)
    }

    pub(super) fn of_size(chunk: &Chunk<'a>, bytes: usize) -> Option<Self> {
        let text = chunk.text();
        if text.len() < 2 * bytes {
            return None;
        }
        let items = match sole_value(text) {
            Some(span) => json_items(text, span)?,
            None => block_items(text)?,
        };
        let mut runs: Vec<(Range<usize>, Cursor)> = Vec::new();
        for item in items {
            match runs.last_mut() {
                Some((run, _)) if run.len() < bytes => run.end = item.end,
                Some(&mut (ref run, cursor)) => {
                    let cursor = cursor.after(&text[run.start..item.start]);
                    runs.push((item, cursor));
                }
                None => runs.push((item.clone(), chunk.cursor_at(item.start))),
            }
        }
        let batches = (runs.len() > 1).then(|| Self { chunk: chunk.clone(), runs })?;
        // What surrounds the items is read again with each batch.
        let is_mostly_items = batches.head().len() + batches.tail().len() <= BATCH_BYTES;
        (is_mostly_items && batches.runs.par_iter().all(|(run, _)| batches.is_cut_right(run))).then_some(batches)
    }

    /// Calls `work` with each batch, on all cores. Its locations are those in the whole stream.
    pub fn map<T: Send>(&self, work: impl Fn(&Chunk<'_>) -> T + Sync) -> Vec<T> {
        let each = |(run, cursor): &(Range<usize>, Cursor)| {
            work(&self.chunk.excerpt(&self.batch(run), self.head().len(), *cursor))
        };
        self.runs.par_iter().map(each).collect()
    }

    /// The List whose batches now have these texts. One that has none is unchanged.
    pub fn join(&self, batches: &[Option<String>]) -> Result<Cow<'a, str>, Diagnostic> {
        if batches.iter().all(Option::is_none) {
            return Ok(self.chunk.text().into());
        }
        match self.spliced(batches) {
            Some(text) => Ok(text.into()),
            None => self.rewritten_whole(batches),
        }
    }

    fn head(&self) -> &'a str {
        &self.chunk.text()[..self.runs[0].0.start]
    }

    fn tail(&self) -> &'a str {
        &self.chunk.text()[self.runs[self.runs.len() - 1].0.end..]
    }

    fn batch(&self, run: &Range<usize>) -> String {
        [self.head(), &self.chunk.text()[run.clone()], self.tail()].concat()
    }

    /// Whether `run` is whole items of the document's `items`, and nothing else.
    fn is_cut_right(&self, run: &Range<usize>) -> bool {
        let text = self.batch(run);
        let Ok(Some(tree)) = parse_piece(&text, Dialect::Kubernetes) else { return false };
        let (Some(entry), true) = tree.find(&[ITEMS.into()]) else { return false };
        let placed = self.head().len()..self.head().len() + run.len();
        let items = tree[entry.node].members();
        let starts_there = items.first().is_some_and(|first| first.start == skip_space(&text, placed.start));
        let ends_there = items.last().is_some_and(|last| tree[last.node].span.end <= placed.end);
        let holds_no_key = !tree[tree.root].members().iter().any(|other| placed.contains(&other.start));
        !tree.has_aliases && tree[entry.node].value.as_list().is_some() && starts_there && ends_there && holds_no_key
    }

    /// Nothing if a batch has lost all its items, or was changed beyond them.
    fn spliced(&self, batches: &[Option<String>]) -> Option<String> {
        let text = self.chunk.text();
        let (mut written, mut position) = (String::with_capacity(text.len()), 0);
        for ((run, _), batch) in self.runs.iter().zip(batches) {
            let Some(batch) = batch else { continue };
            let items = batch.strip_prefix(self.head())?.strip_suffix(self.tail())?;
            let opening = run.start..skip_space(text, run.start) + 1;
            let ends_alike = items.ends_with('\n') == text[run.clone()].ends_with('\n');
            if !items.starts_with(&text[opening]) || !ends_alike {
                return None;
            }
            written.extend([&text[position..run.start], items]);
            position = run.end;
        }
        Some(written + &text[position..])
    }

    fn rewritten_whole(&self, batches: &[Option<String>]) -> Result<Cow<'a, str>, Diagnostic> {
        let mut items = Vec::new();
        for ((run, cursor), batch) in self.runs.iter().zip(batches) {
            let text = batch.clone().unwrap_or_else(|| self.batch(run));
            items.extend_from_slice(items_of(&self.chunk.excerpt(&text, self.head().len(), *cursor).parse()?));
        }
        let whole = self.chunk.parse()?;
        let mut list = whole.value().cloned().unwrap_or_else(|| Data::Null.into());
        if let Some(place) = list.at_mut(&[ITEMS.into()]) {
            *place = items.into();
        }
        whole.rewrite(&list)
    }
}

fn items_of<'p>(list: &'p Parsed<'_>) -> &'p [Value] {
    list.value().and_then(|list| list.get(ITEMS)?.as_list()).unwrap_or_default()
}

/// The lines of each item below `items:`, if that is a key at the top level with a list in block layout.
fn block_items(text: &str) -> Option<Vec<Range<usize>>> {
    // Most long documents are no List, and going through them line by line is slow.
    let mut keys = memchr::memmem::find_iter(text.as_bytes(), "items:");
    let first = keys.find(|at| *at == 0 || text[..*at].ends_with('\n'))?;
    let mut lines = text[first..].split_inclusive('\n').scan(first, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line))
    });
    lines.find(|(_, line)| line.strip_prefix("items:").is_some_and(is_blank_or_comment))?;
    let (mut items, mut dash_column): (Vec<Range<usize>>, _) = (Vec::new(), None);
    for (span, line) in lines {
        let content = line.trim_start_matches(' ');
        let column = line.len() - content.len();
        let has_dash = content.strip_prefix('-').is_some_and(|rest| rest.starts_with([' ', '\r', '\n']));
        if has_dash && column == *dash_column.get_or_insert(column) {
            items.push(span);
        } else if !is_blank_or_comment(content) && column <= dash_column? {
            break;
        } else if let Some(item) = items.last_mut() {
            item.end = span.end;
        }
    }
    Some(items)
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// The objects in the top-level `items` of the valid JSON at `span`.
fn json_items(text: &str, span: Range<usize>) -> Option<Vec<Range<usize>>> {
    let (mut position, mut depth, mut key) = (span.start, 0, "");
    let (mut items, mut item_start) = (Vec::new(), 0);
    while position < span.end {
        let start = position;
        position += 1;
        match text.as_bytes()[start] {
            // Such an item could fall between two runs, where nothing would see it.
            byte if depth == 2 && key == ITEMS && !b"{}[], \t\r\n".contains(&byte) => return None,
            b'"' => {
                position = string_end(text.as_bytes(), position);
                if depth == 1 {
                    key = &text[start + 1..position - 1];
                }
            }
            b'{' | b'[' => {
                depth += 1;
                if depth == 3 {
                    item_start = start;
                }
            }
            b'}' | b']' => {
                depth -= 1;
                match depth {
                    2 if key == ITEMS => items.push(item_start..position),
                    1 if key == ITEMS => return Some(items),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::stream::split;

    #[test]
    fn text_that_only_looks_like_items_is_not_cut() {
        for text in [
            "items:\n- a: \"b\n- c\"\n- d: e\n",
            "a: \"\nitems:\n- b\n- c\nd\"\nitems: [e]\n",
            "items:\n- a: b\n- c: d\nitems: [e]\n",
            "items:\n- a: &x b\n- c: *x\n",
            "items:\n- a: b\rkind: List\n- c: d\n",
            r#"{"items": {"a": {}, "b": {}}}"#,
            r#"{"items": [{}, 1, {}]}"#,
        ] {
            assert!(Batches::of_size(&split("in", text)[0], 1).is_none(), "{text}");
        }
    }
}
