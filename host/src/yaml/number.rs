//! Numbers as go-yaml reads them. `helm-release` links to this file.

use serde_json::Number;

/// The finite number that an unquoted scalar stands for, if it is one.
pub fn parse(text: &str) -> Option<Number> {
    let bytes = text.as_bytes();
    match bytes.first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        // After a leading point, go-yaml takes an underscore only between two digits.
        b'.' if !text.ends_with('_') && bytes.windows(2).all(underscore_adjoins_digit) => {}
        _ => return None,
    }
    let digits = text.replace('_', "");
    // go-yaml takes a sign after `0b` as well.
    let signed_binary = || i64::from_str_radix(digits.strip_prefix("0b")?, 2).ok().map(Number::from);
    integer(&digits).or_else(signed_binary).or_else(|| Number::from_f64(digits.parse().ok()?))
}

fn underscore_adjoins_digit(pair: &[u8]) -> bool {
    !pair.contains(&b'_') || pair.iter().any(u8::is_ascii_digit)
}

/// An integer in Go's notation, where a leading zero means octal.
fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    match text.as_bytes().first() {
        Some(b'-') => 0_i64.checked_sub_unsigned(magnitude).map(Number::from),
        Some(b'+') => i64::try_from(magnitude).ok().map(Number::from),
        _ => Some(magnitude.into()),
    }
}

/// The text that Kubernetes and Helm make of a number that is a key.
pub fn as_key(number: &Number) -> String {
    match number.as_f64() {
        Some(float) if number.is_f64() => spell_float(float as f32),
        _ => number.to_string(),
    }
}

/// Go's shortest `%g`.
fn spell_float(float: f32) -> String {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => if float < 0.0 { "-.inf" } else { ".inf" }.to_owned(),
    }
}
