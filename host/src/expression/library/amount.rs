//! The number that a quantity stands for, kept as apimachinery's `resource.Quantity` keeps it.
//!
//! How a quantity was written shows through: `1000m` is no integer to the API server, and neither is `1.5Gi`.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

/// The longest quantity, in bytes. The API server has no such limit, and can spend minutes on a long number.
pub(super) const MAX_TEXT: usize = 1000;
/// The most bits that the digits of an amount may take. It is enough for any text within [`MAX_TEXT`].
const MAX_BITS: u64 = 4096;
/// A power of ten that is greater than any digits.
const MAX_SHIFT: u32 = 1300;
/// The exponent of the smallest amount. Anything finer is rounded away from zero.
const NANO: i64 = -9;

const DECIMAL_SUFFIXES: [(&str, i64); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];
const BINARY_SUFFIXES: [(&str, usize); 6] = [("Ki", 10), ("Mi", 20), ("Gi", 30), ("Ti", 40), ("Pi", 50), ("Ei", 60)];

/// `digits` times ten to the power of `exponent`.
#[derive(Clone)]
pub(super) struct Amount {
    digits: BigInt,
    exponent: i64,
    /// Whether the server holds the digits in 64 bits. Only such an amount can be an integer to it.
    is_small: bool,
}

pub(super) enum Unfit {
    Malformed,
    /// It may be a quantity, but takes more digits than are allowed.
    TooLong,
}

enum Suffix {
    PowerOfTen(i64),
    PowerOfTwo(usize),
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        if let Some((_, power)) = DECIMAL_SUFFIXES.iter().find(|(suffix, _)| *suffix == text) {
            return Some(Self::PowerOfTen(*power));
        }
        if let Some((_, power)) = BINARY_SUFFIXES.iter().find(|(suffix, _)| *suffix == text) {
            return Some(Self::PowerOfTwo(*power));
        }
        // The server reads 64 bits and keeps the lower 32.
        let power = text.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32;
        Some(Self::PowerOfTen(power.into()))
    }

    /// The server's estimate, from the counts of digits around the point, of whether 64 bits will do.
    fn keeps_small(&self, whole: usize, fraction: usize) -> bool {
        match self {
            Self::PowerOfTen(power) => whole + fraction <= 18 && power - fraction as i64 >= NANO,
            Self::PowerOfTwo(power) => fraction == 0 && whole + power * 3 / 10 <= 14,
        }
    }
}

impl Amount {
    pub fn parse(text: &str) -> Result<Self, Unfit> {
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let suffix = Suffix::parse(rest).ok_or(Unfit::Malformed)?;
        let is_small = suffix.keeps_small(whole.trim_start_matches('0').len().max(1), fraction.len());
        // To the server `Ki` and `.` are zero, but only where it takes the short way.
        if text.is_empty() || (whole.is_empty() && fraction.is_empty() && !is_small) {
            return Err(Unfit::Malformed);
        }
        if text.len() > MAX_TEXT {
            return Err(Unfit::TooLong);
        }
        let digits = format!("0{whole}{fraction}").parse().map_err(|_| Unfit::Malformed)?;
        let mut amount = Self { digits, exponent: -(fraction.len() as i64), is_small };
        match suffix {
            Suffix::PowerOfTen(power) => amount.exponent += power,
            Suffix::PowerOfTwo(power) => amount.digits <<= power,
        }
        if !is_small && amount.sign() != 0 {
            amount = amount.in_nanos().ok_or(Unfit::TooLong)?;
        }
        let greatest = Self { is_small: false, ..i64::MAX.into() };
        if matches!(suffix, Suffix::PowerOfTwo(_)) && amount.compare(&greatest).is_gt() {
            amount = greatest;
        }
        Ok(if text.starts_with('-') { amount.negated() } else { amount })
    }

    /// A positive amount, rounded up.
    fn in_nanos(&self) -> Option<Self> {
        let digits = if self.exponent >= NANO {
            self.digits_at(NANO)?
        } else {
            let divisor = BigInt::from(10).pow((NANO - self.exponent).min(MAX_SHIFT.into()) as u32);
            (&self.digits + &divisor - 1) / divisor
        };
        Some(Self { digits, exponent: NANO, is_small: false })
    }

    /// The digits that it would have with an `exponent` no greater than its own. Nothing if they are too many.
    fn digits_at(&self, exponent: i64) -> Option<BigInt> {
        let shift = (self.exponent - exponent).min(MAX_SHIFT.into()) as u32;
        let digits = &self.digits * BigInt::from(10).pow(shift);
        (digits.bits() <= MAX_BITS).then_some(digits)
    }

    pub fn negated(&self) -> Self {
        Self { digits: -&self.digits, ..*self }
    }

    /// Nothing if the sum takes too many digits.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let are_small = self.is_small && other.is_small;
        if are_small && other.sign() == 0 {
            return Some(self.clone());
        }
        if are_small && self.sign() == 0 {
            return Some(other.clone());
        }
        let exponent = self.exponent.min(other.exponent);
        let (ours, theirs) = (self.digits_at(exponent)?, other.digits_at(exponent)?);
        let digits = &ours + &theirs;
        let is_small = are_small && [&ours, &theirs, &digits].into_iter().all(|it| i64::try_from(it).is_ok());
        (digits.bits() <= MAX_BITS).then_some(Self { digits, exponent, is_small })
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        // Only one of them is shifted. If it outgrows the limit, it outweighs the other.
        match (self.digits_at(exponent), other.digits_at(exponent)) {
            (Some(ours), Some(theirs)) => ours.cmp(&theirs),
            (None, _) => self.sign().cmp(&0),
            (_, None) => 0.cmp(&other.sign()),
        }
    }

    pub fn sign(&self) -> i64 {
        match self.digits.sign() {
            Sign::Minus => -1,
            Sign::NoSign => 0,
            Sign::Plus => 1,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if !self.is_small || self.exponent < 0 {
            return None;
        }
        self.digits_at(0)?.try_into().ok()
    }

    /// It rounds at each step that the server does, so `1100m` is a little more than `1.1`.
    pub fn as_double(&self) -> f64 {
        let nearest = |number: String| number.parse().unwrap_or(f64::NAN);
        // Go makes a power of ten from two tables: one for multiples of 32, and one for the rest.
        let rest = self.exponent % 32;
        let (coarse, fine) = (nearest(format!("1e{}", self.exponent - rest)), nearest(format!("1e{}", rest.abs())));
        let power = if self.exponent < 0 { coarse / fine } else { coarse * fine };
        nearest(self.digits.to_string()) * power
    }

    /// At most how many bytes of digits it takes to work with both amounts.
    pub fn bytes_with(&self, other: &Self) -> usize {
        let shift = self.exponent.abs_diff(other.exponent).min(MAX_SHIFT.into());
        (self.digits.bits().max(other.digits.bits()) / 8 + shift / 2 + 1) as usize
    }
}

impl From<i64> for Amount {
    fn from(number: i64) -> Self {
        Self { digits: number.into(), exponent: 0, is_small: true }
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
