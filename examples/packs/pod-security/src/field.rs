//! Asking questions of a value that may be absent, unknown or secret, without revealing it.

use inlay_sdk::{Kind, Path, Value};
use serde_json::Value as Json;

use crate::truth::Truth;

/// A place in a pod, or a setting. An unknown or a secret stands for all that is below it.
#[derive(Clone)]
pub struct Field {
    pub path: Path,
    value: Value,
    kind: Kind,
}

impl Field {
    pub fn new(path: impl Into<Path>, value: Value) -> Self {
        Self { path: path.into(), kind: value.kind(), value }
    }

    /// The field below this one at `keys`, which dots separate.
    pub fn at(&self, keys: &str) -> Self {
        keys.split('.').fold(self.clone(), |field, key| field.entry(key))
    }

    /// The entry called `key`, whatever characters that has.
    pub fn entry(&self, key: &str) -> Self {
        match self.kind {
            Kind::Mapping => Self::new(self.path.key(key), self.value.get(key)),
            Kind::Unknown | Kind::Withheld => self.clone(),
            _ => Self { path: self.path.key(key), value: self.value.clone(), kind: Kind::Absent },
        }
    }

    /// The items of a list.
    pub fn items(&self) -> Vec<Self> {
        match self.kind {
            Kind::Sequence => {
                let items = self.value.read::<Vec<Value>>().ok().and_then(|items| items.known()).unwrap_or_default();
                items.into_iter().enumerate().map(|(index, item)| Self::new(self.path.index(index), item)).collect()
            }
            Kind::Unknown | Kind::Withheld => vec![self.clone()],
            _ => Vec::new(),
        }
    }

    /// The entries of a map whose keys are `wanted`.
    pub fn entries(&self, wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        type Keys = std::collections::BTreeMap<String, serde::de::IgnoredAny>;
        match self.kind {
            Kind::Mapping => {
                let keys = self.value.read::<Keys>().ok().and_then(|keys| keys.known()).unwrap_or_default();
                keys.keys().filter(|key| wanted(key)).map(|key| self.entry(key)).collect()
            }
            Kind::Unknown | Kind::Withheld => vec![self.clone()],
            _ => Vec::new(),
        }
    }

    /// Whether it is neither absent nor null.
    pub fn is_set(&self) -> Truth {
        match self.kind {
            Kind::Absent | Kind::Null => Truth::No,
            Kind::Unknown => Truth::Unknown,
            Kind::Withheld => Truth::Secret,
            _ => Truth::Yes,
        }
    }

    /// Whether it is a boolean, number or text that passes `test`.
    pub fn passes(&self, test: impl FnOnce(&Json) -> bool) -> Truth {
        match self.kind {
            Kind::Boolean | Kind::Number | Kind::Text => test(&self.value.json()).into(),
            Kind::Unknown | Kind::Withheld => self.is_set(),
            _ => Truth::No,
        }
    }

    /// Whether it is this boolean.
    pub fn is(&self, wanted: bool) -> Truth {
        self.passes(|value| *value == wanted)
    }

    /// Whether it is one of these texts.
    pub fn is_among(&self, texts: &[&str]) -> Truth {
        self.passes(|value| value.as_str().is_some_and(|text| texts.contains(&text)))
    }

    /// Whether it is set to anything but one of these texts.
    pub fn is_outside(&self, texts: &[&str]) -> Truth {
        self.is_set() & !self.is_among(texts)
    }

    /// Whether it is set to anything but `false`.
    pub fn is_on(&self) -> Truth {
        self.is_set() & !self.is(false)
    }

    /// The text, if it is text and in sight.
    pub fn text(&self) -> Option<String> {
        (self.kind == Kind::Text).then(|| self.value.json().as_str().map(str::to_owned)).flatten()
    }

    /// The value for a message, if it is a boolean, number or text and in sight.
    pub fn spelling(&self) -> Option<String> {
        self.text().or_else(|| matches!(self.kind, Kind::Boolean | Kind::Number).then(|| self.value.json().to_string()))
    }
}
