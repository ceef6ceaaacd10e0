//! A text of `values`, read as Helm reads it: YAML 1.1, with anchors and merge keys. No error quotes the text.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use inlay_sdk::{Error, Result, bail};
use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Number, Value as Json};

use crate::tree::Node;

/// The map in the first document of `text`.
pub fn read(text: &str) -> Result<Node> {
    // The parser is given whole lines only. A block scalar must not keep a line break that was added for that.
    let unended = text.rsplit('\n').next().is_some_and(|last| !last.trim().is_empty());
    let added_break = unended.then(|| text.lines().count() as u64);
    let text = if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let mut parser = Parser::new();
    parser.set_input(text.as_bytes());
    match (Reader { parser, added_break, anchors: BTreeMap::new() }).node()? {
        None | Some(Node::Scalar(Json::Null)) => Ok(Node::empty_map()),
        Some(map @ Node::Map(_)) => Ok(map),
        Some(_) => bail!("the YAML is not a map"),
    }
}

struct Reader<'a> {
    parser: Parser<&'a [u8]>,
    /// The line that starts after the added line break, if there is one.
    added_break: Option<u64>,
    anchors: BTreeMap<String, Node>,
}

impl Reader<'_> {
    /// The next node, or nothing at the end of its container.
    fn node(&mut self) -> Result<Option<Node>> {
        let event = self.parser.parse().map_err(|error| {
            let line = error.problem_mark().map_or(0, |mark| mark.line) + 1;
            Error::msg(format!("line {line} is not YAML: {}", error.problem()))
        })?;
        let (anchor, node) = match event.data {
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } => return self.node(),
            EventData::Alias { anchor } => match self.anchors.get(&anchor) {
                Some(node) => (None, node.clone()),
                None => bail!("the alias on line {} has no anchor before it", event.start_mark.line + 1),
            },
            EventData::Scalar { anchor, tag, mut value, style, .. } => {
                if self.added_break == Some(event.end_mark.line) && value.ends_with('\n') {
                    value.pop();
                }
                (anchor, scalar(value, tag.as_deref(), style)?)
            }
            EventData::SequenceStart { anchor, .. } => {
                (anchor, Node::List(std::iter::from_fn(|| self.node().transpose()).collect::<Result<_>>()?))
            }
            EventData::MappingStart { anchor, .. } => (anchor, self.map()?),
            _ => return Ok(None),
        };
        self.anchors.extend(anchor.map(|anchor| (anchor, node.clone())));
        Ok(Some(node))
    }

    fn map(&mut self) -> Result<Node> {
        let mut entries = IndexMap::new();
        while let Some(key) = self.node()? {
            let key = match key {
                Node::Scalar(Json::String(text)) => text,
                Node::Scalar(other) if !other.is_null() => other.to_string(),
                _ => bail!("a key must be text, a number or a boolean"),
            };
            let value = self.node()?.unwrap_or(Node::NULL);
            if key != "<<" {
                entries.insert(key, value);
                continue;
            }
            let sources = if let Node::List(sources) = value { sources } else { vec![value] };
            for source in sources.into_iter().rev() {
                let Node::Map(source) = source else { bail!("`<<` takes a map or a list of maps") };
                entries.extend(source);
            }
        }
        Ok(Node::Map(entries))
    }
}

fn scalar(text: String, tag: Option<&str>, style: ScalarStyle) -> Result<Node> {
    let resolves = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
        None => style == ScalarStyle::Plain,
        Some(Some("binary")) => bail!("`!!binary` is not supported: write the text itself"),
        Some(name) => matches!(name, Some("null" | "bool" | "int" | "float")),
    };
    Ok(Node::Scalar(match text.as_str() {
        _ if !resolves => text.into(),
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
        ".nan" | ".NaN" | ".NAN" => bail!("Helm takes no `.nan`"),
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(&text), ".inf" | ".Inf" | ".INF") => {
            bail!("Helm takes no `.inf`")
        }
        _ => number(&text).map_or_else(|| text.into(), Json::Number),
    }))
}

/// A number in Go's notation, where a leading zero means octal.
fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = prefixed.iter().find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, *radix)))?;
    let integer =
        i64::from_str_radix(&format!("{sign}{digits}"), radix).ok().filter(|_| !digits.starts_with(['+', '-']));
    integer.or((unsigned == "0").then_some(0)).map(Number::from).or_else(|| Number::from_f64(text.parse().ok()?))
}
