//! Regular expressions, which in CEL are RE2's. `syntax` and `class` read a pattern, and a `matcher` runs it.

mod class;
mod matcher;
mod syntax;

use std::cell::RefCell;

use indexmap::IndexMap;

use self::matcher::Matcher;
use super::buffer::{copy_of, most_wanted, push_item};
use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue::{self, Text};

/// How many matchers a thread keeps, and about how much they may hold together.
const MAX_KEPT: usize = 256;
const MAX_KEPT_BYTES: usize = 8 << 20;
/// The most that compiling one pattern holds at a time.
const COMPILING_BYTES: usize = 24 << 20;

thread_local! {
    /// By pattern, the oldest first. A matcher learns as it searches, so threads cannot share one.
    static KEPT: RefCell<IndexMap<String, Matcher>> = RefCell::default();
}

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("TEXT.matches(PATTERN)", matches).checking(check_pattern),
    Function::new("matches(TEXT, PATTERN)", matches).checking(check_pattern),
    Function::new("TEXT.find(PATTERN)", find).checking(check_pattern),
    Function::new("TEXT.findAll(PATTERN[, COUNT])", find_all).checking(check_pattern),
];

fn check_pattern(position: usize, literal: &CelValue) -> Result<(), String> {
    let (1, Text(pattern)) = (position, literal) else { return Ok(()) };
    match with_matcher(&mut Meter::new(&|| true), pattern, |_, _| Ok(())) {
        Err(Fault::Invalid(cause)) => Err(cause),
        _ => Ok(()),
    }
}

fn with_matcher<T>(
    meter: &mut Meter<'_>,
    pattern: &str,
    search: impl FnOnce(&mut Matcher, &mut Meter<'_>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    meter.scan(pattern.len())?;
    KEPT.with_borrow_mut(|kept| {
        let known = kept.get_index_of(pattern);
        let index = match known {
            Some(index) => index,
            None => {
                let held = meter.held();
                meter.allocate(COMPILING_BYTES)?;
                meter.release_to(held);
                let matcher = syntax::parse(pattern).and_then(Matcher::new);
                let matcher = matcher.map_err(|cause| Fault::invalid(format_args!("this pattern {cause}")))?;
                kept.insert_full(pattern.to_owned(), matcher).0
            }
        };
        let before = kept[index].bytes();
        let result = search(&mut kept[index], meter);
        if known.is_none() || kept[index].bytes() > before {
            forget_oldest(kept);
        }
        result
    })
}

fn forget_oldest(kept: &mut IndexMap<String, Matcher>) {
    let mut bytes: usize = kept.iter().map(|(pattern, matcher)| pattern.len() + matcher.bytes()).sum();
    while kept.len() > MAX_KEPT || (bytes > MAX_KEPT_BYTES && kept.len() > 1) {
        bytes -= kept.shift_remove_index(0).map_or(0, |(pattern, matcher)| pattern.len() + matcher.bytes());
    }
}

fn matches(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Text(pattern)] = arguments else { return Err(Fault::OtherTypes) };
    with_matcher(meter, pattern, |matcher, meter| matcher.is_match(meter, text)).map(CelValue::Bool)
}

fn find(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Text(pattern)] = arguments else { return Err(Fault::OtherTypes) };
    let found = with_matcher(meter, pattern, |matcher, meter| matcher.find(meter, text, 0))?;
    copy_of(meter, &text[found.unwrap_or_default()])
}

fn find_all(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Text(pattern), count @ ..] = arguments else { return Err(Fault::OtherTypes) };
    let count = most_wanted(count)?;
    with_matcher(meter, pattern, |matcher, meter| {
        let (mut all, mut from, mut previous_end) = (Vec::new(), 0, None);
        while all.len() < count
            && from <= text.len()
            && let Some(found) = matcher.find(meter, text, from)?
        {
            let next_letter = text[found.end..].chars().next().map_or(1, char::len_utf8);
            from = if found.is_empty() { found.end + next_letter } else { found.end };
            // An empty match right after another does not count.
            if previous_end.replace(found.end) != Some(found.end) {
                let piece = copy_of(meter, &text[found])?;
                push_item(meter, &mut all, piece)?;
            }
        }
        Ok(all.into())
    })
}
