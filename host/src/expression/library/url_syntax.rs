//! URLs as Go's `net/url` reads them. Unlike a browser, it keeps the case of a host, a default port and `..` in a path.
//!
//! Errors are in Go's words, since `format.uri().validate` gives them to the expression.

use std::fmt::Write;
use std::net::Ipv6Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

/// What Go escapes in a path.
const PATH: &AsciiSet = &all_but(b"-_.~$&+,/:;=@");
/// What it escapes in a fragment.
const FRAGMENT: &AsciiSet = &all_but(b"-_.~$&+,/:;=@?!()*");
/// What it would escape in either, but keeps if all the rest is escaped as it must be.
const TOLERATED: &[u8] = b"!'()*[]%";
const HOST_PUNCTUATION: &[u8] = b"-_.~!$&'()*+,;=:[]<>\"";
const USER_PUNCTUATION: &[u8] = b"-_.~!$&'()*+,;=:%@";

/// Two are equal if Go would spell them alike.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Url {
    pub scheme: String,
    /// What follows a scheme that no `/` follows, as in `mailto:a@example.com`.
    opaque: String,
    has_authority: bool,
    /// The name, and then the password if there is one.
    user: Vec<Vec<u8>>,
    /// With its port.
    pub host: String,
    pub escaped_path: String,
    pub query: Option<String>,
    fragment: String,
}

impl Url {
    /// Reads an absolute URL or an absolute path.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::read(text, true)?;
        let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
        Ok(Self { fragment: escaped(fragment, FRAGMENT)?, ..Self::read(rest, false)? })
    }

    /// Whether `text` can be the target of a request. There `#` is not special, and `//a` is a path.
    pub fn check_request(text: &str) -> Result<(), String> {
        Self::read(text, true).map(drop)
    }

    fn read(text: &str, is_request: bool) -> Result<Self, String> {
        if text.bytes().any(|byte| byte.is_ascii_control()) {
            return Err("net/url: invalid control character in URL".into());
        }
        match text {
            "" => return Err("empty url".into()),
            "*" => return Ok(Self { escaped_path: text.into(), ..Self::default() }),
            _ => {}
        }
        let (scheme, rest) = split_scheme(text)?;
        let (mut path, query) = rest.split_once('?').map_or((rest, None), |(path, query)| (path, Some(query)));
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), query: query.map(str::to_owned), ..Self::default() };
        if !path.starts_with('/') {
            url.opaque = path.to_owned();
            return if scheme.is_empty() { Err("invalid URI for request".into()) } else { Ok(url) };
        }
        if let Some(rest) = path.strip_prefix("//")
            && (!scheme.is_empty() || !(is_request || rest.starts_with('/')))
        {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            url.read_authority(authority)?;
            url.has_authority = !rest.is_empty();
        }
        url.escaped_path = escaped(path, PATH)?;
        Ok(url)
    }

    fn read_authority(&mut self, authority: &str) -> Result<(), String> {
        let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        self.host = read_host(host)?;
        if let Some(user) = user {
            if !user.bytes().all(|byte| byte.is_ascii_alphanumeric() || USER_PUNCTUATION.contains(&byte)) {
                return Err("net/url: invalid userinfo".into());
            }
            self.user = user.splitn(2, ':').map(unescaped).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// The host without brackets, and the port, which may be empty.
    pub fn hostname_and_port(&self) -> (&str, &str) {
        let (name, port) = match self.host.rsplit_once(':') {
            Some((name, port)) if is_port(port) => (name, port),
            _ => (self.host.as_str(), ""),
        };
        (name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name), port)
    }
}

/// The name and the value in one `name=value` of a query. Go passes over one that it cannot read.
pub(super) fn parameter(text: &str) -> Option<(String, String)> {
    if text.is_empty() || text.contains(';') {
        return None;
    }
    let read = |part: &str| Some(String::from_utf8_lossy(&unescaped(&part.replace('+', " ")).ok()?).into_owned());
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    Some((read(name)?, read(value)?))
}

/// `text` in quotation marks, as Go's errors have it.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let code = u32::from(letter);
        // Writing to a string cannot fail.
        let _ = match letter {
            '"' | '\\' => write!(quoted, "\\{letter}"),
            '\x07'..='\r' => write!(quoted, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            _ if letter.is_ascii_control() => write!(quoted, "\\x{code:02x}"),
            _ if letter.is_control() || (letter.is_whitespace() && letter != ' ') => write!(quoted, "\\u{code:04x}"),
            _ => write!(quoted, "{letter}"),
        };
    }
    quoted + "\""
}

fn split_scheme(text: &str) -> Result<(&str, &str), String> {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    match text.split_once(':') {
        Some(("", _)) => Err("missing protocol scheme".into()),
        Some((scheme, rest)) if is_scheme(scheme) => Ok((scheme, rest)),
        _ => Ok(("", text)),
    }
}

fn read_host(text: &str) -> Result<String, String> {
    let bracketed = match text.rfind('[') {
        None => {
            check_port(text.rfind(':').map_or("", |colon| &text[colon..]))?;
            return unescaped_host(text, false);
        }
        Some(0) => &text[1..],
        Some(_) => return Err("invalid IP-literal".into()),
    };
    let (inside, port) = bracketed.rsplit_once(']').ok_or("missing ']' in host")?;
    check_port(port)?;
    let (address, zone) = inside.split_at(inside.find("%25").unwrap_or(inside.len()));
    let (address, zone) = (unescaped_host(address, false)?, unescaped_host(zone, true)?);
    if address.parse::<Ipv6Addr>().is_err() || zone == "%" {
        return Err("invalid IP-literal".into());
    }
    Ok(format!("[{address}{zone}]{port}"))
}

/// `text` is empty, or should be a colon and a port.
fn check_port(text: &str) -> Result<(), String> {
    if text.is_empty() || text.strip_prefix(':').is_some_and(is_port) {
        return Ok(());
    }
    Err(format!("invalid port {} after host", quoted(text)))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// In a host only `%` and what lies beyond ASCII may be escaped. In the zone of an address it is the other way round.
fn unescaped_host(text: &str, is_zone: bool) -> Result<String, String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || HOST_PUNCTUATION.contains(&byte);
    for (position, letter) in text.char_indices() {
        if letter == '%' {
            let byte = escape_at(text, position)?;
            let may_be_escaped = if is_zone { byte == b' ' || is_plain(byte) } else { !byte.is_ascii() };
            if byte != b'%' && !may_be_escaped {
                return Err(bad_escape(text, position));
            }
        } else if letter.is_ascii() && !is_plain(letter as u8) {
            return Err(format!("invalid character {} in host name", quoted(&text[position..=position])));
        }
    }
    Ok(percent_decode_str(text).decode_utf8_lossy().into_owned())
}

/// `text` as it was written, unless it holds something that must be escaped. Then all of it is escaped afresh.
fn escaped(text: &str, set: &'static AsciiSet) -> Result<String, String> {
    let plain = unescaped(text)?;
    let may_stay = |byte: u8| TOLERATED.contains(&byte) || percent_encode(&[byte], set).all(|it| it.len() == 1);
    Ok(if text.bytes().all(may_stay) { text.to_owned() } else { percent_encode(&plain, set).to_string() })
}

fn unescaped(text: &str) -> Result<Vec<u8>, String> {
    for (position, _) in text.match_indices('%') {
        escape_at(text, position)?;
    }
    Ok(percent_decode_str(text).collect())
}

/// The byte that the escape at `position` stands for.
fn escape_at(text: &str, position: usize) -> Result<u8, String> {
    let mut byte = [0];
    let digits = text.as_bytes().get(position + 1..position + 3).unwrap_or_default();
    hex::decode_to_slice(digits, &mut byte).map_err(|_| bad_escape(text, position))?;
    Ok(byte[0])
}

fn bad_escape(text: &str, position: usize) -> String {
    format!("invalid URL escape {}", quoted(&text[position..text.ceil_char_boundary(position + 3)]))
}

/// Everything but letters, digits and `kept`.
const fn all_but(kept: &[u8]) -> AsciiSet {
    match kept {
        [] => NON_ALPHANUMERIC.add(b'%'),
        [first, rest @ ..] => all_but(rest).remove(*first),
    }
}
