//! Hiding copies of secrets, on the way out.
//!
//! A value that is marked secret never prints. But its text may stand in other places that nothing has marked: in
//! another field, in what a chart made of it, or in a tool's message. So a run learns the text of each secret that
//! it meets, and all that it says passes through here.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Bound;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::kubernetes::chart::forms_of;
use crate::model::value::{BRIEF_CHARACTERS, CUT, Marks, Value};

const HIDDEN: &str = "[secret]";

/// Shorter texts are everywhere. Hiding them would garble the output, and tell the secret by the gaps.
const MIN_BYTES: usize = 6;
/// The same for one line of a secret file, since most of those are boilerplate.
const MIN_LINE_BYTES: usize = 20;
/// Longer texts are looked for only as they are, so that what is kept stays near their own size.
const MAX_ENCODED_BYTES: usize = 4 << 10;

/// The texts of the secrets that a run has met. It grows while it is in use, which no compiled automaton can.
#[derive(Default)]
pub struct KnownSecrets {
    forms: BTreeSet<Box<[u8]>>,
    /// The start of each, which rules out most places in a text at once.
    starts: HashSet<[u8; MIN_BYTES]>,
}

impl KnownSecrets {
    /// Learns each secret in `value`.
    pub(super) fn learn(&mut self, value: &Value) {
        self.learn_within(value, false);
    }

    fn learn_within(&mut self, value: &Value, is_inside_secret: bool) {
        let is_secret = is_inside_secret || value.is_secret();
        if let (true, Some(text)) = (is_secret, value.spelling()) {
            self.learn_text(&text);
            // A Secret's `data` is in base64, and a copy may not be.
            if let Some(decoded) = STANDARD.decode(&*text).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                self.learn_text(&decoded);
            }
        }
        for member in value.members() {
            self.learn_within(member, is_secret);
        }
    }

    fn learn_text(&mut self, text: &str) {
        let trimmed = text.trim();
        if trimmed.len() < MIN_BYTES || HIDDEN.contains(trimmed) {
            return;
        }
        self.add(trimmed);
        // A template may indent a block.
        for line in trimmed.lines().map(str::trim).filter(|line| line.len() >= MIN_LINE_BYTES) {
            self.add(line);
        }
        if text.len() <= MAX_ENCODED_BYTES {
            for form in forms_of(text) {
                self.add(&form);
            }
        }
    }

    fn add(&mut self, form: &str) {
        if let Some(start) = form.as_bytes().first_chunk() {
            self.starts.insert(*start);
            self.forms.insert(form.as_bytes().into());
        }
    }

    /// The length of the longest secret with which `text` starts.
    fn length_at_start(&self, mut text: &[u8]) -> Option<usize> {
        if !self.starts.contains(text.first_chunk()?) {
            return None;
        }
        // Each form that starts `text` also starts the last one that sorts before it.
        loop {
            let last = self.forms.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = last.iter().zip(text).take_while(|(ours, theirs)| ours == theirs).count();
            if shared == last.len() {
                return Some(shared);
            }
            text = &text[..shared];
        }
    }

    /// Whether some secret starts with `text`.
    fn is_start_of_secret(&self, text: &[u8]) -> bool {
        let next = self.forms.range::<[u8], _>((Bound::Included(text), Bound::Unbounded)).next();
        next.is_some_and(|form| form.starts_with(text))
    }

    /// The length of each start of a secret that runs up to a cut, by its place in `text`.
    ///
    /// Long values are cut short when they are worded, which may be before the secret is met.
    fn starts_before_cuts(&self, text: &str) -> BTreeMap<usize, usize> {
        let mut lengths = BTreeMap::new();
        for (cut, _) in text.match_indices(CUT) {
            let starts = text[..cut].char_indices().rev().take(BRIEF_CHARACTERS).map(|(start, _)| start);
            if let Some(start) = starts.filter(|start| self.is_start_of_secret(&text.as_bytes()[*start..cut])).min() {
                lengths.insert(start, cut - start);
            }
        }
        lengths
    }

    /// `text` with `[secret]` in the place of each secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.forms.is_empty() {
            return text.into();
        }
        let cut_short = self.starts_before_cuts(text);
        let (mut redacted, mut done) = (String::new(), 0);
        for (start, _) in text.char_indices() {
            let whole = self.length_at_start(&text.as_bytes()[start..]);
            let Some(length) = whole.max(cut_short.get(&start).copied()) else { continue };
            // Secrets that overlap are hidden together.
            if start >= done {
                redacted += &text[done..start];
                // A few letters before a cut match by chance more often than not, so they only go with the rest.
                if length >= MIN_BYTES {
                    redacted += HIDDEN;
                }
            }
            done = done.max(start + length);
        }
        if done == 0 { text.into() } else { (redacted + &text[done..]).into() }
    }

    /// Redacts each of `texts` in place.
    pub(super) fn redact_each<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            if let Cow::Owned(redacted) = self.redact(text) {
                *text = redacted;
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }
}

/// The inputs of a chart or a group, with the data of each Secret among them marked.
pub(super) fn with_inner_secrets_marked(inputs: &Value) -> Value {
    let is_secret_object = |value: &Value| value.get("kind").and_then(Value::as_text) == Some("Secret");
    let mut marked = inputs.clone();
    marked.change_where(&is_secret_object, &mut |object| {
        for key in ["data", "stringData"] {
            if let Some(data) = object.at_mut(&[key.into()]) {
                data.mark(&Marks::SECRET);
            }
        }
    });
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knowing(secrets: &[&str]) -> KnownSecrets {
        let mut known = KnownSecrets::default();
        for secret in secrets {
            known.learn(&Value::from(*secret).into_secret());
        }
        known
    }

    #[test]
    fn each_form_of_a_secret_is_hidden() {
        let known = knowing(&["hunter2&\"x y"]);
        for form in [
            r#"hunter2&"x y"#,
            r#"hunter2&\"x y"#,
            r#"hunter2\u0026\"x y"#,
            "hunter2%26%22x+y",
            "hunter2%26%22x%20y",
            "aHVudGVyMiYieCB5",
        ] {
            assert_eq!(known.redact(&format!("é{form}@db")), "é[secret]@db", "{form}");
        }
        for user in ["u:", "us:", "use:"] {
            assert!(known.redact(&STANDARD.encode(format!("{user}hunter2&\"x y"))).contains(HIDDEN), "{user}");
        }
    }

    #[test]
    fn the_longest_and_overlapping_secrets_are_hidden_and_short_ones_are_not() {
        let known = knowing(&["password", "password-1", "password-12x", "d-12 more", "admin"]);
        assert_eq!(known.redact("password-12 more, password-2, admin"), "[secret], [secret]-2, admin");
    }

    #[test]
    fn no_start_of_a_copy_is_left_wherever_it_is_cut() {
        let secret = "hunter2-é-and-more";
        let known = knowing(&[secret]);
        for kept in 1..secret.chars().count() {
            let padding = "_".repeat(BRIEF_CHARACTERS - "\"".len() - kept);
            let brief = Value::from(format!("{padding}{secret}")).brief();
            let hidden = if kept < MIN_BYTES { "" } else { HIDDEN };
            assert_eq!(known.redact(&format!("from {brief} to 1")), format!("from \"{padding}{hidden}{CUT} to 1"));
        }
        assert_eq!(known.redact("no hunter..."), "no hunter...");
    }
}
