//! Kubernetes' library for semantic versions.

use std::cmp::Ordering;

use semver::Version;

use super::function::Function;
use super::special::{is_not, special_at, text_at, value_of};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Special, VALUE_BYTES};

pub(super) const TYPE: &str = "kubernetes.Semver";

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("semver(TEXT[, NORMALIZE])", |_, arguments, meter| match read(arguments, meter)? {
        Some(version) => value_of(version, meter),
        None => Err(is_not(text_at(arguments, 0, meter)?, "a semantic version, such as `1.2.3`")),
    }),
    Function::new("isSemver(TEXT[, NORMALIZE])", |_, arguments, meter| Ok(read(arguments, meter)?.is_some().into())),
    // As on the API server, a part too great for an `int` wraps around.
    Function::new("SEMVER.major()", |_, arguments, _| Ok(CelValue::Int(version(arguments)?.major as i64))),
    Function::new("SEMVER.minor()", |_, arguments, _| Ok(CelValue::Int(version(arguments)?.minor as i64))),
    Function::new("SEMVER.patch()", |_, arguments, _| Ok(CelValue::Int(version(arguments)?.patch as i64))),
    Function::new("SEMVER.isGreaterThan(SEMVER)", |_, arguments, meter| Ok(order(arguments, meter)?.is_gt().into())),
    Function::new("SEMVER.isLessThan(SEMVER)", |_, arguments, meter| Ok(order(arguments, meter)?.is_lt().into())),
    Function::new("SEMVER.compareTo(SEMVER)", |_, arguments, meter| Ok(CelValue::Int(order(arguments, meter)? as i64))),
];

impl Special for Version {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special().is_some_and(|other| self.cmp_precedence(other).is_eq())
    }
}

/// The version in the first argument, if it is one.
fn read(arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<Option<Version>, Fault> {
    let text = text_at(arguments, 0, meter)?;
    meter.allocate(VALUE_BYTES + 3 * text.len())?;
    match arguments.get(1) {
        None | Some(CelValue::Bool(false)) => Ok(parse(text)),
        Some(CelValue::Bool(true)) => Ok(parse(&normalized(text))),
        Some(_) => Err(Fault::OtherTypes),
    }
}

/// Unlike the crate, the server wants each number of a pre-release to fit in 64 bits.
fn parse(text: &str) -> Option<Version> {
    let version = Version::parse(text).ok()?;
    let is_too_great = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<u64>().is_err();
    (version.pre.is_empty() || !version.pre.split('.').any(is_too_great)).then_some(version)
}

/// `text` without a `v` or leading zeros, and with a zero for each part that it lacks.
fn normalized(text: &str) -> String {
    let mut written = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let parts = [(); 3].map(|()| {
        let part = written.next().unwrap_or("0");
        if part.len() < 2 {
            return part.to_owned();
        }
        let rest = part.trim_start_matches('0');
        if rest.starts_with(|letter: char| letter.is_ascii_digit()) { rest.to_owned() } else { format!("0{rest}") }
    });
    parts.join(".")
}

fn version(arguments: &[CelValue]) -> Result<&Version, Fault> {
    special_at(arguments, 0)
}

fn order(arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<Ordering, Fault> {
    let (ours, theirs) = (version(arguments)?, special_at::<Version>(arguments, 1)?);
    meter.scan(ours.pre.len() + theirs.pre.len())?;
    Ok(ours.cmp_precedence(theirs))
}
