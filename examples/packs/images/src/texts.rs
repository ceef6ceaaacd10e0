//! The text in a JSON document. It borrows from the document, which is far cheaper than `serde_json::Value`.

use std::borrow::Cow;

pub enum Texts<'a> {
    Text(Cow<'a, str>),
    List(Vec<Self>),
    /// Each key is a [`Texts::Text`].
    Map(Vec<(Self, Self)>),
    Other,
}

impl Texts<'_> {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Map(entries) if entries.len() == 1 && entries[0].0.as_str() == Some("fn::unknown"))
    }

    /// Whether it holds a secret, at any depth.
    pub fn has_secret(&self) -> bool {
        match self {
            Self::List(items) => items.iter().any(Self::has_secret),
            Self::Map(entries) => entries.iter().any(|(key, it)| key.as_str() == Some("fn::secret") || it.has_secret()),
            Self::Text(_) | Self::Other => false,
        }
    }

    /// The text of the entry called `key`, if this is a map that has one.
    pub fn get(&self, key: &str) -> Option<&str> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.as_str() == Some(key))?.1.as_str()
    }
}

/// Reads `json`, which the host wrote, so it is valid and has no blanks between its tokens.
///
/// An object may be nested deeper than `serde_json` reads, so that only unescapes.
pub fn read(json: &str) -> serde_json::Result<Texts<'_>> {
    Reader { json, position: 0 }.value()
}

struct Reader<'a> {
    json: &'a str,
    position: usize,
}

impl<'a> Reader<'a> {
    fn value(&mut self) -> serde_json::Result<Texts<'a>> {
        if self.take(b'"') {
            return self.text().map(Texts::Text);
        }
        if self.take(b'[') {
            let mut items = Vec::new();
            while self.has_member_before(b']') {
                items.push(self.value()?);
            }
            return Ok(Texts::List(items));
        }
        if self.take(b'{') {
            let mut entries = Vec::new();
            while self.has_member_before(b'}') {
                let key = self.value()?;
                self.take(b':');
                entries.push((key, self.value()?));
            }
            return Ok(Texts::Map(entries));
        }
        self.position += 1;
        while !matches!(self.peek(), None | Some(b',' | b']' | b'}')) {
            self.position += 1;
        }
        Ok(Texts::Other)
    }

    /// Reads what follows an opening quote.
    fn text(&mut self) -> serde_json::Result<Cow<'a, str>> {
        let start = self.position;
        let rest = &self.json.as_bytes()[start..];
        if let Some(length) = rest.iter().position(|byte| matches!(byte, b'"' | b'\\'))
            && rest[length] == b'"'
        {
            self.position += length + 1;
            return Ok(self.json[start..start + length].into());
        }
        let mut texts = serde_json::Deserializer::from_str(&self.json[start - 1..]).into_iter::<String>();
        let text = texts.next().transpose()?.unwrap_or_default();
        self.position += texts.byte_offset() - 1;
        Ok(text.into())
    }

    fn has_member_before(&mut self, bracket: u8) -> bool {
        self.take(b',') || !self.take(bracket) && self.peek().is_some()
    }

    fn peek(&self) -> Option<u8> {
        self.json.as_bytes().get(self.position).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.position += usize::from(is_next);
        is_next
    }
}
