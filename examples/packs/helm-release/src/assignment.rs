//! Helm's `--set` syntax. No error quotes the text, which may be sensitive.

use std::str::Chars;

use inlay_sdk::{Result, bail};

use crate::tree::{MAX_DEPTH, Node};

/// Helm's own limits.
const MAX_INDEX: usize = 65536;
const MAX_DOTS: usize = 30;

/// How the text of a value is understood.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// As by `--set`.
    Auto,
    /// As by `--set-string`.
    Text,
}

/// One step of a name.
pub enum Segment {
    Key(String),
    Index(usize),
}

/// Carries out `NAME=VALUE`, or several of those with commas between.
pub fn apply(values: &mut Node, line: &str, typing: Typing) -> Result<()> {
    let mut scanner = Scanner(line.chars());
    while !scanner.is_done() {
        let name = scanner.name()?;
        // Helm stops early at `a[0].b=`, before it has stored any list item that it had to make.
        let makes_items = !(scanner.is_done() && matches!(name.last(), Some(Segment::Key(_))));
        place(values, &name, scanner.value(typing)?, makes_items)?;
    }
    Ok(())
}

/// Puts a finished `value` at `name`.
pub fn assign(values: &mut Node, name: &str, value: Node) -> Result<()> {
    let line = format!("{name}=");
    let mut scanner = Scanner(line.chars());
    let name = scanner.name()?;
    if !scanner.is_done() {
        bail!("an `=` in a name needs a backslash before it");
    }
    place(values, &name, value, true)
}

/// What Helm makes of `text`, if that is exactly one value.
pub fn single_value(text: &str, typing: Typing) -> Option<Node> {
    let mut scanner = Scanner(text.chars());
    scanner.value(typing).ok().filter(|_| scanner.is_done())
}

struct Scanner<'a>(Chars<'a>);

impl Scanner<'_> {
    fn is_done(&self) -> bool {
        self.0.as_str().is_empty()
    }

    fn skip(&mut self, expected: char) -> bool {
        self.0.as_str().starts_with(expected) && self.0.next().is_some()
    }

    /// The unescaped text up to one of `stops`, and which one it was.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let mut text = String::new();
        while let Some(next) = self.0.next() {
            match next {
                '\\' => text.extend(self.0.next()),
                _ if stops.contains(next) => return (text, Some(next)),
                _ => text.push(next),
            }
        }
        (text, None)
    }

    /// Reads a name and its `=`.
    fn name(&mut self) -> Result<Vec<Segment>> {
        let (mut name, mut dots) = (Vec::new(), 0);
        loop {
            let (key, mut stop) = self.until("=[,.");
            if matches!(stop, None | Some(',')) {
                bail!("Helm finds a name without a value: a comma that is meant as text needs a backslash before it");
            }
            if key.is_empty() {
                bail!("a part of the name is empty: a dot that is meant as text needs a backslash before it");
            }
            name.push(Segment::Key(key));
            dots += usize::from(stop == Some('.'));
            if dots > MAX_DOTS {
                bail!("the name is nested more than {MAX_DOTS} deep");
            }
            while stop == Some('[') {
                name.push(Segment::Index(self.index()?));
                stop = match self.until("[.=") {
                    (extra, Some(stop)) if extra.is_empty() => Some(stop),
                    _ => bail!("only `.`, `[` or the end of the name may follow an index"),
                };
            }
            if name.len() > MAX_DEPTH {
                bail!("the name has more than {MAX_DEPTH} keys and indices");
            }
            if stop == Some('=') {
                return Ok(name);
            }
        }
    }

    fn index(&mut self) -> Result<usize> {
        let (digits, closed) = self.until("]");
        match closed.and(digits.parse().ok()) {
            Some(index) if index <= MAX_INDEX => Ok(index),
            _ => bail!("an index must be a number from 0 to {MAX_INDEX} in brackets"),
        }
    }

    /// Reads a value and the comma after it.
    fn value(&mut self, typing: Typing) -> Result<Node> {
        if !self.skip('{') {
            return Ok(typed(self.until(",").0, typing));
        }
        let mut items = Vec::new();
        loop {
            let (item, Some(stop)) = self.until(",}") else { bail!("a list that starts with `{{` must end with `}}`") };
            items.push(typed(item, typing));
            if stop == '}' {
                self.skip(',');
                return Ok(Node::List(items));
            }
        }
    }
}

fn typed(text: String, typing: Typing) -> Node {
    if typing == Typing::Text {
        return Node::text(text);
    }
    match text.to_ascii_lowercase().as_str() {
        "true" => Node::Scalar(true.into()),
        "false" => Node::Scalar(false.into()),
        "null" => Node::NULL,
        "0" => Node::Integer(0),
        padded if padded.starts_with('0') => Node::text(text),
        other => other.parse().map_or_else(|_| Node::text(text), Node::Integer),
    }
}

fn place(node: &mut Node, name: &[Segment], value: Node, makes_items: bool) -> Result<()> {
    let Some((segment, rest)) = name.split_first() else {
        *node = value;
        return Ok(());
    };
    let container =
        || if matches!(rest.first(), Some(Segment::Index(_))) { Node::List(vec![]) } else { Node::empty_map() };
    let below = match (node, segment) {
        (Node::Unknown, _) => return Ok(()),
        (Node::Map(entries), Segment::Key(key)) => entries.entry(key.clone()).or_insert_with(container),
        (Node::List(items), &Segment::Index(index)) => {
            if index >= items.len() {
                if !makes_items {
                    return Ok(());
                }
                items.resize(index + 1, Node::NULL);
            }
            let item = &mut items[index];
            // Unlike a map's entry, an item gives way to a map; to a list, only if it is null.
            match rest.first() {
                Some(Segment::Key(_)) if !matches!(item, Node::Map(_) | Node::Unknown) => *item = container(),
                Some(Segment::Index(_)) if *item == Node::NULL && !makes_items => return Ok(()),
                Some(Segment::Index(_)) if *item == Node::NULL => *item = container(),
                _ => {}
            }
            item
        }
        (_, Segment::Key(_)) => bail!("the name leads through an earlier value that is not a map"),
        (_, Segment::Index(_)) => bail!("the name has an index for an earlier value that is not a list"),
    };
    place(below, rest, value, makes_items)
}
