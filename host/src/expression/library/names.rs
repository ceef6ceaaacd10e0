//! Kubernetes' rules for names and labels. Each gives the API server's own complaints, which an expression can read.

use std::sync::OnceLock;

use regex::bytes::Regex;

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// What a name must look like, and what the server says of one that does not.
struct Shape {
    pattern: &'static str,
    rule: &'static str,
    examples: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

static LABEL_1123: Shape = Shape::new(
    "[a-z0-9]([-a-z0-9]*[a-z0-9])?",
    "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', \
     and must start and end with an alphanumeric character",
    &["my-name", "123-abc"],
);
static SUBDOMAIN: Shape = Shape::new(
    r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
    "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', \
     and must start and end with an alphanumeric character",
    &["example.com"],
);
static LABEL_1035: Shape = Shape::new(
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', \
     start with an alphabetic character, and end with an alphanumeric character",
    &["my-name", "abc-123"],
);
static NAME_PART: Shape = Shape::new(
    "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]",
    "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character",
    &["MyName", "my.name", "123-abc"],
);
static LABEL_VALUE: Shape = Shape::new(
    "(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?",
    "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', \
     and must start and end with an alphanumeric character",
    &["MyValue", "my_value", "12345"],
);

impl Shape {
    const fn new(pattern: &'static str, rule: &'static str, examples: &'static [&'static str]) -> Self {
        Self { pattern, rule, examples, compiled: OnceLock::new() }
    }

    fn fits(&self, name: &[u8]) -> bool {
        let compile = || Regex::new(&format!("^{}$", self.pattern)).expect("the patterns above are valid");
        self.compiled.get_or_init(compile).is_match(name)
    }

    fn complaint(&self) -> String {
        let examples = self.examples.join("',  or '");
        format!("{} (e.g. '{examples}', regex used for validation is '{}')", self.rule, self.pattern)
    }

    fn complaints(&self, name: &[u8], max_length: usize) -> Vec<String> {
        let mut complaints = Vec::new();
        if name.len() > max_length {
            complaints.push(format!("must be no more than {max_length} characters"));
        }
        if !self.fits(name) {
            complaints.push(self.complaint());
        }
        complaints
    }
}

pub(super) fn dns_1123_label(name: &[u8]) -> Vec<String> {
    let mut complaints = LABEL_1123.complaints(name, MAX_LABEL);
    if name.contains(&b'.') && SUBDOMAIN.fits(name) {
        complaints.pop();
        complaints.push("must not contain dots".into());
    }
    complaints
}

pub(super) fn dns_1123_subdomain(name: &[u8]) -> Vec<String> {
    SUBDOMAIN.complaints(name, MAX_SUBDOMAIN)
}

pub(super) fn dns_1035_label(name: &[u8]) -> Vec<String> {
    LABEL_1035.complaints(name, MAX_LABEL)
}

pub(super) fn label_value(value: &str) -> Vec<String> {
    LABEL_VALUE.complaints(value.as_bytes(), MAX_LABEL)
}

/// The key of a label or an annotation, such as `example.com/name`.
pub(super) fn qualified_name(text: &str) -> Vec<String> {
    const EMPTY: &str = "must be non-empty";
    let (of_prefix, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a qualified name {} {prefix}", NAME_PART.complaint())];
        }
        Some(("", name)) => (vec![EMPTY.into()], name),
        Some((prefix, name)) => (dns_1123_subdomain(prefix.as_bytes()), name),
    };
    let mut of_name = NAME_PART.complaints(name.as_bytes(), MAX_LABEL);
    if name.is_empty() {
        of_name.insert(0, EMPTY.into());
    }
    let of_prefix = of_prefix.iter().map(|complaint| format!("prefix part {complaint}"));
    of_prefix.chain(of_name.iter().map(|complaint| format!("name part {complaint}"))).collect()
}

/// What the server checks in place of a `generateName`. It puts one letter for a final dash and the byte before that.
pub(super) fn completed(prefix: &str) -> Vec<u8> {
    match prefix.as_bytes() {
        [start @ .., _, b'-'] => [start, b"a"].concat(),
        whole => whole.to_vec(),
    }
}
