//! A protobuf message as a run of fields, which can be copied without being understood.

use prost::encoding::{WireType, decode_key, decode_varint, encode_key, encode_varint};

/// One field of a message.
pub struct Field<'a> {
    pub number: u32,
    /// Its content, without the key or a length.
    pub content: &'a [u8],
    /// All of it.
    pub raw: &'a [u8],
}

/// The fields of a message, up to the first that is malformed.
pub struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    /// Whether everything has been read, so that nothing was malformed.
    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    #[inline]
    fn next(&mut self) -> Option<Field<'a>> {
        match *self.0 {
            [] => None,
            // Nearly every field of a property has a key and a length of one byte each.
            [key @ 8..0x80, length @ ..0x80, ..] if key & 7 == WireType::LengthDelimited as u8 => {
                let raw;
                (raw, self.0) = self.0.split_at_checked(2 + usize::from(length))?;
                Some(Field { number: u32::from(key >> 3), content: &raw[2..], raw })
            }
            _ => self.next_of_any_size(),
        }
    }
}

impl<'a> Fields<'a> {
    fn next_of_any_size(&mut self) -> Option<Field<'a>> {
        let mut rest = self.0;
        let (number, wire_type) = decode_key(&mut rest).ok()?;
        let length = match wire_type {
            WireType::Varint => rest.iter().position(|byte| byte & 0x80 == 0)? + 1,
            WireType::SixtyFourBit => 8,
            WireType::ThirtyTwoBit => 4,
            WireType::LengthDelimited => usize::try_from(decode_varint(&mut rest).ok()?).ok()?,
            WireType::StartGroup | WireType::EndGroup => return None,
        };
        let (content, rest) = rest.split_at_checked(length)?;
        let raw = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        Some(Field { number, content, raw })
    }
}

/// Appends a field that holds text, bytes or a message.
pub fn put(message: &mut Vec<u8>, number: u32, content: &[u8]) {
    encode_key(number, WireType::LengthDelimited, message);
    encode_varint(content.len() as u64, message);
    message.extend_from_slice(content);
}
