//! A text of `values`, read as Helm reads it: YAML 1.1, with anchors and merge keys. No error quotes the text.

use std::collections::BTreeMap;
use std::io::BufRead;

use indexmap::IndexMap;
use inlay_sdk::{Error, Result, bail};
use libyaml_safer::{Event, EventData, Parser, ScalarStyle};
use serde_json::Value as Json;

use crate::guard::{self, FINAL_BREAK};
use crate::number;
use crate::tree::{MAX_DEPTH, Node};

/// What aliases may add to a text, at [`VALUE_BYTES`] for each value plus its text.
const MAX_EXPANSION: usize = 16 << 20;
const VALUE_BYTES: usize = 64;

/// The map in the first document of `text`.
pub fn read(text: &str) -> Result<Node> {
    let text = text.trim_start_matches('\u{feff}');
    guard::check_tags(text).map_err(not_yaml)?;
    let (parser, length) = (guard::parser(text), text.len() as u64);
    let mut reader = Reader { parser, length, anchors: BTreeMap::new(), expansion_left: MAX_EXPANSION };
    let first = reader.event()?;
    match reader.node(first, 0)? {
        None | Some(Node::Scalar(Json::Null)) => Ok(Node::empty_map()),
        Some(map @ Node::Map(_)) => Ok(map),
        Some(_) => bail!("the YAML is not a map"),
    }
}

fn not_yaml(error: libyaml_safer::Error) -> Error {
    let line = error.problem_mark().map_or(0, |mark| mark.line) + 1;
    Error::msg(format!("line {line} is not YAML: {}", error.problem()))
}

struct Reader<R> {
    parser: Parser<R>,
    /// The bytes in the text, without the break that the parser may have been given after it.
    length: u64,
    anchors: BTreeMap<String, Node>,
    expansion_left: usize,
}

impl<R: BufRead> Reader<R> {
    fn event(&mut self) -> Result<Event> {
        let event = self.parser.parse().map_err(not_yaml)?;
        let is_start = matches!(event.data, EventData::StreamStart { .. } | EventData::DocumentStart { .. });
        if is_start { self.event() } else { Ok(event) }
    }

    /// The next node, inside `depth` containers, or nothing at the end of the innermost.
    fn next(&mut self, depth: usize) -> Result<Option<Node>> {
        let event = self.event()?;
        self.node(event, depth)
    }

    /// The same, for the node that starts with `event`.
    fn node(&mut self, event: Event, depth: usize) -> Result<Option<Node>> {
        let line = event.start_mark.line + 1;
        let (anchor, node) = match event.data {
            EventData::Alias { anchor } => {
                let Some(node) = self.anchors.get(&anchor) else {
                    bail!("the alias on line {line} has no anchor before it")
                };
                let (bytes, height) = size(node);
                check_depth(depth + height, line)?;
                let Some(left) = self.expansion_left.checked_sub(bytes) else {
                    bail!("by line {line}, aliases add more than {} MiB: write the values out", MAX_EXPANSION >> 20)
                };
                self.expansion_left = left;
                (None, node.clone())
            }
            EventData::Scalar { anchor, tag, mut value, style, .. } => {
                if event.end_mark.index > self.length && value.ends_with(FINAL_BREAK) {
                    value.pop();
                }
                (anchor, scalar(value, tag.as_deref(), style)?)
            }
            EventData::SequenceStart { anchor, .. } => {
                check_depth(depth + 1, line)?;
                (anchor, Node::List(std::iter::from_fn(|| self.next(depth + 1).transpose()).collect::<Result<_>>()?))
            }
            EventData::MappingStart { anchor, .. } => {
                check_depth(depth + 1, line)?;
                (anchor, self.map(depth + 1)?)
            }
            _ => return Ok(None),
        };
        self.anchors.extend(anchor.map(|anchor| (anchor, node.clone())));
        Ok(Some(node))
    }

    fn map(&mut self, depth: usize) -> Result<Node> {
        let mut entries = IndexMap::new();
        loop {
            let event = self.event()?;
            let is_merge = is_merge_key(&event.data);
            let key = match self.node(event, depth)? {
                None => return Ok(Node::Map(entries)),
                Some(Node::Scalar(Json::String(text))) => text,
                Some(Node::Scalar(Json::Number(number))) => number::as_key(&number),
                Some(Node::Scalar(Json::Bool(truth))) => truth.to_string(),
                Some(_) => bail!("a key must be text, a number or a boolean"),
            };
            let value = self.next(depth)?.unwrap_or(Node::NULL);
            if !is_merge {
                entries.insert(key, value);
                continue;
            }
            let sources = if let Node::List(sources) = value { sources } else { vec![value] };
            for source in sources.into_iter().rev() {
                let Node::Map(source) = source else { bail!("`<<` takes a map or a list of maps") };
                entries.extend(source);
            }
        }
    }
}

/// In quotes, `<<` is a key like any other.
fn is_merge_key(event: &EventData) -> bool {
    let EventData::Scalar { value, tag, style, .. } = event else { return false };
    let merges = |tag: &str| matches!(tag, "!" | "tag:yaml.org,2002:merge");
    value == "<<" && tag.as_deref().map_or(*style == ScalarStyle::Plain, merges)
}

fn check_depth(depth: usize, line: u64) -> Result<()> {
    if depth > MAX_DEPTH {
        bail!("on line {line}, maps and lists are nested more than {MAX_DEPTH} deep");
    }
    Ok(())
}

/// The bytes that a copy of `node` counts as, and how deep it nests.
fn size(node: &Node) -> (usize, usize) {
    let add = |(bytes, height): (usize, usize), (key, member)| {
        let (own, below) = size(member);
        (bytes + key + own, height.max(below + 1))
    };
    match node {
        Node::List(items) => items.iter().map(|item| (0, item)).fold((VALUE_BYTES, 1), add),
        Node::Map(entries) => entries.iter().map(|(key, it)| (VALUE_BYTES + key.len(), it)).fold((VALUE_BYTES, 1), add),
        Node::Scalar(Json::String(text)) => (VALUE_BYTES + text.len(), 0),
        _ => (VALUE_BYTES, 0),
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
        _ => number::parse(&text).map_or_else(|| text.into(), Json::Number),
    }))
}
