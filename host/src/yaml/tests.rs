//! Reading and rendering, through the public interface.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::Dialect::{Kubernetes, Pulumi};
use super::*;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, MAX_DEPTH, Secrets, Segment, Value};

fn parse(text: &str, dialect: Dialect) -> Result<Document, Diagnostic> {
    Document::parse("f.yaml", text.to_owned(), dialect)
}

fn read(text: &str, dialect: Dialect) -> Json {
    parse(text, dialect).unwrap_or_else(|error| panic!("{text:?}: {error}")).value().to_json(Secrets::Expose)
}

fn path(steps: &str) -> Vec<Segment> {
    steps.split('.').map(|step| step.parse::<usize>().map_or(step.into(), Segment::from)).collect()
}

#[test]
fn only_kubernetes_has_the_old_booleans() {
    let text = "[y, Yes, ON, n, no, Off, yEs, 'yes', true]";
    assert_eq!(read(text, Kubernetes), json!([true, true, true, false, false, false, "yEs", "yes", true]));
    assert_eq!(read(text, Pulumi), json!(["y", "Yes", "ON", "n", "no", "Off", "yEs", "yes", true]));
}

#[test]
fn numbers_are_read_as_go_reads_them() {
    let numbers = "[0755, 0o755, -0x1F, 0b11, 1_000, +1, 089, 1e3, .5, 1., 18446744073709551615]";
    assert_eq!(read(numbers, Kubernetes), json!([493, 493, -31, 3, 1000, 1, 89.0, 1000.0, 0.5, 1.0, u64::MAX]));
    for text in ["=", "12:30", "2024-01-02", "2024-01-02T03:04:05Z", "1.2.3", "1e999", "0x", "+inf", "._5", "_1", "<<"]
    {
        assert_eq!(read(&format!("a: {text}"), Kubernetes), json!({ "a": text }));
    }
    let document = parse("[.Inf, -.inf, .NAN]", Kubernetes).unwrap();
    assert!(document.value().members().all(|item| matches!(item.data(), Data::Opaque(_))));
    assert_eq!(render(document.value()), "- .inf\n- -.inf\n- .nan\n");
}

#[test]
fn tags_decide_the_type() {
    let text = "[!!str 1, !!int '2', !!float 3, !!binary aGk=, !!binary /w==, !custom 4, !!null '', !!str ]";
    assert_eq!(read(text, Kubernetes), json!(["1", 2, 3, "hi", "\u{fffd}", "4", null, ""]));
    assert_eq!(parse("a: !!int one", Kubernetes).unwrap_err().cause(), "a value does not fit its tag");
}

#[test]
fn keys_become_text() {
    let text = "{on: 1, 0x10: 2, 1.50: 3, 1e7: 4}";
    assert_eq!(read(text, Kubernetes), json!({ "true": 1, "16": 2, "1.5": 3, "1e+07": 4 }));
    assert_eq!(read(text, Pulumi), json!({ "on": 1, "0x10": 2, "1.50": 3, "1e7": 4 }));
    assert!(parse("~: 1", Kubernetes).is_err());
}

#[test]
fn duplicates_and_merges_follow_the_dialect() {
    assert_eq!(read("a: 1\na: 2", Kubernetes), json!({ "a": 2 }));
    let error = parse("a: 1\na: 2", Pulumi).unwrap_err();
    assert_eq!((error.cause(), error.location().unwrap().line), ("the key `a` appears twice in one map", 2));
    let text = "- &p {a: p, b: p, c: p}\n- &q {b: q, d: q}\n- {a: own, <<: [*p, *q], c: own, '<<': 1}";
    assert_eq!(read(text, Kubernetes)[2], json!({ "a": "p", "b": "p", "c": "own", "d": "q", "<<": 1 }));
    assert_eq!(read(text, Pulumi)[2], json!({ "a": "own", "b": "p", "c": "own", "d": "q", "<<": 1 }));
}

#[test]
fn a_merge_key_with_a_bare_tag_merges() {
    for dialect in [Kubernetes, Pulumi] {
        assert_eq!(read("! <<: {a: 1}\n! '<<': {b: 2}\n!!str <<: 3", dialect), json!({ "a": 1, "b": 2, "<<": 3 }));
    }
}

#[test]
fn a_marker_counts_only_at_the_start_of_a_line() {
    assert_eq!(read("\n ---", Kubernetes), json!("---"));
}

#[test]
fn untidy_files_read_as_clean_ones() {
    for text in [
        "\u{feff}a: [1]\nb: |\n  x\n",
        "a: [1]\r\nb: |\r\n  x\r\n",
        "# top\n---\n---\na: [1] # one\nb: \"x\\n\"\n...\n---\n# end",
        "%YAML 1.2\n%TAG !e! tag:example.com,2000:\n---\na: &list [1]\nb: !e!text \"x\\n\"",
        "# old\r---\ra: [1]\rb: |\r  x\r---\r",
        "---\n\u{feff}a: [1]\nb: \"x\\n\"",
        "{\n\t\"a\": [1],\n\t\"b\": \"\\u0078\\n\"\n}",
    ] {
        assert_eq!(read(text, Pulumi), json!({ "a": [1], "b": "x\n" }), "{text:?}");
    }
    for text in ["", "# nothing", "---\n...\n", "...\n"] {
        assert_eq!(read(text, Pulumi), Json::Null);
    }
    assert_eq!(parse("a: 1\n---\nb: 2", Pulumi).unwrap_err().location().unwrap().line, 3);
}

#[test]
fn input_that_libyaml_would_panic_on_is_handled() {
    assert_eq!(read("- |\n  x", Kubernetes), json!(["x"]));
    assert_eq!(read("- |+\n  x\n ", Kubernetes), json!(["x\n"]));
    assert_eq!(read("- one of =, !=, <", Kubernetes), json!(["one of =, !=, <"]));
    assert_eq!(read("\u{ff21}: 1", Kubernetes), json!({ "\u{ff21}": 1 }));
    for text in ["a: \"x\\", "[!tag, a]", "{a: !!str, b: 1}", "[!<a,b>, c]", "[!, a]"] {
        assert!(parse(text, Kubernetes).is_err(), "{text:?}");
    }
}

#[test]
fn syntax_errors_have_a_line_and_a_hint_but_no_text() {
    for (text, line, hint) in [
        ("a:\n\tb: hunter2\n", 2, "not tabs"),
        ("a: 1\nb: \"hunter2\nc: 3\n", 2, "closing quote"),
        ("a: 1\nb: {{ .Values.hunter2 }}\n", 2, "template"),
        ("a: 1\n{{- if hunter2 }}\nb: 2\n", 2, "template"),
        ("a: hunter2: 1\n", 1, "quotes"),
        ("a:\n  b: hunter2\n c: 2\n", 3, "indentation"),
        ("a: [hunter2\nb: 2\n", 1, "missing `,` or `]`"),
        ("```yaml\na: hunter2\n```\n", 1, "Markdown fence"),
        ("a:\u{a0}hunter2\nb: 2\n", 2, "no-break space"),
        ("// hunter2\n{\n  \"a\": 1\n}\n", 3, "JSON has none"),
        ("{a: 1,\n\u{feff}a: hunter2}\n", 2, "files that are joined"),
        ("%TAG !e! tag:hunter2\n\u{feff}a\n--- b\n", 2, "files that are joined"),
        ("a: *hunter2\n", 1, "starts with `*`"),
        ("é: 1\nb: hunter2\u{1b}\n", 2, "escape"),
    ] {
        let error = parse(text, Pulumi).unwrap_err();
        let shown = error.to_string();
        assert!(
            error.location().unwrap().line == line && shown.contains(hint) && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}

#[test]
fn nesting_is_limited_also_through_aliases() {
    let nested = |depth: usize, inside: &str| format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth));
    let too_deep = |text: &str| parse(text, Kubernetes).unwrap_err().cause().contains("nested more than 200");
    for inside in ["1", "a"] {
        assert!(parse(&nested(MAX_DEPTH, inside), Kubernetes).is_ok());
        assert!(too_deep(&nested(MAX_DEPTH + 1, inside)) && too_deep(&nested(100_000, inside)));
    }
    assert!(too_deep(&"- ".repeat(100_000)));
    let aliased = |depth| format!("a: &a {}\nb: {}", nested(100, "x"), nested(depth, "*a"));
    assert!(parse(&aliased(99), Kubernetes).is_ok() && too_deep(&aliased(100)));
    assert!(parse("&a [*a]", Kubernetes).unwrap_err().cause().contains("inside the value it names"));
}

#[test]
fn alias_expansion_is_limited() {
    let bomb = |levels: usize| {
        let level = |level: usize| format!("- &a{} [{}]\n", level + 1, format!("*a{level}, ").repeat(10));
        format!("- &a0 lol\n{}", (0..levels).map(level).collect::<String>())
    };
    assert!(parse(&bomb(4), Kubernetes).is_ok());
    assert_eq!(parse(&bomb(30), Kubernetes).unwrap_err().cause(), "aliases make this document too large");
}

#[test]
fn locations_follow_aliases_and_merges() {
    let text = "# é\n---\nbase: &base\n  é: [1, 2]\nuse:\n  <<: *base\n  own:\nsame: *base\n";
    let document = parse(text, Pulumi).unwrap();
    let at = |steps| document.locate(&path(steps)).to_string();
    assert_eq!([at("use.é.1"), at("same.é.7"), at("use.own")], ["f.yaml:4:10", "f.yaml:4:6", "f.yaml:7:3"]);
    assert_eq!(document.locate_key(&path("use.é")).to_string(), "f.yaml:4:3");
    assert_eq!(document.locate_key(&path("same")).to_string(), "f.yaml:8:1");
}

#[test]
fn a_part_counts_lines_as_its_file_does() {
    let part = |text: &str| Document::parse_part("f.yaml", 10, text.to_owned(), Pulumi);
    assert_eq!(part("---\na: 1").unwrap().locate(&path("a")).to_string(), "f.yaml:12:4");
    assert_eq!(part("---\na: *b").unwrap_err().location().unwrap().line, 12);
}

#[test]
fn lines_that_may_hold_a_secret_are_not_quoted() {
    let text = "open: visible\na: {b: 1, fn::secret: hunter2}\nc:\n  secure:\n    - hunter2\ndb_Password: hunter2\n\
                shared: &s hunter2\napiToken: *s\nenv:\n- name: API_KEY\n  value: hunter2\n";
    let document = parse(text, Pulumi).unwrap();
    let shown = |steps| Diagnostic::new("wrong").at(document.locate(&path(steps))).to_string();
    assert!(shown("open").contains("open: visible"));
    for steps in ["a.b", "c.secure.0", "db_Password", "shared", "env.0.value"] {
        assert!(!shown(steps).contains("hunter2"), "{steps}");
    }
}

#[test]
fn rendering_is_tidy() {
    let json = json!({
        "list": [{ "a": 1, "b": [] }, [null, 1.5]],
        "text": ["on", "007", "1e3", "=", "12:30", "2024-01-02", "--flag=a:b", "1.2.3", "100m", "a\u{7}"],
        "lines": { "fn::secret": "one\n  two\n" },
    });
    let expected = "list:\n  - a: 1\n    b: []\n  - - null\n    - 1.5\ntext:\n  - \"on\"\n  - \"007\"\n  - \"1e3\"\n  - \"=\"\n  \
                    - \"12:30\"\n  - \"2024-01-02\"\n  - --flag=a:b\n  - 1.2.3\n  - 100m\n  - \"a\\u0007\"\nlines: |\n  one\n    two\n";
    assert_eq!(render(&Value::from_marked_json(&json)), expected);
}

#[test]
fn documents_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<Document>();
}

/// Text made of the fragments that mean something to YAML.
pub(crate) fn awkward_text(most: usize) -> impl Strategy<Value = String> {
    const FRAGMENTS: [&str; 56] = [
        "a", "b c", "é", "😀", "on", "true", "null", "~", "007", "1e3", "0x", "1", ".", "_", "=", "<<", "---", "...",
        "-", "- ", "?", "? ", ":", ": ", ",", "[", "]", "{", "}", "#", " #", "&a", "*a", "!", "!!str", "|", ">+", "'",
        "\"", "\\", "%", "@", " ", "  ", "\t", "\n", "\n", "\n", "\n  ", "\r", "\r\n", "\0", "\u{85}", "\u{2028}",
        "\u{feff}", "\u{a0}",
    ];
    prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..most).prop_map(|fragments| fragments.concat())
}

/// Any JSON, with awkward keys and text.
pub(crate) fn awkward_json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        1 => Just(Json::Null),
        1 => any::<bool>().prop_map(Json::from),
        1 => any::<i64>().prop_map(Json::from),
        1 => any::<f64>().prop_map(Json::from),
        2 => "[ab \n]{0,8}".prop_map(Json::from),
        4 => awkward_text(4).prop_map(Json::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let key = prop_oneof![30 => awkward_text(3), 1 => Just("long".repeat(300))];
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            prop::collection::vec((key, inner), 0..3).prop_map(Json::from_iter),
        ]
    })
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_rendered_reads_back_in_both_dialects(json in awkward_json()) {
        let text = render(&Value::from_marked_json(&json));
        prop_assert_eq!(&read(&text, Kubernetes), &json);
        prop_assert_eq!(&read(&text, Pulumi), &json);
    }

    #[test]
    fn no_text_causes_a_panic(text in awkward_text(12)) {
        for dialect in [Kubernetes, Pulumi] {
            let _ = parse(&text, dialect).map(|document| document.locate(&path("0"))).map_err(|error| error.to_string());
        }
    }
}
