//! Files and pipes as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::memory;
use crate::base::diagnostic::{Diagnostic, Location};

/// The largest input that is read.
const MAX_INPUT_BYTES: u64 = 512 << 20;

/// Reads a file as [`decode`] does.
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    read_text_as(&path.display().to_string(), path)
}

/// As [`read_text`], but messages call the file `name`.
pub fn read_text_as(name: &str, path: &Path) -> Result<String, Diagnostic> {
    let file = File::open(path).map_err(|error| Diagnostic::unreadable(Path::new(name), &error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    decode_within(name, file, size, limit())
}

/// Reads UTF-8 as it is, or converts UTF-16 that starts with a byte order mark.
pub fn decode(name: &str, reader: impl Read) -> Result<String, Diagnostic> {
    decode_within(name, reader, 0, limit())
}

fn limit() -> u64 {
    MAX_INPUT_BYTES.min(memory::most_input_bytes())
}

/// `size` is what the input is known to have at least.
fn decode_within(name: &str, mut reader: impl Read, size: u64, limit: u64) -> Result<String, Diagnostic> {
    if size > limit {
        return Err(too_large(name, limit));
    }
    let unreadable = |error| Diagnostic::unreadable(Path::new(name), &error);
    let mut bytes = Vec::with_capacity(size as usize);
    reader.by_ref().take(4).read_to_end(&mut bytes).map_err(unreadable)?;
    match bytes.as_slice() {
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => {
            return Err(Diagnostic::new(format_args!("`{name}` is UTF-32")).hint("save it as UTF-8"));
        }
        [0x1f, 0x8b, ..] => {
            return Err(Diagnostic::new(format_args!("`{name}` is compressed")).hint("unpack it with `gunzip`"));
        }
        [0, ..] | [_, 0, ..] => {
            let binary = Diagnostic::new("this is not text, or it is UTF-16 without a byte order mark");
            return Err(binary.at(Location::new(name, 1, 1)).hint("save it as UTF-8"));
        }
        _ => {}
    }
    reader.by_ref().take(limit - bytes.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    // The byte too many goes elsewhere, where it cannot double the buffer.
    if bytes.len() as u64 == limit && reader.read(&mut [0]).map_err(unreadable)? > 0 {
        return Err(too_large(name, limit));
    }
    match bytes.as_slice() {
        [0xff, 0xfe, units @ ..] => from_utf16(name, units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => from_utf16(name, units, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = error.as_bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid());
            invalid(name, "UTF-8", valid)
        }),
    }
}

fn from_utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Diagnostic> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for letter in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(letter.map_err(|_| invalid(name, "UTF-16", &text))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(invalid(name, "UTF-16", &text)) }
}

fn invalid(name: &str, encoding: &str, valid: &str) -> Diagnostic {
    Diagnostic::new(format_args!("the text is not valid {encoding}"))
        .at(Location::of(name, valid, &(valid.len()..valid.len())))
        .hint("save it as UTF-8")
}

fn too_large(name: &str, limit: u64) -> Diagnostic {
    let hint = if limit < MAX_INPUT_BYTES { ", or raise `ulimit -v`" } else { "" };
    Diagnostic::new(format_args!("`{name}` is larger than {} MiB", limit >> 20))
        .hint(format_args!("split it into several inputs{hint}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_limit_holds_from_both_sides() {
        let limit = 1 << 20;
        assert!(decode_within("in", std::io::repeat(b'a').take(limit), 0, limit).is_ok());
        assert_eq!(
            decode_within("in", std::io::repeat(b'a'), 0, limit).unwrap_err().cause(),
            "`in` is larger than 1 MiB"
        );
    }

    #[test]
    fn utf16_is_converted() {
        let units = || "\u{feff}a: é😀\r\n".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        assert_eq!(decode("in", &little[..]).unwrap(), "a: é😀\r\n");
        assert_eq!(decode("in", &big[..]).unwrap(), "a: é😀\r\n");
        assert_eq!(decode("in", &big[..5]).unwrap_err().cause(), "the text is not valid UTF-16");
    }

    #[test]
    fn a_bad_byte_is_located() {
        let error = decode("in", &b"a: 1\nb: caf\xe9\n"[..]).unwrap_err();
        assert_eq!(error.location().unwrap().to_string(), "in:2:7");
    }
}
