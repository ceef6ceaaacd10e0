//! Finding a chart's secrets in what it rendered, by their text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::forms_of;
use crate::model::value::{Data, Marks, Value};

/// How the error starts of a rendering whose process has died. That one is not in Helm's words, which start otherwise.
pub const PROVIDER_ENDED: &str = "a copy of its provider ended";

/// The keys that name an object. They are in its URN, so marking them would hide nothing.
const IDENTITY: [&str; 2] = ["apiVersion", "kind"];

/// The secret leaves of some inputs, in each of the forms that a template may give them.
#[derive(Default)]
pub struct SecretTexts(Vec<String>);

impl SecretTexts {
    /// Gathers the secrets in `inputs`.
    pub fn of(inputs: &Value) -> Self {
        let mut texts = Self::default();
        texts.gather(inputs, false);
        texts.0.sort_unstable();
        texts.0.dedup();
        texts
    }

    fn gather(&mut self, value: &Value, inside_secret: bool) {
        let secret = inside_secret || value.is_secret();
        // A boolean is one bit, and its text is everywhere.
        let text =
            value.spelling().filter(|text| secret && !text.is_empty() && !matches!(value.data(), Data::Boolean(_)));
        if let Some(text) = text {
            // A template may indent a block, so each line counts by itself.
            self.0.extend(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned));
            self.0.extend(forms_of(&text).into_iter().filter(|form| !form.trim().is_empty()));
        }
        value.members().for_each(|member| self.gather(member, secret));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `text` holds one of the secrets, as it is or once it is decoded from base64.
    pub fn found_in(&self, text: &str) -> bool {
        let holds = |text: &str| self.0.iter().any(|secret| text.contains(secret));
        !self.is_empty()
            && (holds(text) || STANDARD.decode(text).is_ok_and(|bytes| holds(&String::from_utf8_lossy(&bytes))))
    }

    /// Helm's `message` about a chart with these `inputs`, on one line and if it is fit to show.
    ///
    /// A template can put a value into it in any form.
    pub fn complaint(inputs: &Value, message: &str) -> String {
        let has_secret_values = inputs.get("values").is_some_and(|values| values.marks_within().secret);
        let is_helms = !message.starts_with(PROVIDER_ENDED);
        if has_secret_values && is_helms || Self::of(inputs).found_in(message) {
            return "Helm failed, and its message is withheld since it may hold a secret".to_owned();
        }
        message.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// `object` with each leaf that holds a secret marked, and each map in whose keys one is.
    pub fn mark(&self, object: &Value) -> Value {
        let mut marked = object.clone();
        if !self.is_empty()
            && let Data::Map(entries) = marked.data_mut()
        {
            let content = entries.iter_mut().filter(|(key, _)| !IDENTITY.contains(&key.as_str()));
            content.for_each(|(_, value)| self.mark_within(value));
        }
        marked
    }

    fn mark_within(&self, value: &mut Value) {
        let shows = |value: &Value| {
            value.spelling().is_some_and(|text| self.found_in(&text))
                || value.as_map().is_some_and(|entries| entries.keys().any(|key| self.found_in(key)))
        };
        value.change_where(&shows, &mut |found| found.mark(&Marks::SECRET));
    }
}

/// For an object that is cut from a text with `marks`, which could hold for any part. Its name is in its URN anyway.
pub fn mark_all_but_name(object: &mut Value, marks: &Marks) {
    mark_all_but(object, &["apiVersion", "kind", "metadata"], marks);
    if let Some(metadata) = object.at_mut(&["metadata".into()]) {
        mark_all_but(metadata, &["name", "namespace"], marks);
    }
}

fn mark_all_but(map: &mut Value, keys: &[&str], marks: &Marks) {
    if let Data::Map(entries) = map.data_mut() {
        for (_, entry) in entries.iter_mut().filter(|(key, _)| !keys.contains(&key.as_str())) {
            entry.mark(marks);
        }
    }
}
