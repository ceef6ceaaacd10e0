//! The words of a text, each with the key that it stands under.
//!
//! The text may be YAML, JSON, a command, or a template of any of them, so it is not parsed. A key is a word before `:`
//! or `=`, or a flag. Indentation and braces tell which keys are siblings.

/// One word that is no key.
pub struct Word<'a> {
    pub text: &'a str,
    /// Where in the whole text it starts.
    pub start: usize,
    /// The nearest key before it, and the one that holds that.
    pub names: (&'a str, &'a str),
    /// What the words of sibling keys share.
    pub block: usize,
    /// Whether it is the first word after its key.
    pub is_value: bool,
    /// Whether it is only a part of something that is put together later, as in `nginx:{{ .tag }}`.
    pub is_part: bool,
}

/// A map or a list that is open.
struct Block<'a> {
    id: usize,
    /// That of its keys. One in braces has none.
    indentation: Option<usize>,
    names: (&'a str, &'a str),
    /// Its latest key.
    key: Option<&'a str>,
}

/// Calls `visit` for each word of `text`, which itself stands under `names`. Lines that are comments have none.
pub fn each_word<'a>(text: &'a str, names: (&'a str, &'a str), visit: &mut impl FnMut(Word<'a>)) {
    let mut scanner = Scanner { blocks: vec![Block { id: 0, indentation: Some(0), names, key: None }], opened: 0 };
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if !content.is_empty() && !content.starts_with('#') && !content.starts_with("//") {
            scanner.indent(line);
            scanner.line(line, start, visit);
        }
        start += line.len();
    }
}

struct Scanner<'a> {
    /// The outermost is never closed.
    blocks: Vec<Block<'a>>,
    opened: usize,
}

fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'-'..=b':' | b'@'..=b'Z' | b'_' | b'a'..=b'z')
}

impl<'a> Scanner<'a> {
    fn innermost(&mut self) -> &mut Block<'a> {
        self.blocks.last_mut().expect("the outermost is never closed")
    }

    fn names(&mut self) -> (&'a str, &'a str) {
        let block = self.innermost();
        block.key.map_or(block.names, |key| (key, block.names.0))
    }

    fn open(&mut self, indentation: Option<usize>) {
        self.opened += 1;
        let block = Block { id: self.opened, indentation, names: self.names(), key: None };
        self.blocks.push(block);
    }

    /// An item of a list is a block of its own, however far its dash is indented.
    fn indent(&mut self, line: &str) {
        let mut content = line.trim_start();
        let dash = line.len() - content.len();
        while let Some(item) = content.strip_prefix("- ") {
            content = item;
        }
        let own = line.len() - content.trim_start().len();
        while self.blocks.len() > 1 && self.innermost().indentation.is_some_and(|open| open > dash) {
            self.blocks.pop();
        }
        if self.innermost().indentation.is_some_and(|open| open < own) {
            self.open(Some(own));
        }
    }

    fn line(&mut self, line: &'a str, offset: usize, visit: &mut impl FnMut(Word<'a>)) {
        let (bytes, mut position, mut is_value) = (line.as_bytes(), 0, false);
        // A key of a command holds only for the next word.
        let mut flag = None;
        while let Some(byte) = bytes.get(position) {
            let length = bytes[position..].iter().take_while(|byte| is_in_word(**byte)).count();
            if length == 0 {
                match byte {
                    b'{' => self.open(None),
                    b'}' if self.innermost().indentation.is_none() => _ = self.blocks.pop(),
                    b'#' if position > 0 && bytes[position - 1] == b' ' => return,
                    _ => {}
                }
                position += 1;
                continue;
            }
            let (start, word, rest) = (position, &line[position..position + length], &bytes[position + length..]);
            position += length;
            let is_part = matches!(rest, [b'{' | b'$' | b'%' | b'*' | b'<', ..])
                || matches!(bytes[..start], [.., b'}' | b'$' | b'%' | b'*' | b')' | b'>']);
            if matches!(rest, [b'"' | b'\'', b':', ..]) || bytes[position - 1] == b':' && !is_part {
                if word != ":" {
                    self.innermost().key = Some(word.trim_end_matches(':'));
                }
                (is_value, flag) = (true, None);
            } else if *byte == b'-' || line[position..].trim_start().starts_with('=') {
                flag = Some(word).filter(|word| *word != "-");
            } else {
                let own = self.names();
                let names = flag.take().map_or(own, |flag| (flag, own.0));
                let (text, start, block) = (word.trim_end_matches('.'), offset + start, self.innermost().id);
                visit(Word { text, start, names, block, is_value: std::mem::take(&mut is_value), is_part });
            }
        }
    }
}
