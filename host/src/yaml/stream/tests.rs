//! Splitting and editing, by example.

use std::borrow::Cow;

use serde_json::{Value as Json, json};

use super::*;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Opaque, Segment, Value};

fn path(steps: &str) -> Vec<Segment> {
    steps.split('.').map(|step| step.parse::<usize>().map_or(step.into(), Segment::from)).collect()
}

enum Change {
    Set(&'static str, Json),
    Insert(&'static str, Json),
    Remove(&'static str),
}
use Change::{Insert, Remove, Set};

fn make(root: &mut Value, change: &Change) {
    let (Set(steps, _) | Insert(steps, _) | Remove(steps)) = change;
    let path = path(steps);
    let (last, parent) = path.split_last().unwrap();
    match (root.at_mut(parent).unwrap().data_mut(), last, change) {
        (Data::Map(map), Segment::Key(key), Set(_, new)) => drop(map.insert(key.clone(), Value::from_marked_json(new))),
        (Data::Map(map), Segment::Key(key), Remove(_)) => drop(map.shift_remove(key)),
        (Data::List(list), Segment::Index(index), Set(_, new)) => list[*index] = Value::from_marked_json(new),
        (Data::List(list), Segment::Index(index), Insert(_, new)) => list.insert(*index, Value::from_marked_json(new)),
        (Data::List(list), Segment::Index(index), Remove(_)) => drop(list.remove(*index)),
        _ => panic!("`{steps}` does not fit the document"),
    }
}

fn rewritten(text: &str, changes: &[Change]) -> Result<String, Diagnostic> {
    let parsed = split("in", text)[0].parse()?;
    let mut new = parsed.value().unwrap().clone();
    changes.iter().for_each(|change| make(&mut new, change));
    parsed.rewrite(&new).map(Cow::into_owned)
}

/// Also with CRLF line endings.
#[track_caller]
fn check(before: &str, changes: &[Change], after: &str) {
    assert_eq!(rewritten(before, changes).unwrap(), after);
    if before.contains('\n') {
        assert_eq!(rewritten(&before.replace('\n', "\r\n"), changes).unwrap(), after.replace('\n', "\r\n"));
    }
}

#[test]
fn streams_split_at_markers_and_between_json_objects() {
    let chunks = [
        "# only a comment\n",
        "---\n",
        "--- # first\na: |\n  ---\n  x\n---b: 1\n...\n",
        "%YAML 1.1\n# note\n---\nb: 2\r\n",
        "\u{feff}---\r\n{\"a\": \"}{\"}\n",
        "{\n  \"b\": 1\n}",
        "{}\n",
        "---",
    ];
    let text = chunks.concat();
    let split = split("in", &text);
    assert_eq!(split.iter().map(Chunk::text).collect::<Vec<_>>(), chunks);
    let has_value: Vec<bool> = split.iter().map(|chunk| chunk.parse().unwrap().value().is_some()).collect();
    assert_eq!(has_value, [false, false, true, true, true, true, true, false]);
}

#[test]
fn lines_count_from_the_start_of_the_stream() {
    let text = format!("a: 1\n---\nitems:\n{}---\nkey: \"hunter2\n", "- é: x\n".repeat(2000));
    let chunks = split("in", &text);
    assert_eq!(chunks[1].parse().unwrap().locate(&path("items.1999.é")).to_string(), "in:2003:6");
    let error = chunks[2].parse().err().unwrap();
    assert_eq!(error.location().unwrap().to_string(), "in:2005:6");
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn an_equal_value_leaves_the_text_alone() {
    let parsed = split("in", "b: yes\na:   0x10 # c")[0].parse().unwrap();
    let new = Value::from_marked_json(&json!({ "a": { "fn::secret": 16.0 }, "b": true }));
    assert!(matches!(parsed.rewrite(&new), Ok(Cow::Borrowed("b: yes\na:   0x10 # c"))));
}

#[test]
fn scalars_keep_their_quotes_and_comments() {
    let changes = [Set("a", json!("x")), Set("b", json!("it's")), Set("c", json!("x")), Set("d", json!("1"))];
    check(
        "a:   old  # one\n\nb: 'old'\nc: \"old\"\nd: !!int 2\ne: yes\n",
        &changes,
        "a:   x  # one\n\nb: 'it''s'\nc: \"x\"\nd: \"1\"\ne: yes\n",
    );
}

#[test]
fn an_apostrophe_is_escaped_only_in_double_quotes() {
    let text = r#"{a: "\'é\'", b: 'x\', c: x\'y, d: "\\'", e: "\\\'", f: 1}"#;
    let read = json!({"a": "'é'", "b": r"x\", "c": r"x\'y", "d": r"\'", "e": r"\'", "f": 1});
    assert_eq!(split("in", text)[0].parse().unwrap().value(), Some(&Value::from_marked_json(&read)));
    check(text, &[Set("f", json!(2))], &text.replace('1', "2"));
}

#[test]
fn a_comment_may_touch_a_separator() {
    let chunks = ["a: 1\n", "---# b: 0\nb: 2\n", "---\u{a0}#c: 0\n{\"c\": 3}\n", "---#"];
    assert_eq!(split("in", &chunks.concat()).iter().map(Chunk::text).collect::<Vec<_>>(), chunks);
    check(chunks[1], &[Set("b", json!(4))], "---# b: 0\nb: 4\n");
    check(chunks[2], &[Set("c", json!(4))], &chunks[2].replace('3', "4"));
}

#[test]
fn content_that_kubernetes_drops_with_a_separator_is_refused() {
    for line_break in ['\r', '\u{85}', '\u{2028}'] {
        let error = rewritten(&format!("--- # a{line_break}items: []\nkind: Pod\n"), &[]).unwrap_err();
        assert!(error.cause().contains("part of the comment"));
    }
}

#[test]
fn text_stays_text() {
    let texts = json!(["on", "true", "007", "1e3", "=", "<<", "---", "\u{1}", "a\nb"]);
    let written = "<: 1\n\"<<\":\n  - \"on\"\n  - \"true\"\n  - \"007\"\n  - \"1e3\"\n  - \"=\"\n  - \"<<\"\n  - \"---\"\n  \
                   - \"\\u0001\"\n  - |-\n    a\n    b\n";
    check("<: 1\n", &[Set("<<", texts)], written);
}

#[test]
fn new_members_follow_the_indentation_of_the_document() {
    check(
        "a:\n    b: 1 # one\n# about c\nc:\n- x\n",
        &[Set("a.new", json!({ "list": [{ "k": 1, "l": 2 }] })), Insert("c.0", json!("w")), Insert("c.2", json!("z"))],
        "a:\n    b: 1 # one\n    new:\n        list:\n        - k: 1\n          l: 2\n# about c\nc:\n- w\n- x\n- z\n",
    );
}

#[test]
fn empty_values_fill_and_full_ones_empty() {
    let entry = || json!({ "k": "v" });
    check(
        "a: # none\nb: {} # empty\nc: ~\nd:\n-\n",
        &[Set("a", entry()), Set("b.k", json!("v")), Set("c", json!([1])), Set("d.0", entry())],
        "a: # none\n  k: v\nb: # empty\n  k: v\nc:\n- 1\nd:\n- k: v\n",
    );
    check(
        "a: # c\n  k: v\nb:\n- x\nc: [x]\n",
        &[Remove("a.k"), Remove("b.0"), Remove("c.0")],
        "a: {} # c\nb: []\nc: []\n",
    );
    check("--- # c\na: 1\n", &[Remove("a")], "--- # c\n{}\n");
}

#[test]
fn the_first_key_of_an_item_can_go() {
    check("- a: 1\n  b: 2\n  c: 3\n", &[Remove("0.a"), Remove("0.b")], "- c: 3\n");
    check("- a: 1\n  # about b\n  b: 2\n", &[Remove("0.a")], "- # about b\n  b: 2\n");
    check("- a: 1\n", &[Remove("0.a"), Set("0.b", json!(2))], "- b: 2\n");
}

#[test]
fn list_items_keep_their_comments_when_others_come_and_go() {
    check(
        "kind: List\nitems:\n- name: a # first\n  v: 1\n- name: b # second\n  v: 1\n- name: c # third\n  v: 1\n",
        &[
            Remove("items.0"),
            Set("items.0.v", json!(2)),
            Set("items.1.v", json!(2)),
            Insert("items.2", json!({ "name": "d" })),
        ],
        "kind: List\nitems:\n- name: b # second\n  v: 2\n- name: c # third\n  v: 2\n- name: d\n",
    );
}

#[test]
fn block_scalars_neither_gain_nor_lose_lines() {
    let add = [Set("b", json!(1))];
    check("a: |+\n  x\n\n", &add, "a: |+\n  x\n\nb: 1\n");
    check("a: |\n  x\n\n", &add, "a: |\n  x\nb: 1\n\n");
    check("a: |\n  x", &add, "a: |\n  x\nb: 1");
    check("b: 0\na: |\n  x", &add, "b: 1\na: |\n  x\n");
    check("b: 0\na: |-\n  x", &add, "b: 1\na: |-\n  x");
    check("a: |+\n  x\nb: 1\n\n  # deep\nc: 2\n", &[Remove("b")], "a: |+\n  x\n# deep\nc: 2\n");
    check("a: |\n  x\nb: 1", &[Remove("b")], "a: |\n  x\n");
    check("a: | # c\n    x\nb: 1\n", &[Set("a", json!("y\nz\n"))], "a: | # c\n    y\n    z\nb: 1\n");
    check("a: x # c\n   # deep\n", &[Set("a", json!(" y\nz"))], "a: |2- # c\n   y\n  z\n# deep\n");
}

#[test]
fn duplicate_keys_change_where_it_counts() {
    check("a: 1\nb: 2\na: 3\n", &[Set("a", json!(4))], "a: 1\nb: 2\na: 4\n");
    check("a: 1\nb: 2\na: 3\n", &[Remove("a")], "b: 2\n");
}

#[test]
fn flow_collections_stay_flow() {
    check(
        "a: {x: 1, z: 2} # c\nb: [\"p\", \"q\"]\n",
        &[Remove("a.z"), Set("a.k", json!("v, w")), Remove("b.0"), Insert("b.1", json!("r"))],
        "a: {x: 1, k: \"v, w\"} # c\nb: [\"q\", \"r\"]\n",
    );
    check("[\n  a, # one\n  b, # two\n]\n", &[Remove("0"), Insert("1", json!("c"))], "[\n  b, # two\n  c,\n]\n");
}

#[test]
fn an_edit_through_an_alias_or_a_merge_changes_one_place() {
    let text = "a: &x\n  k: 1\n  l: 2\nb: *x\nc:\n  <<: *x\n  m: 3\n";
    check(text, &[Set("b.k", json!(9))], "a: &x\n  k: 1\n  l: 2\nb:\n  k: 9\n  l: 2\nc:\n  <<: *x\n  m: 3\n");
    check(text, &[Set("c.k", json!(9))], "a: &x\n  k: 1\n  l: 2\nb: *x\nc:\n  <<: *x\n  m: 3\n  k: 9\n");
    check(text, &[Remove("c.k")], "a: &x\n  k: 1\n  l: 2\nb: *x\nc:\n  m: 3\n  l: 2\n");
}

#[test]
fn aliases_follow_their_anchor_only_if_edited_alike() {
    let text = "a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n";
    let all = [Set("a.k", json!(9)), Set("b.k", json!(9)), Set("c.k", json!(9))];
    check(text, &all, "a: &x\n  k: 9\nb: *x\nc:\n  <<: *x\n");
    check(text, &all[..1], "a: &x\n  k: 9\nb:\n  k: 1\nc:\n  <<: *x\n  k: 1\n");
    check(text, &[Remove("a")], "b:\n  k: 1\nc:\n  k: 1\n");
    check("- &i old\n- *i\n", &[Set("0", json!("new")), Set("1", json!("new"))], "- &i new\n- *i\n");
}

#[test]
fn json_stays_json() {
    check(
        "{\n\t\"a\": \"\\/\\ud83d\\ude00\",\n\t\"b\": {},\n\t\"c\": 1\n}\n",
        &[Set("b.k", json!(["on\n"])), Remove("c")],
        "{\n\t\"a\": \"\\/\\ud83d\\ude00\",\n\t\"b\": {\n\t\t\"k\": [\n\t\t\t\"on\\n\"\n\t\t]\n\t}\n}\n",
    );
    check(r#"{"a":1}"#, &[Set("a", json!("x")), Set("b", json!({ "c": [1, 2] }))], r#"{"a":"x","b":{"c":[1,2]}}"#);
}

#[test]
fn large_untouched_entries_survive_an_edit_beside_them() {
    let large = format!("spec: |+\n{}\n", "  line\n".repeat(100));
    check(&format!("a: 1\n{large}z: 1\n"), &[Set("a", json!(2)), Set("z", json!(2))], &format!("a: 2\n{large}z: 2\n"));
}

#[test]
fn a_splice_that_reads_back_wrongly_gives_way_to_a_coarser_one() {
    // Spliced in place, the new text would run on into the `#`.
    let edited = rewritten("keep: 1 # c\nmap:\n  a: []# tight\n", &[Set("map.a", json!("x"))]).unwrap();
    assert_eq!(edited, "keep: 1 # c\nmap:\n  a: x\n");
}

#[test]
fn unknown_and_foreign_values_are_refused() {
    let error = rewritten("a:\n  b: 1\n", &[Set("a.b", json!({ "fn::unknown": null }))]).unwrap_err();
    assert_eq!(error.cause(), "`a.b` is an unknown value, which a manifest cannot hold");
    let parsed = split("in", "- .inf\n")[0].parse().unwrap();
    let infinity = parsed.value().unwrap().as_list().unwrap()[0].clone();
    assert_eq!(parsed.rewrite(&vec![infinity.clone(), infinity].into()).unwrap(), "- .inf\n- .inf\n");
    let asset = Value::from(Data::Opaque(Opaque { kind: "asset", content: ".inf".into() }));
    assert!(parsed.rewrite(&vec![asset].into()).is_err());
}

#[test]
fn a_key_that_starts_with_a_colon_is_not_the_value_of_the_one_before() {
    check("? a\n:b: 1\n", &[Remove(":b")], "? a\n");
}
