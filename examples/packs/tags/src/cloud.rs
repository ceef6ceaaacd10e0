//! What each cloud allows in a tag.

/// A cloud, as far as its tags differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cloud {
    Aws,
    Azure,
    Google,
}

impl Cloud {
    pub fn of(type_token: &str) -> Self {
        match type_token.split(':').next() {
            Some("gcp") => Self::Google,
            Some("azure-native") => Self::Azure,
            _ => Self::Aws,
        }
    }

    /// Whether it takes two keys for one.
    pub fn is_same_key(self, one: &str, other: &str) -> bool {
        one == other || self == Self::Azure && one.to_lowercase() == other.to_lowercase()
    }

    /// The most tags on one resource.
    pub fn most_tags(self) -> usize {
        if self == Self::Google { 64 } else { 50 }
    }

    /// Why it refuses `key`, if it does. Some services allow less.
    pub fn objection_to_key(self, key: &str) -> Option<&'static str> {
        let length = key.chars().count();
        let (is_refused, rule) = match self {
            Self::Aws => (
                length > 128 || key.to_lowercase().starts_with("aws:"),
                "a key has 1 to 128 characters, and does not start with `aws:`",
            ),
            Self::Azure => (
                length > 512 || key.contains(['<', '>', '%', '&', '\\', '?', '/']),
                "a key has 1 to 512 characters, and none of `<>%&\\?/`",
            ),
            Self::Google => (
                !is_label(key) || !key.starts_with(char::is_alphabetic),
                "a key starts with a letter, and has up to 63 small letters, digits, `_` and `-`",
            ),
        };
        (is_refused || length == 0).then_some(rule)
    }

    /// Why it refuses `value`, if it does.
    pub fn objection_to_value(self, value: &str) -> Option<&'static str> {
        match self {
            Self::Google => (!is_label(value)).then_some("a value has up to 63 small letters, digits, `_` and `-`"),
            _ => (value.chars().count() > 256).then_some("a value has up to 256 characters"),
        }
    }
}

/// Google takes the letters of any script, but no capitals.
fn is_label(text: &str) -> bool {
    let is_allowed = |it: char| it.is_alphanumeric() && !it.is_uppercase() || it == '_' || it == '-';
    text.chars().count() <= 63 && text.chars().all(is_allowed)
}
