//! From `values`, `set`, `set_list` and `set_sensitive` to one tree, in Terraform's order of precedence.

use inlay_sdk::{Error, Kind, Result, Value};

use crate::arguments::Arguments;
use crate::assignment::{self, Typing};
use crate::tree::Node;
use crate::yaml;

/// What to do on meeting a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Secrets {
    /// Leave out what it would add, or hold its leaf's place.
    Skip,
    /// Read it, which makes all later edits secret.
    Read,
}

/// Why an argument cannot be read.
enum Hidden {
    Unknown,
    Secret,
}

/// One pass over the arguments.
pub struct Gatherer {
    secrets: Secrets,
    met_a_secret: bool,
    values: Node,
}

impl Gatherer {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, met_a_secret: false, values: Node::empty_map() }
    }

    /// Whether a pass that reads secrets could give another result.
    pub fn met_a_secret(&self) -> bool {
        self.met_a_secret
    }

    /// The values that Terraform would hand to Helm.
    pub fn gather(&mut self, arguments: &Arguments) -> Result<Node> {
        for argument in ["values", "set", "set_list", "set_sensitive"] {
            let Some(list) = arguments.get(argument) else { continue };
            let list = self.items(list);
            for (index, entry) in self.structural(list).unwrap_or_default().iter().enumerate() {
                let done = match argument {
                    "values" => self.document(entry),
                    "set_list" => self.set_list(entry),
                    _ => self.set(entry, argument == "set_sensitive"),
                };
                done.map_err(|error| error.context(format!("cannot use `{argument}[{index}]`")))?;
            }
        }
        Ok(self.values.clone())
    }

    fn document(&mut self, text: &Value) -> Result<()> {
        let text = self.text(text);
        if let Some(text) = self.structural(text) {
            self.values.merge(yaml::read(&text)?);
        }
        Ok(())
    }

    fn set(&mut self, entry: &Value, sensitive: bool) -> Result<()> {
        let Some(name) = self.name(entry) else { return Ok(()) };
        let value = entry.get("value");
        let sensitive = sensitive || value.is_secret();
        let leaf = match (self.text(&value), self.text(&entry.get("type"))) {
            (Err(hidden), _) | (_, Err(hidden)) => hidden.stand_in(),
            (Ok(text), Ok(kind)) if kind == "literal" => Node::text(text),
            (Ok(text), Ok(kind)) => {
                let typing = if kind == "string" { Typing::Text } else { Typing::Auto };
                if !sensitive {
                    return assignment::apply(&mut self.values, &format!("{name}={text}"), typing);
                }
                whole(text, typing)
            }
        };
        assignment::assign(&mut self.values, &name, if sensitive { leaf.sensitive() } else { leaf })
    }

    fn set_list(&mut self, entry: &Value) -> Result<()> {
        let Some(name) = self.name(entry) else { return Ok(()) };
        let items = match self.items(&entry.get("value")) {
            Ok(items) => items,
            Err(hidden) => return assignment::assign(&mut self.values, &name, hidden.stand_in()),
        };
        let mut list = Vec::new();
        for item in items.iter().filter(|item| item.kind() != Kind::Null) {
            match self.text(item) {
                Err(hidden) => list.push(hidden.stand_in()),
                Ok(text) if item.is_secret() => list.push(whole(text, Typing::Auto).sensitive()),
                // Terraform joins the items with commas, so a comma in one divides it.
                Ok(text) => match assignment::single_value(&format!("{{{text}}}"), Typing::Auto) {
                    Some(Node::List(parts)) => list.extend(parts),
                    _ => return Err(Error::msg("a `}` or a last backslash in an item needs a backslash before it")),
                },
            }
        }
        if list.is_empty() {
            // What Helm makes of `{}`.
            list.push(Node::text(""));
        }
        assignment::assign(&mut self.values, &name, Node::List(list))
    }

    fn name(&mut self, entry: &Value) -> Option<String> {
        let name = self.text(&entry.get("name"));
        self.structural(name)
    }

    /// For something that could touch any place: while it is unknown, all the values are.
    fn structural<T>(&mut self, read: Result<T, Hidden>) -> Option<T> {
        if matches!(read, Err(Hidden::Unknown)) {
            self.values = Node::Unknown;
        }
        read.ok()
    }

    fn open(&mut self, value: &Value) -> Result<Value, Hidden> {
        match value.kind() {
            Kind::Unknown => Err(Hidden::Unknown),
            Kind::Withheld if self.secrets == Secrets::Read => self.open(&value.reveal()),
            Kind::Withheld => {
                self.met_a_secret = true;
                Err(Hidden::Secret)
            }
            _ => Ok(value.clone()),
        }
    }

    fn items(&mut self, list: &Value) -> Result<Vec<Value>, Hidden> {
        let list = self.open(list)?;
        Ok(list.read::<Vec<Value>>().ok().and_then(|items| items.known()).unwrap_or_default())
    }

    /// A scalar as Terraform converts it to a string. Nothing is the empty string.
    fn text(&mut self, scalar: &Value) -> Result<String, Hidden> {
        let scalar = self.open(scalar)?;
        if matches!(scalar.kind(), Kind::Absent | Kind::Null) {
            return Ok(String::new());
        }
        Ok(match scalar.json() {
            serde_json::Value::String(text) => text,
            serde_json::Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
            other => other.to_string(),
        })
    }
}

impl Hidden {
    fn stand_in(self) -> Node {
        match self {
            Self::Unknown => Node::Unknown,
            Self::Secret => Node::text("").sensitive(),
        }
    }
}

/// A sensitive value never spills into further names, where a part of it would be a key in plain sight.
fn whole(text: String, typing: Typing) -> Node {
    assignment::single_value(&text, typing).unwrap_or_else(|| Node::text(text))
}
