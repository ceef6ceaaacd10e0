//! The `ResourceList` that a KRM function reads, and the results that it adds.

use std::borrow::Cow;

use super::stream::{admit, fail, foresee};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::kubernetes::stream::{Input, patch_document};
use crate::model::value::{Map, Value};
use crate::report::{Event, Failure, krm};
use crate::run::Run;
use crate::yaml::stream::{self, Parsed};

const GROUP: &str = "config.kubernetes.io/";

/// The input of a KRM function.
pub struct ResourceList<'a> {
    parsed: Parsed<'a>,
    document: Value,
}

impl<'a> ResourceList<'a> {
    /// The list, if it is all that `inputs` hold.
    pub fn recognise(inputs: &'a [Input]) -> Option<Self> {
        let [Input { name, text }] = inputs else { return None };
        if !ends_in_other_document(text) && may_spell_group(text) { Self::parse(name, text) } else { None }
    }

    fn parse(name: &'a str, text: &'a str) -> Option<Self> {
        let chunks = stream::split(name, text);
        let mut documents = chunks.iter().map(stream::Chunk::parse).filter(|parsed| match parsed {
            Ok(parsed) => parsed.value().is_some(),
            Err(_) => true,
        });
        let parsed = documents.next()?.ok()?;
        let document = parsed.value()?.clone();
        (is_resource_list(&document) && documents.next().is_none()).then_some(Self { parsed, document })
    }

    /// Its `functionConfig`, if it has one, and where that is.
    pub fn config(&self) -> Option<(Value, Location)> {
        let config = self.parsed.as_written("functionConfig").filter(|config| !config.is_null())?;
        Some((config, self.parsed.locate(&["functionConfig".into()])))
    }

    /// Hands the items to `run`, and returns the list with the patched ones.
    pub fn patch(&self, run: &Run) -> Result<Value, Failure> {
        for (key, may_be_absent) in [("items", false), ("results", true)] {
            let is_sound = self.document.get(key).map_or(may_be_absent, |it| it.is_null() || it.as_list().is_some());
            if !is_sound {
                let wrong = Diagnostic::new(format!("a ResourceList needs a list as its `{key}`"));
                return Err(run.fail(wrong.at(self.parsed.locate(&[key.into()])).into()));
            }
        }
        if run.reads_namespaces() {
            foresee(run, &self.document);
        }
        let patched = patch_document(&self.parsed, &self.document, &|item, location| admit(run, item, &location));
        Ok(patched.map_err(|error| fail(run, error))?.unwrap_or_else(|| self.document.clone()))
    }

    /// The text of the list, `patched` or else as it came, with the results for `events` after those of earlier functions.
    pub fn answer(&self, patched: Option<&Value>, events: &[Event]) -> Result<Cow<'a, str>, Diagnostic> {
        let mut list: Map = patched.unwrap_or(&self.document).as_map().cloned().unwrap_or_default();
        let results = krm::results(events);
        if !results.is_empty() {
            let mut all = list.get("results").and_then(Value::as_list).unwrap_or_default().to_vec();
            all.extend(results.iter().map(Value::from_marked_json));
            list.insert("results".to_owned(), all.into());
        }
        self.parsed.rewrite(&list.into())
    }
}

fn is_resource_list(document: &Value) -> bool {
    let text = |key| document.get(key).and_then(Value::as_text).unwrap_or_default();
    text("kind") == "ResourceList" && text("apiVersion").starts_with(GROUP)
}

/// Whether what follows the last `---` is a document of another kind. That tells of most streams without going through them.
fn ends_in_other_document(text: &str) -> bool {
    let is_alone_on_line = |start: &usize| text[start + "\n---".len()..].starts_with(['\n', '\r']);
    let Some(last) = memchr::memmem::rfind_iter(text.as_bytes(), b"\n---").find(is_alone_on_line) else { return false };
    let is_other = |parsed: Parsed<'_>| parsed.value().is_some_and(|document| !is_resource_list(document));
    stream::split("", &text[last + 1..]).iter().any(|chunk| chunk.parse().is_ok_and(is_other))
}

/// Whether any scalar of `text` can start with [`GROUP`]. It never says that something is a list: it only spares other
/// input a second reading.
///
/// Without an escape or a tag, a scalar differs from its text only in white space and doubled quotes, and the group has
/// neither. Folding a line leaves a space, and an alias repeats a scalar that is written elsewhere in `text`.
fn may_spell_group(text: &str) -> bool {
    text.contains(GROUP) || text.contains(['\\', '!'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(api_version: &str) -> String {
        format!("kind: ResourceList\nitems: []\nown: &own v1\napiVersion: {api_version}\n")
    }

    fn is_recognised(text: &str) -> bool {
        ResourceList::recognise(&[Input { name: "input".to_owned(), text: text.to_owned() }]).is_some()
    }

    #[test]
    fn keys_decide_however_they_are_spelt() {
        for api_version in [
            "config.kubernetes.io/v1",
            ">-\n  config.kubernetes.io/v1",
            r#""config.kubernetes.io\u002fv1""#,
            "\"config.kuber\\\n  netes.io/v1\"",
            "!!binary Y29uZmlnLmt1YmVybmV0ZXMuaW8vdjE=",
        ] {
            assert!(is_recognised(&list(api_version)), "{api_version}");
        }
        assert!(!is_recognised(&list("*own # config.kubernetes.io/v1")));
        assert!(!is_recognised(&list("config.kubernetes.io/v1").replace("kind: ", "kind: List\nnote: ")));
    }

    #[test]
    fn the_list_must_be_the_only_document() {
        let (list, other) = (list("config.kubernetes.io/v1"), "apiVersion: v1\nkind: Pod\n");
        assert!(is_recognised(&format!("# A list\n---\n{list}")));
        assert!(is_recognised(&format!("---\n{list}---\n# The end\n")));
        assert!(!is_recognised(&format!("{list}---\n{other}")));
        assert!(!is_recognised(&format!("{other}---\n{list}")));
        assert!(ends_in_other_document(&format!("{list}---\n{other}").replace('\n', "\r\n")));
    }

    #[test]
    fn what_is_skipped_does_not_parse_as_a_list() {
        let single = ('\0'..='\u{a0}').chain(['\u{2028}', '\u{2029}', '\u{feff}']).map(String::from);
        let breaks = ["\n", "\r", "\r\n", "\n\n", "\u{85}", "\u{2028}", " #\n"].map(|end| format!("{end}  "));
        let fillers: Vec<_> = single.chain(breaks).chain(["''", "\"\""].map(String::from)).collect();
        let mut skipped = 0;
        for (open, close) in [("", ""), ("'", "'"), ("\"", "\""), ("|-\n  ", ""), (">-\n  ", "")] {
            for (start, end) in (1..GROUP.len()).map(|middle| GROUP.split_at(middle)) {
                for filler in &fillers {
                    let text = list(&format!("{open}{start}{filler}{end}v1{close}"));
                    if !may_spell_group(&text) {
                        assert!(ResourceList::parse("input", &text).is_none(), "{text:?}");
                        skipped += 1;
                    }
                }
            }
        }
        assert!(skipped > 10_000, "{skipped}");
    }
}
