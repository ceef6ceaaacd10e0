//! The characters of a pattern, and its classes of them. In RE2 `\d`, `\s` and `\w` are ASCII, and classes do not nest.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// The most Unicode classes and wide ranges in one pattern. Each takes kilobytes, and milliseconds if case is ignored.
const MAX_WIDE_CLASSES: usize = 32;
const WIDE_RANGE: usize = 1 << 12;

/// The classes that are written as `[:alpha:]`, each as the first and last characters of its ranges.
const POSIX_CLASSES: [(&str, &str); 14] = [
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("ascii", "\0\x7f"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("word", "09AZ__az"),
    ("xdigit", "09AFaf"),
];

/// What is left of a pattern.
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    wide_classes: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(pattern: &'a str) -> Self {
        Self { rest: pattern, wide_classes: 0 }
    }

    pub fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    /// Passes over `start`, if that comes next.
    pub fn take(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// One character, which may be escaped. Only within a class can the pattern have ended.
    pub fn letter(&mut self) -> Result<char, String> {
        if !self.take("\\") {
            return Ok(self.next().ok_or("lacks a `]`")?);
        }
        let octal_digits = self.rest.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
        if octal_digits > 1 || self.rest.starts_with('0') {
            return self.code(octal_digits, 8);
        }
        Ok(match self.next().ok_or("ends in a backslash")? {
            'a' => '\x07',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'x' if self.take("{") => {
                let letter = self.code(self.rest.find('}').unwrap_or_default(), 16)?;
                self.take("}");
                letter
            }
            'x' => self.code(2, 16)?,
            sign if sign.is_ascii() && !sign.is_ascii_alphanumeric() => sign,
            other => return Err(format!("has the escape `\\{other}`, which RE2 lacks")),
        })
    }

    /// The character whose number the next `length` digits give.
    fn code(&mut self, length: usize, radix: u32) -> Result<char, String> {
        let (digits, rest) = self.rest.split_at_checked(length).unwrap_or_default();
        self.rest = rest;
        match u32::from_str_radix(digits, radix).ok().and_then(char::from_u32) {
            Some(letter) if !digits.starts_with('+') => Ok(letter),
            _ => Err("has a `\\x` that names no character".to_owned()),
        }
    }

    /// The class after a `[`.
    pub fn bracketed(&mut self, ignores_case: bool) -> Result<ClassUnicode, String> {
        let (is_negated, mut ranges) = (self.take("^"), Vec::new());
        // A `]` that comes first is itself.
        loop {
            ranges.extend_from_slice(self.member(ignores_case)?.ranges());
            if self.take("]") {
                return Ok(adjusted(ClassUnicode::new(ranges), false, is_negated));
            }
        }
    }

    fn member(&mut self, ignores_case: bool) -> Result<ClassUnicode, String> {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            let plain = name.strip_prefix('^').unwrap_or(name);
            let known = POSIX_CLASSES.iter().find(|(known, _)| *known == plain);
            let (_, ends) = known.ok_or_else(|| format!("has the class `[:{name}:]`, which RE2 lacks"))?;
            return Ok(adjusted(ascii(ends), ignores_case, plain != name));
        }
        if let Some(class) = self.escaped_class(ignores_case)? {
            return Ok(class);
        }
        let first = self.letter()?;
        let last = if !self.rest.starts_with("-]") && self.take("-") { self.letter()? } else { first };
        if last < first {
            return Err("has a range that runs backwards".to_owned());
        }
        let range = ClassUnicodeRange::new(first, last);
        if ignores_case && range.len() > WIDE_RANGE {
            self.count_wide_class()?;
        }
        Ok(adjusted(ClassUnicode::new([range]), ignores_case, false))
    }

    /// `\d`, `\pL` or the like, if that comes next. A capital stands for all other characters.
    pub fn escaped_class(&mut self, ignores_case: bool) -> Result<Option<ClassUnicode>, String> {
        let [b'\\', sign, ..] = self.rest.as_bytes() else { return Ok(None) };
        let mut is_negated = sign.is_ascii_uppercase();
        if !b"dswp".contains(&sign.to_ascii_lowercase()) {
            return Ok(None);
        }
        self.rest = &self.rest[2..];
        let class = match sign.to_ascii_lowercase() {
            b'd' => ascii("09"),
            b's' => ascii("\t\n\x0c\r  "),
            b'w' => ascii("09AZ__az"),
            _ => {
                self.count_wide_class()?;
                let name;
                (name, self.rest) = match self.rest.strip_prefix('{') {
                    Some(rest) => rest.split_once('}').ok_or("lacks a `}`")?,
                    None => self.rest.split_at(self.rest.ceil_char_boundary(1)),
                };
                is_negated ^= name.starts_with('^');
                let class = unicode(name.strip_prefix('^').unwrap_or(name));
                class.ok_or_else(|| format!("has the class `\\p{{{name}}}`, which RE2 lacks"))?
            }
        };
        Ok(Some(adjusted(class, ignores_case, is_negated)))
    }

    fn count_wide_class(&mut self) -> Result<(), String> {
        self.wide_classes += 1;
        if self.wide_classes > MAX_WIDE_CLASSES {
            return Err(format!("has more than {MAX_WIDE_CLASSES} Unicode classes"));
        }
        Ok(())
    }
}

pub(super) fn single(letter: char, ignores_case: bool) -> ClassUnicode {
    adjusted(ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]), ignores_case, false)
}

fn adjusted(mut class: ClassUnicode, ignores_case: bool, is_negated: bool) -> ClassUnicode {
    if ignores_case {
        class.case_fold_simple();
    }
    if is_negated {
        class.negate();
    }
    class
}

fn ascii(ends: &str) -> ClassUnicode {
    ClassUnicode::new(ends.as_bytes().chunks(2).map(|ends| ClassUnicodeRange::new(ends[0].into(), ends[1].into())))
}

/// A general category or a script. RE2 has no other properties.
fn unicode(name: &str) -> Option<ClassUnicode> {
    let parse = |property| regex_syntax::parse(&format!(r"\p{{{property}={name}}}")).ok();
    match parse("gc").or_else(|| parse("sc"))?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => Some(single(str::from_utf8(&only.0).ok()?.chars().next()?, false)),
        _ => None,
    }
}
