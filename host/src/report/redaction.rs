//! Hiding copies of secrets, on the way out.
//!
//! A value that is marked secret never prints. But its text may stand in other places that nothing has marked: in
//! another field, in what a chart made of it, or in a tool's message. So a run learns the text of each secret that
//! it meets, and all that it says passes through here.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Bound;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::kubernetes::chart::forms_of;
use crate::model::value::{Data, Marks, Value};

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

    /// `text` with `[secret]` in the place of each secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.forms.is_empty() {
            return text.into();
        }
        let (mut redacted, mut done) = (String::new(), 0);
        for (start, _) in text.char_indices() {
            let Some(length) = self.length_at_start(&text.as_bytes()[start..]) else { continue };
            // Secrets that overlap are hidden together.
            if start >= done {
                redacted += &text[done..start];
                redacted += HIDDEN;
            }
            done = done.max(start + length);
        }
        if done == 0 { text.into() } else { (redacted + &text[done..]).into() }
    }

    pub(super) fn redact_in_place(&self, text: &mut String) {
        if let Cow::Owned(redacted) = self.redact(text) {
            *text = redacted;
        }
    }

    /// Redacts each text in `value`.
    pub(super) fn redact_value(&self, value: &mut Value) {
        let holds_secret = |value: &Value| value.as_text().is_some_and(|text| self.redact(text) != text);
        value.change_where(&holds_secret, &mut |found| {
            if let Data::Text(text) = found.data_mut() {
                self.redact_in_place(text);
            }
        });
    }

    /// Redacts one line of indented JSON, whose last text is a value unless a `:` follows it.
    pub(super) fn redact_json_line<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let value = line.trim_end_matches(',');
        if self.forms.is_empty() || !value.ends_with('"') {
            return line.into();
        }
        let mut start = line.find('"').unwrap_or_default();
        loop {
            let mut texts = serde_json::Deserializer::from_str(&value[start..]).into_iter::<String>();
            let Some(Ok(text)) = texts.next() else { return line.into() };
            let end = start + texts.byte_offset();
            if end < value.len() {
                start = end + ": ".len();
                continue;
            }
            return match self.redact(&text) {
                Cow::Borrowed(_) => line.into(),
                Cow::Owned(text) => {
                    format!("{}{}{}", &line[..start], serde_json::Value::from(text), &line[end..]).into()
                }
            };
        }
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
    fn json_stays_json_and_keeps_its_keys() {
        let known = knowing(&["hun\"ter2"]);
        assert_eq!(known.redact_json_line(r#"  "hun\"ter2": "a hun\"ter2\n","#), r#"  "hun\"ter2": "a [secret]\n","#);
        assert_eq!(known.redact_json_line(r#"    "hun\"ter2""#), r#"    "[secret]""#);
    }
}
