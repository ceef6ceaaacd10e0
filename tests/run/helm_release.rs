//! `helm-release` against real Helm, on generated names and values.

use inlay::model::Resource;
use inlay::model::value::Value;
use serde_json::{Value as Json, json};

use super::{load, props};
use crate::support::folder;
use crate::support::stack::{Run, Stack};

const KEYS: [&str; 9] = ["a", "a", "b", "c", r"x\.io/z", r"k\,\=\[", "é k", "0", r"b\\"];
const INDICES: [&str; 9] = ["", "", "", "", "", "[0]", "[2]", "[1][0]", "[01]"];
const BAD_INDICES: [&str; 5] = ["[-1]", "[x]", "[0]x", "[65537]", "[0"];
#[rustfmt::skip]
const WORDS: [&str; 32] = [
    "", "true", "FALSE", "Null", "0", "3", "007", "-5", "+5", "-0", "1.5", "1e3", "0x1f", "1_0", "yes", "~", " 3", "web",
    "4294967296", "9223372036854775808", r"a\,b", r"a\\b", r"\{a\}", r"\true", "a=b", "a.b[0]", "{a,1,true,null}", "{}",
    "{a,}", "1,", "日本", "\"q\"",
];
const BAD_WORDS: [&str; 2] = ["a,b", "{a"];
const ITEMS: [&str; 9] = ["a", "", "1", "007", "true", "null", "a,b", r"a\,b", "{x"];

/// Knuth's linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn mostly(&mut self, usual: &[&'static str], rare: &[&'static str]) -> &'static str {
        if self.below(100) == 0 { self.pick(rare) } else { self.pick(usual) }
    }

    fn name(&mut self, root: &str) -> String {
        (0..=self.below(3)).fold(root.to_owned(), |name, _| {
            format!("{name}.{}{}", self.pick(&KEYS), self.mostly(&INDICES, &BAD_INDICES))
        })
    }

    /// Arguments with names below `root`, and the flags that say the same to Helm.
    fn release(&mut self, root: &str) -> (Json, Vec<String>) {
        let (kind, flag) = if self.below(4) == 0 { ("string", "--set-string") } else { ("auto", "--set") };
        let (mut set, mut set_list, mut flags) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..=self.below(3) {
            let (name, value) = (self.name(root), self.mostly(&WORDS, &BAD_WORDS));
            flags.push(format!("{flag}={name}={value}"));
            set.push(json!({"name": name, "value": value, "type": kind}));
        }
        // Helm takes every `--set` before any `--set-string`, whatever their order.
        if kind == "auto" && self.below(3) == 0 {
            let (name, items) = (self.name(root), (0..self.below(4)).map(|_| self.pick(&ITEMS)).collect::<Vec<_>>());
            flags.push(format!("--set={name}={{{}}}", items.join(",")));
            set_list.push(json!({"name": name, "value": items}));
        }
        (json!({"set": set, "set_list": set_list}), flags)
    }
}

/// The Release's `values`, unless the pack refuses the arguments.
fn by_inlay(arguments: &Json) -> Option<Json> {
    let release = Resource::new("kubernetes:helm.sh/v3:Release", "web", Value::from_marked_json(&json!({})));
    let outcome = load(&[json!({"uses": "helm-release", "with": arguments})], false).run(&release).ok()?;
    Some(props(&outcome)["values"].clone())
}

/// A chart that prints its values.
fn echo() -> Stack {
    let chart = "{apiVersion: v2, name: echo, version: 1.0.0}";
    folder(&[("Chart.yaml", chart), ("templates/values.yaml", "values: {{ toJson .Values }}")])
}

fn helm(chart: &Stack, flags: &[String]) -> Run {
    chart.run(chart.command("helm").args(["template", "."]).args(flags)).unwrap()
}

fn by_helm(chart: &Stack, flags: &[String]) -> Json {
    let printed = helm(chart, flags).succeeds().stdout;
    serde_json::from_str(printed.split_once("\nvalues: ").unwrap().1).unwrap()
}

#[test]
fn generated_names_and_values_agree_with_helm() {
    let (chart, mut dice) = (echo(), Dice(1));
    let (mut accepted, mut all_flags, mut refused) = (Vec::new(), Vec::new(), 0);
    for root in (0..300).map(|number| format!("case{number}")) {
        let (arguments, flags) = dice.release(&root);
        if let Some(values) = by_inlay(&arguments) {
            accepted.push((values[&root].clone(), root, arguments));
            all_flags.extend(flags);
        } else {
            // Helm stops at its first error, so each of these takes a run of its own.
            helm(&chart, &flags).fails().says("failed parsing --set");
            refused += 1;
        }
    }
    let expected = by_helm(&chart, &all_flags);
    for (values, root, arguments) in &accepted {
        assert_eq!(values, &expected[root], "{arguments}");
    }
    println!("{} accepted and {refused} refused by both", accepted.len());
    assert!(accepted.len() >= 200 && refused >= 10);
}

#[test]
fn texts_of_values_are_read_and_merged_as_by_helm() {
    let first = "base: &base {a: 1, b: [x, z]}
merged: {<<: [*base, {a: 2, c: 3}], b: own}
scalars: [yes, 'yes', Off, ~, 010, 0x1f, 1_000, -0, 1.5, .5, 1e, 2001-02-03, 1:30, !!str 5, +inf, ._5, 0b-1]
keys: {1: a, on: b, 2.0: c, 1e7: d, '<<': {e: 1}, ! <<: {f: 1}}
replaced: {a: 1}
text: |
  two
  lines
";
    let texts = [
        first,
        "",
        "base: {b: [w], d: []}\nreplaced: 5\nlast: >\n  folded\n  text",
        "\u{feff}kept: |+\r\n  x\r\n ",
        "blank: |+\n \u{a0}",
    ];
    let (chart, mut flags) = (echo(), vec!["--set=base.b[1]=v".to_owned()]);
    for (index, text) in texts.iter().enumerate() {
        chart.write(format!("{index}.yaml"), text).unwrap();
        flags.push(format!("--values={index}.yaml"));
    }
    let ours = by_inlay(&json!({"values": texts, "set": [{"name": "base.b[1]", "value": "v"}]})).unwrap();
    assert_eq!(ours, by_helm(&chart, &flags));
}

#[test]
fn what_would_trap_the_pack_is_refused_with_its_cause() {
    let level = |level: usize| format!("a{0}: &a{0} [{1}]\n", level + 1, format!("*a{level}, ").repeat(10));
    let bomb = format!("a0: &a0 lol\n{}", (0..30).map(level).collect::<String>());
    let release = Resource::new("kubernetes:helm.sh/v3:Release", "web", Value::from_marked_json(&json!({})));
    for (arguments, cause) in [
        (json!({"values": [bomb]}), "by line 7, aliases add more than 16 MiB"),
        (json!({"values": [format!("a:\n{}x", "- ".repeat(100_000))]}), "on line 2, maps and lists are nested more"),
        (json!({"values": ["a: [!tag, b]"]}), "line 1 is not YAML"),
        (json!({"set": [{"name": format!("a{}", "[0]".repeat(100_000)), "value": "1"}]}), "more than 127 keys"),
    ] {
        let failure = load(&[json!({"uses": "helm-release", "with": arguments})], false).run(&release).err().unwrap();
        assert!(failure.to_string().contains(cause), "{failure}");
    }
}
