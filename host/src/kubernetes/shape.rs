//! Which fields Kubernetes' kinds have, and of which types.
//!
//! `shapes.txt` is made from an API server's OpenAPI. Each row is a type, which for a kind is `GROUP/KIND`, and then
//! its fields as `NAME=SHAPE`. A shape is `text`, `int`, `number`, `bool`, `quantity`, `any` or a type, after any of:
//!
//! | Mark | Means |
//! |---|---|
//! | `+` | the server has the field even where an object leaves it out |
//! | `!` | a merge cannot go into it |
//! | `[]`, `{}` | a list of what follows, or a map of it |

use std::sync::{LazyLock, OnceLock};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::diagnostic::nearest;
use crate::model::ObjectType;
use crate::model::value::{Data, Path, Segment, Value};

/// Each key of an object is looked up in these tables. No input adds to them, so a quick hash is safe.
type Fields = IndexMap<&'static str, &'static str, FxBuildHasher>;

/// The rest of each type's row, and its fields once they are asked for.
static TYPES: LazyLock<FxHashMap<&str, (&str, OnceLock<Fields>)>> = LazyLock::new(|| {
    let rows = include_str!("shapes.txt").lines().filter_map(|row| row.split_once(' '));
    rows.map(|(name, fields)| (name, (fields, OnceLock::new()))).collect()
});

fn fields_of(type_name: &str) -> Option<&'static Fields> {
    let (row, fields) = TYPES.get(type_name)?;
    Some(fields.get_or_init(|| row.split(' ').filter_map(|field| field.split_once('=')).collect()))
}

/// What may stand at one place of an object.
#[derive(Clone)]
pub enum Shape {
    /// As the table spells it.
    BuiltIn(&'static str),
    /// A whole object of a custom kind, with the schema from its definition if that is at hand.
    CustomKind(Option<Value>),
    /// A part of that schema.
    Custom(Value),
    /// Nothing is known of it.
    Open,
}

/// A place at which a value does not fit its shape.
pub struct Misfit {
    /// Where.
    pub path: Path,
    /// How.
    pub problem: Problem,
}

/// How a value does not fit its shape.
pub enum Problem {
    /// There is no such field. It may be a slip for this one.
    NoField(Option<String>),
    /// It must be of this other type.
    Type(&'static str),
}

impl Shape {
    /// That of a built-in kind, in any of its versions.
    pub fn of_kind(ObjectType { group, kind, .. }: ObjectType<'_>) -> Option<Self> {
        TYPES.get_key_value(format!("{group}/{kind}").as_str()).map(|(name, _)| Self::BuiltIn(name))
    }

    /// How the table spells it without its marks, or nothing if it is not built in.
    pub(super) fn name(&self) -> &'static str {
        let Self::BuiltIn(spelling) = self else { return "" };
        spelling.trim_start_matches(['+', '!'])
    }

    /// The fields of a built-in type.
    pub(super) fn fields(&self) -> Option<&'static Fields> {
        fields_of(self.name())
    }

    /// The part of a custom kind's schema that describes it.
    pub(super) fn schema(&self) -> Option<&Value> {
        match self {
            Self::Custom(schema) | Self::CustomKind(Some(schema)) => Some(schema),
            _ => None,
        }
    }

    /// That of an entry or an item. Nothing if there is no such field.
    pub fn member(&self, segment: &Segment) -> Option<Self> {
        match segment {
            Segment::Key(key) => self.entry(key),
            Segment::Index(_) => Some(self.item()),
        }
    }

    /// That of the entry at `key`. Nothing if there is no such field.
    pub fn entry(&self, key: &str) -> Option<Self> {
        if let Some(fields) = self.fields() {
            return fields.get(key).map(|spelling| Self::BuiltIn(spelling));
        }
        if let Some(inner) = self.name().strip_prefix("{}") {
            return Some(Self::BuiltIn(inner));
        }
        match (self, key) {
            (Self::CustomKind(_), "metadata") => return Some(Self::BuiltIn("meta.ObjectMeta")),
            (Self::CustomKind(_), "apiVersion" | "kind") => return Some(Self::BuiltIn("text")),
            _ => {}
        }
        let Some(schema) = self.schema() else { return Some(Self::Open) };
        let keeps_others = schema.get("x-kubernetes-preserve-unknown-fields").is_some_and(Value::is_true);
        let inner = schema.under(&["properties", key]).or(schema.get("additionalProperties"));
        inner.cloned().map(Self::Custom).or(keeps_others.then_some(Self::Open))
    }

    /// That of each item.
    pub fn item(&self) -> Self {
        let custom = || self.schema()?.get("items").cloned().map(Self::Custom);
        self.name().strip_prefix("[]").map(Self::BuiltIn).or_else(custom).unwrap_or(Self::Open)
    }

    /// Whether a merge cannot go into it.
    pub fn is_atomic(&self) -> bool {
        let keyword = |key| self.schema()?.get(key)?.as_text();
        match self {
            Self::BuiltIn(spelling) => spelling.trim_start_matches('+').starts_with('!'),
            _ if keyword("type") == Some("array") => !matches!(keyword("x-kubernetes-list-type"), Some("map" | "set")),
            _ => keyword("x-kubernetes-map-type") == Some("atomic"),
        }
    }

    /// The fields that tell the items of a custom kind's list apart. A set has none.
    pub fn custom_keys(&self) -> Option<Vec<&str>> {
        let keys = self.schema()?.get("x-kubernetes-list-map-keys");
        Some(keys.into_iter().flat_map(Value::members).filter_map(Value::as_text).collect())
    }

    /// Each place at which `value` does not fit, if it were put at `path` below this shape. No secret is looked into.
    pub fn misfits(&self, path: &[Segment], value: &Value) -> Vec<Misfit> {
        let mut shape = self.clone();
        for (depth, segment) in path.iter().enumerate() {
            match shape.member(segment) {
                Some(inner) => shape = inner,
                None => return vec![shape.no_field(path[..=depth].into())],
            }
        }
        let mut misfits = Vec::new();
        shape.gather_misfits(value, &mut path.into(), &mut misfits);
        misfits
    }

    fn gather_misfits(&self, value: &Value, path: &mut Path, misfits: &mut Vec<Misfit>) {
        if value.is_secret() || matches!(self, Self::Open) {
            return;
        }
        if let Some(expected) = self.other_type_than(value) {
            return misfits.push(Misfit { path: path.clone(), problem: Problem::Type(expected) });
        }
        let keys = value.as_map().into_iter().flatten().map(|(key, _)| Segment::Key(key.clone()));
        for (segment, member) in keys.chain((0..).map(Segment::Index)).zip(value.members()) {
            let shape = self.member(&segment);
            path.0.push(segment);
            match shape {
                Some(shape) => shape.gather_misfits(member, path, misfits),
                None => misfits.push(self.no_field(path.clone())),
            }
            path.0.pop();
        }
    }

    fn no_field(&self, path: Path) -> Misfit {
        let near = match (path.last(), self.fields()) {
            (Some(Segment::Key(key)), Some(fields)) => nearest(key, fields.keys().copied()),
            _ => None,
        };
        Misfit { problem: Problem::NoField(near.map(str::to_owned)), path }
    }

    /// What to call this built-in shape's type, if `value` has another.
    fn other_type_than(&self, value: &Value) -> Option<&'static str> {
        let (fits, expected) = match (self.name(), value.data()) {
            ("" | "any", _) | (_, Data::Null | Data::Unknown) => return None,
            ("text", data) => (matches!(data, Data::Text(_)), "text"),
            ("bool", data) => (matches!(data, Data::Boolean(_)), "a boolean"),
            ("int" | "number", data) => (matches!(data, Data::Number(_)), "a number"),
            ("quantity", data) => (matches!(data, Data::Number(_) | Data::Text(_)), "a quantity"),
            (name, data) if name.starts_with("[]") => (matches!(data, Data::List(_)), "a list"),
            (_, data) => (matches!(data, Data::Map(_)), "a map"),
        };
        (!fits).then_some(expected)
    }
}

impl Misfit {
    /// What is wrong, with a guess at what was meant.
    pub fn cause(&self) -> String {
        match &self.problem {
            Problem::NoField(Some(near)) => format!("there is no field `{}`: did you mean `{near}`?", self.path),
            Problem::NoField(None) => format!("there is no field `{}`", self.path),
            Problem::Type(expected) => format!("`{}` must be {expected}", self.path),
        }
    }
}
