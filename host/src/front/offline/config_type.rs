//! The types that config can be declared to have. The engine and the YAML host each have their own names and rules.

use crate::model::value::{Data, Number, Value};

#[derive(Clone, PartialEq)]
pub(super) enum ConfigType {
    Text,
    Number,
    Integer,
    Boolean,
    Map,
    List(Box<ConfigType>),
}

impl ConfigType {
    /// The names that [`ConfigType::for_engine`] takes.
    pub(super) const ENGINE_NAMES: &str = "`string`, `integer`, `boolean`, `object`, or `array` with `items`";
    /// The names that [`ConfigType::for_host`] takes.
    pub(super) const HOST_NAMES: &str = "`string`, `number`, `integer`, `boolean`, `object`, or `list<TYPE>`";

    /// The type that a declaration under the project's `config` states.
    pub(super) fn for_engine(declared: &Value) -> Option<Self> {
        Some(match declared.get("type")?.as_text()? {
            "string" => Self::Text,
            "integer" => Self::Integer,
            "boolean" => Self::Boolean,
            "object" => Self::Map,
            "array" => Self::List(Box::new(Self::for_engine(declared.get("items")?)?)),
            _ => return None,
        })
    }

    /// The type that the YAML host calls `name`. It can read no list of lists.
    pub(super) fn for_host(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let item = name.strip_prefix("list<").and_then(|rest| rest.strip_suffix('>'));
        let single = match item.map_or(name.as_str(), str::trim) {
            "string" => Self::Text,
            "number" => Self::Number,
            "int" | "integer" => Self::Integer,
            "bool" | "boolean" => Self::Boolean,
            "object" => Self::Map,
            _ => return None,
        };
        Some(if item.is_some() { Self::List(Box::new(single)) } else { single })
    }

    /// The type that the YAML host finds in a default. A list has one only if it is of scalars of one type.
    pub(super) fn of_default(default: &Value) -> Option<Self> {
        let scalar = |value: &Value| match value.data() {
            Data::Text(_) => Some(Self::Text),
            Data::Number(_) => Some(Self::Number),
            Data::Boolean(_) => Some(Self::Boolean),
            _ => None,
        };
        match default.data() {
            Data::Map(_) => Some(Self::Map),
            Data::List(items) => {
                let first = scalar(items.first()?)?;
                let is_uniform = items.iter().all(|item| scalar(item).as_ref() == Some(&first));
                is_uniform.then(|| Self::List(Box::new(first)))
            }
            _ => scalar(default),
        }
    }

    /// Whether `value` is of this type. An unknown may be.
    pub(super) fn holds(&self, value: &Value) -> bool {
        match (self, value.data()) {
            (Self::Integer, Data::Number(number)) => number.as_f64().is_some_and(|number| number.fract() == 0.0),
            (Self::List(item_type), Data::List(items)) => items.iter().all(|item| item_type.holds(item)),
            (Self::Text, Data::Text(_))
            | (Self::Number, Data::Number(_))
            | (Self::Boolean, Data::Boolean(_))
            | (Self::Map, Data::Map(_))
            | (_, Data::Unknown) => true,
            _ => false,
        }
    }

    /// Whether the engine takes `value` for this type. It also takes an integer or a boolean that is in quotes.
    pub(super) fn suits_engine(&self, value: &Value) -> bool {
        match (self, value.data()) {
            (Self::Integer, Data::Text(text)) => text.parse::<i64>().is_ok(),
            (Self::Boolean, Data::Text(_)) => matches!(value.as_text(), Some("true" | "false")),
            (Self::List(item_type), Data::List(items)) => items.iter().all(|item| item_type.suits_engine(item)),
            _ => self.holds(value),
        }
    }

    /// What the YAML host reads from a stack's `stored` value, if that is of this type.
    pub(super) fn read(&self, stored: &Value) -> Option<Value> {
        let Some(text) = stored.as_text() else { return Some(stored.clone()) };
        let value = match (self, text) {
            (Self::Text, _) => stored.clone(),
            (Self::Number | Self::Integer, _) => {
                let number = text.parse::<i64>().ok().map(Number::from);
                Data::Number(number.or_else(|| Number::from_f64(text.parse().ok()?))?).into()
            }
            (Self::Boolean, "1" | "t" | "T" | "true" | "True" | "TRUE") => true.into(),
            (Self::Boolean, "0" | "f" | "F" | "false" | "False" | "FALSE") => false.into(),
            _ => Value::from_marked_json(&serde_json::from_str(text).ok()?),
        };
        self.holds(&value).then(|| value.marked(stored.marks()))
    }
}
