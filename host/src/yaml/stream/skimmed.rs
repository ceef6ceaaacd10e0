//! A document whose large `spec` stays text unless a step reads it. Definitions are most of a large chart's output.
//!
//! The rest is parsed and edited as an *outline*, in which one line stands in for the `spec`. Wherever
//! that cannot be done, errors included, the caller parses the whole document.

use std::ops::Range;

use super::Chunk;
use crate::model::value::{Data, Map, Marks, Source, Value};
use crate::yaml::tree::Tree;
use crate::yaml::{Dialect, skim};

const KEY: &str = "spec";
const KEY_LINE: &str = "\nspec:\n";
const STAND_IN: &str = "inlay-skimmed-block";

/// A shorter `spec` is likely to be read, and cheap to parse.
pub(super) const WORTH_SKIMMING: usize = 16 << 10;

pub(super) struct Skimmed {
    pub document: Value,
    /// Where the document starts, in the chunk and in the outline alike.
    pub start: usize,
    outline: String,
    /// The lines below `spec:` in the chunk.
    block: Range<usize>,
}

impl Skimmed {
    /// Reads `text`, if it has a `spec` of at least `least_bytes` that is surely valid.
    pub fn of(text: &str, least_bytes: usize) -> Option<Self> {
        let start = Some(text).filter(|text| text.len() >= least_bytes)?.find(KEY_LINE)? + KEY_LINE.len();
        let block = start..start + indented_length(&text[start..]);
        let (before, spec, after) = (&text[..block.start], &text[block.clone()], &text[block.end..]);
        if spec.len() < least_bytes || !ends_a_block(after) || !skim::is_surely_a_map(spec) {
            return None;
        }
        let outline = [before, &stand_in_for(spec), after].concat();
        let tree = Tree::parse(&outline, Dialect::Kubernetes).ok()??;
        let mut document = tree.value().clone();
        // The line could lie inside a quoted scalar or between braces, or another `spec` could win.
        let root = &tree[tree.root];
        let line = root.members().iter().find(|member| member.start + KEY_LINE.len() - 1 == block.start)?;
        let spec_here = document.get(KEY).filter(|winner| winner.is(&tree[line.node].value))?;
        if !root.is_block_collection() || *spec_here != stand_in_value() || tree.has_aliases {
            return None;
        }
        *document.at_mut(&[KEY.into()])? = Value::lazy(Block(spec.to_owned()));
        Some(Self { document, start: root.span.start, outline, block })
    }

    /// The text of `chunk` as `new`, if that has the very same `spec`.
    pub fn rewrite(&self, chunk: &Chunk<'_>, new: &Value) -> Option<String> {
        let mut outlined = new.clone();
        *outlined.at_mut(&[KEY.into()]).filter(|spec| self.document.get(KEY).is_some_and(|ours| ours.is(spec)))? =
            stand_in_value();
        let outline = Chunk { text: &self.outline, ..chunk.clone() };
        let edited = outline.parse_whole().ok()?.rewrite(&outlined).ok()?;
        let spec = &chunk.text[self.block.clone()];
        let (before, after) = edited.split_once(&[KEY_LINE, &stand_in_for(spec)].concat())?;
        (edited.matches(STAND_IN).count() == 1 && ends_a_block(after)).then(|| [before, KEY_LINE, spec, after].concat())
    }
}

/// The length of the indented lines at the start of `text`, with the empty ones between them.
fn indented_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
    let end = starts.find(|start| !matches!(bytes.get(*start), Some(b' ' | b'\n'))).unwrap_or(0);
    text[..end].trim_end_matches('\n').len().checked_add(1).filter(|length| *length <= end).unwrap_or(0)
}

/// Whether nothing in `after` could belong to a scalar at the end of the block before it.
fn ends_a_block(after: &str) -> bool {
    after.trim_start_matches('\n').bytes().next().is_none_or(|first| first.is_ascii_alphanumeric() || first == b'#')
}

fn stand_in_for(spec: &str) -> String {
    let first = spec.trim_start_matches('\n');
    format!("{}{STAND_IN}: true\n", &first[..first.len() - first.trim_start_matches(' ').len()])
}

fn stand_in_value() -> Value {
    Map::from_iter([(STAND_IN.to_owned(), true.into())]).into()
}

/// Text that [`skim::is_surely_a_map`] has vouched for.
struct Block(String);

impl Source for Block {
    fn decode(&self) -> (Data, Marks) {
        let tree = Tree::parse(&self.0, Dialect::Kubernetes).ok().flatten().expect("a skimmed block is valid");
        (tree.value().data().clone(), Marks::default())
    }
}

#[cfg(test)]
mod tests {
    use super::super::split;
    use super::*;

    /// A document whose `spec` is worth skimming and ends in `last`.
    fn definition(last: &str) -> String {
        let field =
            |index| format!("  field{index}:\n    description: |-\n      A: b.\n\n      # c\n    enum:\n    - d\n");
        format!("# Source\nkind: A\nspec:\n{}{last}", (0..500).map(field).collect::<String>())
    }

    #[test]
    fn a_large_spec_is_parsed_only_to_be_edited() {
        let text = definition("\nstatus: {}\n");
        let parsed = split("in", &text)[0].parse().unwrap();
        let mut new = parsed.value().unwrap().clone();
        *new.at_mut(&["kind".into()]).unwrap() = "B".into();
        assert_eq!(parsed.rewrite(&new).unwrap(), text.replace("kind: A", "kind: B"));
        assert_eq!((parsed.locate(&[]).line, parsed.tree.get().is_some()), (2, false));

        *new.at_mut(&[KEY.into(), "field0".into(), "enum".into(), 0.into()]).unwrap() = "e".into();
        assert_eq!(parsed.rewrite(&new).unwrap(), text.replace("kind: A", "kind: B").replacen("- d", "- e", 1));
    }

    #[test]
    fn a_mistake_in_a_large_spec_is_found_though_nothing_reads_it() {
        for mistake in ["  a: b: c\n", " a: b\n", "  a: \"b\\q\"\n", "  a: *b\n", "  a: \u{7}\n", "  - a\n"] {
            let text = definition(mistake);
            let error = split("in", &text)[0].parse().err().expect(mistake);
            assert_eq!(error.location().unwrap().line, text.lines().count(), "{mistake}");
        }
    }

    #[test]
    fn text_that_only_looks_like_the_spec_is_not_taken_for_it() {
        let decoy = r#"{"inlay-skimmed\x2dblock": true}"#;
        let quoted = format!("  <<: {{spec: {decoy}}}\n  a: \"\nspec:\n  b: c\"\n  spec:\n    real: true\n# \"\n");
        for text in [quoted, format!("a: b\nspec:\n  c: d\nspec: {decoy}\n")] {
            let chunk = &split("in", &text)[0];
            assert_eq!(chunk.parse_skimming_from(0).unwrap().value(), chunk.parse_whole().unwrap().value(), "{text}");
        }
    }

    #[test]
    fn the_limit_on_nesting_holds_in_a_spec_that_nothing_reads() {
        let nested = |depth: usize| (1..depth).map(|level| format!("{}a:\n", "  ".repeat(level))).collect::<String>();
        let parses = |depth| split("in", &definition(&nested(depth)))[0].parse().is_ok();
        assert_eq!((parses(crate::model::value::MAX_DEPTH), parses(crate::model::value::MAX_DEPTH + 1)), (true, false));
    }
}
