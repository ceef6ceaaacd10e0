//! `pulumi.requiredVersion`, the range of versions of the Pulumi CLI that a program will run under.

use semver::Version;

use super::expression::Expressions;
use super::record;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Path;

/// The Pulumi that a preview stands in for.
const FOLLOWED: Version = Version::new(3, 277, 0);

/// Refuses a range that no Pulumi 3 is in. If only another than the followed one is, a preview cannot tell.
pub(super) fn check(expressions: &Expressions<'_>) -> Result<(), Diagnostic> {
    let document = &expressions.program.document;
    let Some((section, settings)) = record::entry(document.value(), "pulumi") else { return Ok(()) };
    let Some((key, written)) = record::entry(settings, "requiredVersion") else { return Ok(()) };
    let path = Path::from_iter([section, key]);
    let value = expressions.evaluate(written, &path)?;
    if value.is_unknown() && expressions.unevaluated.has_function() || value.as_text() == Some("") {
        return Ok(());
    }
    let Some(range) = value.as_text().filter(|_| !value.is_secret()).and_then(Range::parse) else {
        let wrong = Diagnostic::new(format!("`{key}` must be a range of versions"));
        return Err(wrong.hint("write it like `>=3.200.0 <4.0.0`").at(document.locate(&path)));
    };
    if !range.holds_any_of_major(FOLLOWED.major) {
        let unmet = Diagnostic::new(format!("no version of Pulumi {} meets `{key}`", FOLLOWED.major));
        return Err(unmet.at(document.locate(&path)));
    }
    if !range.holds(&FOLLOWED) {
        expressions.unevaluated.add("pulumi version", path, &[]);
    }
    Ok(())
}

/// Alternatives, each of conditions that must all hold. The syntax is that of Go's `blang/semver`.
struct Range(Vec<Vec<Condition>>);

/// A comparison with the versions from `first` up to `after`, which are several if it ends in `.x`.
struct Condition {
    takes_earlier: bool,
    takes_same: bool,
    takes_later: bool,
    first: Version,
    after: Version,
}

impl Range {
    fn parse(text: &str) -> Option<Self> {
        let mut alternatives = Vec::new();
        for alternative in text.split(" || ") {
            let (mut conditions, mut pending) = (Vec::new(), String::new());
            // A space may follow an operator.
            for word in alternative.split_whitespace() {
                pending += word;
                if !pending.ends_with(['<', '>', '=']) {
                    conditions.push(Condition::parse(&std::mem::take(&mut pending))?);
                }
            }
            if conditions.is_empty() || !pending.is_empty() {
                return None;
            }
            alternatives.push(conditions);
        }
        Some(Self(alternatives))
    }

    fn holds(&self, version: &Version) -> bool {
        self.0.iter().any(|conditions| conditions.iter().all(|condition| condition.holds(version)))
    }

    /// If any version is in the range, so is the first of all or one at which a condition starts to hold.
    fn holds_any_of_major(&self, major: u64) -> bool {
        let first = Version::new(major, 0, 0);
        self.0.iter().any(|conditions| {
            let mut edges = conditions.iter().flat_map(|it| [&it.first, &it.after]).chain([&first]);
            edges.any(|edge| edge.major == major && conditions.iter().all(|condition| condition.holds(edge)))
        })
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let (operator, written) = text.split_at(text.find(|letter: char| letter.is_ascii_digit())?);
        let (takes_earlier, takes_same, takes_later) = match operator {
            "" | "=" | "==" => (false, true, false),
            "!" | "!=" => (true, false, true),
            "<" => (true, false, false),
            "<=" => (true, true, false),
            ">" => (false, false, true),
            ">=" => (false, true, true),
            _ => return None,
        };
        let (first, after) = match written.split('.').collect::<Vec<_>>()[..] {
            [major, "x"] => {
                let major: u64 = major.parse().ok()?;
                (Version::new(major, 0, 0), Version::new(major.checked_add(1)?, 0, 0))
            }
            [major, minor, "x"] => {
                let (major, minor): (u64, u64) = (major.parse().ok()?, minor.replace('x', "0").parse().ok()?);
                (Version::new(major, minor, 0), Version::new(major, minor.checked_add(1)?, 0))
            }
            _ => {
                let first = Version::parse(written).ok()?;
                // A release comes after its pre-releases.
                let patch = if first.pre.is_empty() { first.patch.checked_add(1)? } else { first.patch };
                let after = Version::new(first.major, first.minor, patch);
                (first, after)
            }
        };
        Some(Self { takes_earlier, takes_same, takes_later, first, after })
    }

    fn holds(&self, version: &Version) -> bool {
        if version.cmp_precedence(&self.first).is_lt() {
            self.takes_earlier
        } else if *version < self.after {
            self.takes_same
        } else {
            self.takes_later
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_the_followed_version_or_another_or_none() {
        for (text, holds_followed, holds_any) in [
            (">= 3.200.0 <4.0.0", true, true),
            ("3.x", true, true),
            ("<=3.277.x", true, true),
            ("<3.0.0 || 3.277.0", true, true),
            (">3.277.0-alpha", true, true),
            (">3.277.0", false, true),
            ("!3.277.0", false, true),
            ("<3.1.0", false, true),
            (">3.x", false, false),
            ("<3.0.0", false, false),
            (">3.5.0 <3.5.1", false, false),
        ] {
            let range = Range::parse(text).unwrap();
            assert_eq!((range.holds(&FOLLOWED), range.holds_any_of_major(3)), (holds_followed, holds_any), "{text}");
        }
    }

    #[test]
    fn other_syntaxes_are_no_range() {
        for text in ["^3.0.0", ">=3.200", "v3.0.0", ">=3.0.0, <4.0.0", "3.0.0 ||", ">=", "latest"] {
            assert!(Range::parse(text).is_none(), "{text}");
        }
    }
}
