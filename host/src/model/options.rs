//! Pulumi's resource options: the one table of what each may hold, and of where it can be seen.

use self::Trait::{InPolicy, InYaml, Inherited, OnComponent};

/// One of Pulumi's options.
#[derive(Debug)]
pub struct ResourceOption {
    /// Its name in Pulumi YAML, by which packs know it.
    pub name: &'static str,
    /// The number of its field in the options that the engine gives a transform.
    pub field: u32,
    /// What a pack may write into it, if anything. The others could fetch a plugin or adopt a resource.
    pub form: Option<Form>,
    /// Its key in a stack's state, if that keeps it in the same form.
    pub state_key: Option<&'static str>,
    traits: &'static [Trait],
}

/// What a writable option holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// True or false.
    Flag,
    /// A list of URNs, or of their parts.
    Aliases,
    /// A list of Pulumi's property paths.
    PropertyPaths,
    /// A list of top-level keys.
    OutputNames,
    /// A duration for each operation.
    Timeouts,
    /// A provider resource.
    Provider,
    /// A list of resources.
    Resources,
}

/// Something that is true of only some options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// A YAML program can set it.
    InYaml,
    /// The engine shows it to a policy.
    InPolicy,
    /// The engine hands it down from a parent.
    Inherited,
    /// Writing it on a component has an effect.
    OnComponent,
}

const fn option(
    name: &'static str,
    field: u32,
    form: Option<Form>,
    state_key: Option<&'static str>,
    traits: &'static [Trait],
) -> ResourceOption {
    ResourceOption { name, field, form, state_key, traits }
}

/// Every option that inlay knows. The engine drops `aliases` from state once it has followed them.
#[rustfmt::skip]
pub static OPTIONS: [ResourceOption; 20] = [
    option("protect",                  2, Some(Form::Flag),          Some("protect"),                 &[InYaml, InPolicy, Inherited, OnComponent]),
    option("retainOnDelete",          10, Some(Form::Flag),          Some("retainOnDelete"),          &[InYaml, Inherited, OnComponent]),
    option("aliases",                  6, Some(Form::Aliases),       None,                            &[InYaml, InPolicy, OnComponent]),
    option("deleteBeforeReplace",     12, Some(Form::Flag),          None,                            &[InYaml, InPolicy]),
    option("ignoreChanges",            3, Some(Form::PropertyPaths), Some("ignoreChanges"),           &[InYaml, InPolicy]),
    option("replaceOnChanges",         4, Some(Form::PropertyPaths), Some("replaceOnChanges"),        &[InYaml]),
    option("additionalSecretOutputs", 13, Some(Form::OutputNames),   Some("additionalSecretOutputs"), &[InYaml, InPolicy]),
    option("customTimeouts",           8, Some(Form::Timeouts),      Some("customTimeouts"),          &[InYaml, InPolicy]),
    option("provider",                 7, Some(Form::Provider),      Some("provider"),                &[InYaml]),
    option("dependsOn",                1, Some(Form::Resources),     Some("dependencies"),            &[InYaml]),
    option("deletedWith",             11, None,                      Some("deletedWith"),             &[InYaml, Inherited]),
    option("hideDiffs",               18, None,                      None,                            &[InYaml]),
    option("hooks",                   16, None,                      None,                            &[]),
    option("import",                  17, None,                      Some("importID"),                &[InYaml]),
    option("pluginChecksums",         15, None,                      None,                            &[]),
    option("pluginDownloadURL",        9, None,                      None,                            &[InYaml]),
    option("providers",               14, None,                      None,                            &[InYaml]),
    option("replaceWith",             19, None,                      Some("replaceWith"),             &[InYaml]),
    option("replacementTrigger",      20, None,                      Some("replacementTrigger"),      &[InYaml]),
    option("version",                  5, None,                      None,                            &[InYaml]),
];

impl ResourceOption {
    /// The option called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.name == name)
    }

    /// Whether `wanted` is true of it.
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}

/// Some of the [`OPTIONS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptionSet(u32);

impl OptionSet {
    /// Those for which `test` holds.
    pub fn matching(test: impl Fn(&ResourceOption) -> bool) -> Self {
        let mut bits = 0;
        for (position, option) in OPTIONS.iter().enumerate() {
            bits |= u32::from(test(option)) << position;
        }
        Self(bits)
    }

    /// Whether it holds none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it holds the option called `name`.
    pub fn contains(self, name: &str) -> bool {
        !self.only(name).is_empty()
    }

    /// The part of it that is the option called `name`.
    #[must_use]
    pub fn only(self, name: &str) -> Self {
        if self.is_empty() {
            return self;
        }
        Self(self.0 & Self::matching(|option| option.name == name).0)
    }

    /// Adds those of `other`.
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Their names, in the table's order.
    pub fn names(self) -> Vec<&'static str> {
        let held = OPTIONS.iter().enumerate().filter(|(position, _)| self.0 >> position & 1 == 1);
        held.map(|(_, option)| option.name).collect()
    }
}

/// The seconds in a duration, if Go's `time.ParseDuration` takes it. The engine reads timeouts with that.
pub fn seconds_in(duration: &str) -> Option<f64> {
    if duration == "0" {
        return Some(0.0);
    }
    let in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let (mut rest, mut seconds) = (duration, 0.0);
    loop {
        let (number, tail) = rest.split_at(rest.find(|letter| !in_number(letter))?);
        let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
        let unit = match unit {
            "ns" => 1e-9,
            "us" | "µs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * unit;
        if tail.is_empty() {
            return Some(seconds);
        }
        rest = tail;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_what_it_was_given() {
        let inherited = OptionSet::matching(|option| option.has(Inherited));
        assert_eq!(inherited.names(), ["protect", "retainOnDelete", "deletedWith"]);
        assert!(inherited.contains("deletedWith") && !inherited.contains("version") && !inherited.contains("other"));
    }

    #[test]
    fn durations_are_read_as_go_reads_them() {
        for (text, seconds) in [("0", 0.0), ("5m", 300.0), ("1h30m", 5400.0), ("1.5s", 1.5), ("250ms", 0.25)] {
            assert_eq!(seconds_in(text), Some(seconds), "{text}");
        }
        for text in ["", "5", "m", "5 m", "5m3", "1d", "1..2s"] {
            assert_eq!(seconds_in(text), None, "{text}");
        }
    }
}
