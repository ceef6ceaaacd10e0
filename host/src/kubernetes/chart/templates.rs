//! What a chart's templates do with a value, as far as their text tells without running them.
//!
//! Finding too much only costs a rendering, so a value is followed loosely: into variables, `with` blocks, the
//! templates that print it and those that it is passed to.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::ChartFiles;

/// A comment, or else an action, in whose strings `}}` ends nothing.
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)\{\{-?\s*/\*.*?\*/|\{\{((?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|.)*?)\}\}"#;
    Regex::new(pattern).expect("the pattern is well formed")
});
/// A string, an assignment, a number, or a name with its fields.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\\n]|\\.)*"|`[^`]*`|:?=|-?[0-9][0-9.]*|[$.\w]+"#).expect("the pattern is well formed")
});

const COMPARISONS: [&str; 16] = [
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "has",
    "mustHas",
    "hasKey",
    "contains",
    "hasPrefix",
    "hasSuffix",
    "deepEqual",
    "regexMatch",
    "mustRegexMatch",
    "semverCompare",
];

/// The actions in `text`, without their braces.
pub fn actions_in(text: &str) -> impl Iterator<Item = &str> {
    ACTION.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// The words of one action.
type Action = Vec<String>;

/// The actions of each template of a chart and its subcharts.
#[derive(Default)]
pub(super) struct Templates(Vec<Vec<Action>>);

/// Something that a value is compared with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Comparand {
    Text(String),
    Number(i64),
    /// A constraint on versions, such as `>=1.2`.
    Versions(String),
    /// The value at these keys.
    Value(Vec<String>),
}

impl Templates {
    pub(super) fn of(chart: &ChartFiles) -> Self {
        let mut templates = Vec::new();
        for (path, content) in chart.all().into_iter().flat_map(|chart| &chart.files) {
            if path.starts_with("templates/") && !path.ends_with("NOTES.txt") {
                let words = |action| WORD.find_iter(action).map(|word| word.as_str().to_owned()).collect();
                templates.push(actions_in(&String::from_utf8_lossy(content)).map(words).collect());
            }
        }
        Self(templates)
    }

    /// The keys that templates read directly below the value at `keys`.
    pub(super) fn keys_below(&self, keys: &[&str]) -> BTreeSet<String> {
        let paths = self.0.iter().flatten().flatten().filter_map(|word| keys_in_values(word));
        paths.filter_map(|path| Some((*path.strip_prefix(keys)?.first()?).to_owned())).collect()
    }

    /// What the value at `keys` may be compared with. What stands right after it comes first.
    pub(super) fn compared_with(&self, keys: &[&str]) -> IndexSet<Comparand> {
        let mut search = Search { keys, printers: BTreeSet::new(), takers: BTreeSet::new(), found: IndexSet::new() };
        loop {
            let followed = search.printers.len() + search.takers.len();
            for template in &self.0 {
                search.template(template);
            }
            if search.printers.len() + search.takers.len() == followed {
                return search.found;
            }
        }
    }
}

/// The keys that a word such as `$.Values.a.b` names.
fn keys_in_values(word: &str) -> Option<Vec<&str>> {
    Some(word.split_once(".Values.").filter(|_| !word.starts_with(['"', '`']))?.1.split('.').collect())
}

struct Search<'a> {
    keys: &'a [&'a str],
    /// The named templates that print the value.
    printers: BTreeSet<&'a str>,
    /// The named templates that it is passed to, under any name.
    takers: BTreeSet<&'a str>,
    found: IndexSet<Comparand>,
}

/// What holds between an action such as `with` and its `end`.
#[derive(Clone, Copy, Default)]
struct Block<'a> {
    /// The named template that it lies in.
    definition: Option<&'a str>,
    /// Whether `.` is the value.
    has_value_as_dot: bool,
}

impl<'a> Search<'a> {
    fn template(&mut self, actions: &'a [Action]) {
        let mut blocks = Vec::<Block<'a>>::new();
        // Variables that hold the value, and the actions that set any others.
        let (mut holders, mut settings) = (BTreeSet::new(), HashMap::new());
        for action in actions {
            let block = blocks.last().copied().unwrap_or_default();
            let holds = |word: &String| {
                self.names_value(word) || holders.contains(word) || word == "." && block.has_value_as_dot
            };
            let has_value = action.iter().any(holds);
            let variable = action.windows(2).find(|pair| pair[1].ends_with('=')).map(|pair| &pair[0]);
            if action.iter().any(|word| holds(word) && !self.printers.contains(word.as_str())) {
                self.takers.extend(included_by(action));
            }
            if has_value || block.definition.is_some_and(|name| self.takers.contains(name)) {
                self.note_comparison(action, &settings);
            }
            match variable {
                Some(variable) if has_value => _ = holders.insert(variable),
                Some(variable) => _ = settings.insert(variable, action),
                None => {}
            }
            match action.first().map(String::as_str) {
                Some("define" | "block") => {
                    blocks.push(Block { definition: action.get(1).map(String::as_str), has_value_as_dot: false });
                }
                Some("with" | "range") => blocks.push(Block { has_value_as_dot: has_value, ..block }),
                Some("if") => blocks.push(block),
                Some("end") => _ = blocks.pop(),
                Some("else") => {}
                _ if has_value && variable.is_none() => self.printers.extend(block.definition),
                _ => {}
            }
        }
    }

    /// A subchart sees only the end of the value's path, and a helper may see just its last key.
    fn names_value(&self, word: &str) -> bool {
        if let Some(keys) = keys_in_values(word) {
            return self.keys.ends_with(&keys);
        }
        let last =
            if word.starts_with('"') { Some(word.trim_matches('"')) } else { word.rsplit_once('.').map(|it| it.1) };
        self.printers.contains(word) || last.is_some() && last == self.keys.last().copied()
    }

    fn note_comparison(&mut self, action: &Action, settings: &HashMap<&String, &Action>) {
        if !action.iter().any(|word| COMPARISONS.contains(&word.as_str())) {
            return;
        }
        let is_on_versions = action.iter().any(|word| word == "semverCompare");
        let set_earlier = action.iter().filter_map(|word| settings.get(word).copied());
        for action in [action].into_iter().chain(set_earlier) {
            let included: Vec<_> = included_by(action).collect();
            let (before, after) = action.split_at(action.iter().position(|word| self.names_value(word)).unwrap_or(0));
            for word in after.iter().chain(before).filter(|word| !included.contains(&word.as_str())) {
                let text = word.strip_prefix('`').map(|raw| raw.trim_end_matches('`').to_owned());
                if let Some(text) = text.or_else(|| serde_json::from_str(word).ok()) {
                    let is_constraint = is_on_versions && text.contains(|it: char| it.is_ascii_digit());
                    self.found.insert(if is_constraint { Comparand::Versions(text) } else { Comparand::Text(text) });
                } else if let Ok(number) = word.parse::<f64>() {
                    self.found.insert(Comparand::Number(number as i64));
                } else if let Some(keys) = keys_in_values(word).filter(|keys| !self.keys.ends_with(keys)) {
                    self.found.insert(Comparand::Value(keys.into_iter().map(str::to_owned).collect()));
                }
            }
        }
    }
}

/// The names, in their quotes, of the templates that `action` runs.
fn included_by(action: &Action) -> impl Iterator<Item = &str> {
    action.windows(2).filter(|pair| pair[0] == "include" || pair[0] == "template").map(|pair| pair[1].as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_followed_to_its_comparisons() {
        let text = || Some(Comparand::Text("x".to_owned()));
        for (template, found) in [
            (r#"{{ if eq .Values.a.mode "x" }}"#, text()),
            (r#"{{ if eq .Values.b.mode "x" }}{{ .Values.a.mode | default "y" }}"#, None),
            (r#"{{ $m := lower $.Values.a.mode }}{{ if ne `x` $m }}"#, text()),
            (r#"{{ with .Values.a }}{{ if eq .mode "x" }}"#, text()),
            (r#"{{ with .Values.a.mode }}{{ if eq . "x" }}{{ end }}{{ end }}{{ eq . "y" }}"#, text()),
            (r#"{{ if eq (include "m" .) "x" }}{{ end }}{{ define "m" }}{{ .Values.a.mode }}{{ end }}"#, text()),
            (r#"{{ define "m" }}{{ eq .it "x" }}{{ end }}{{ include "m" (dict "it" .Values.a.mode) }}"#, text()),
            (r#"{{ $all := list "x" }}{{ if has .Values.a.mode $all }}"#, text()),
            ("{{- if gt (int .Values.a.mode) 3 -}}", Some(Comparand::Number(3))),
            (r#"{{ semverCompare ">=1.2" .Values.a.mode }}"#, Some(Comparand::Versions(">=1.2".to_owned()))),
            ("{{ if eq .Values.a.mode .Values.c }}", Some(Comparand::Value(vec!["c".to_owned()]))),
        ] {
            let chart =
                ChartFiles { files: [("templates/a".to_owned(), template.into())].into(), subcharts: Vec::new() };
            assert_eq!(
                Templates::of(&chart).compared_with(&["a", "mode"]),
                IndexSet::<_>::from_iter(found),
                "{template}"
            );
        }
    }
}
