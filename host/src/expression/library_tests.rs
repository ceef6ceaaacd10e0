//! The functions on text, lists, sets and patterns, at their edges and at their worst.

use std::cell::Cell;

use super::{CelValue, Error, Expression, Inputs};

/// Its value, if it ends within `checks` of the caller's leave.
fn run(source: &str, checks: usize) -> Result<Option<CelValue>, Error> {
    let expression = Expression::compile(source, &[]).unwrap_or_else(|error| panic!("{source}: {error:?}"));
    let asked = Cell::new(0);
    let may_go_on = || asked.replace(asked.get() + 1) < checks;
    Ok(expression.evaluate(Inputs { values: &|_| CelValue::Null, may_go_on: &may_go_on })?.result)
}

fn assert_all_true(sources: &[&str]) {
    for source in sources {
        let result = run(source, 2000);
        assert!(matches!(result, Ok(Some(CelValue::Bool(true)))), "{source}: {:?}", result.err());
    }
}

fn cause_of(source: &str) -> String {
    match run(source, usize::MAX).err() {
        Some(Error::Failed { cause, .. }) => cause,
        other => panic!("{source}: {other:?}"),
    }
}

/// An expression for `unit`, repeated ten to the power of `digits` times.
fn long(unit: &str, digits: usize) -> String {
    format!("['{unit}']{}[0]", ".map(a, a+a+a+a+a+a+a+a+a+a)".repeat(digits))
}

#[test]
fn positions_in_text_count_characters() {
    assert_all_true(&[
        "'aéb'.charAt(1) == 'é' && 'aéb'.charAt(3) == '' && 'aéb'.reverse() == 'béa'",
        "'éaéa'.indexOf('a', 2) == 3 && 'éa'.indexOf('a', 2) == -1 && 'éa'.indexOf('', 2) == 2",
        "'éaéa'.lastIndexOf('éa', 1) == 0 && 'éaéa'.lastIndexOf('a') == 3 && 'aa'.lastIndexOf('a', 2) == -1",
        "'aébc'.substring(1, 3) == 'éb' && 'aé'.substring(2) == ''",
        "'aéb'.split('') == ['a', 'é', 'b'] && 'aéb'.split('', 2) == ['a', 'éb'] && ''.split('') == []",
        "',a,'.split(',') == ['', 'a', ''] && ''.split(',') == [''] && 'a,b,c'.split(',', 2) == ['a', 'b,c']",
        "'aé'.replace('', '-') == '-a-é-' && 'aaa'.replace('a', 'b', 2) == 'bba' && ['a', 'b'].join('é') == 'aéb'",
        r#"strings.quote('a"\n') == r'"a\"\n"'"#,
        "'%s=%d %.1f %e %x%%'.format(['a', 1, 2, 0.015, -255]) == 'a=1 2.0 1.500000e-02 -ff%'",
        "'%s'.format([{'b': [1, null], 'a': duration('1m')}]) == '{a: 60s, b: [1, null]}'",
    ]);
}

#[test]
fn lists_sets_and_optionals_use_cels_equality_and_order() {
    assert_all_true(&[
        "[1, 1, 2].isSorted() && ![2, 1].isSorted() && [2, 1.5, 3u].min() == 1.5 && ['a', 'b'].max() == 'b'",
        "[].sum() == 0 && [1, 2].sum() == 3 && [duration('1s'), duration('1m')].sum() == duration('61s')",
        "[1, 2, 1].indexOf(1.0) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(2) == -1",
        "[1].includes(1) && 'ab'.includes('ab') && !'ab'.includes('a')",
        "[1, 1u, 1.0, 0.0, -0.0, {'a': 1, 'b': 2}, {'b': 2.0, 'a': 1}].distinct().size() == 3",
        "[[1, [2]], 3].flatten() == [1, [2], 3] && lists.range(4).reverse().slice(1, 3).sort() == [1, 2]",
        "sets.contains([1, 2], [2u]) && !sets.contains([1], [1, 2]) && sets.equivalent([1, 1], [1.0])",
        "sets.intersects([[1], 2], [[1.0]]) && !sets.intersects([1], []) && !sets.equivalent([1, 2], [1])",
        "[1, 2].first().value() == 1 && [1, 2].last().value() == 2 && ![].last().hasValue()",
        "optional.unwrap([optional.of(1), optional.none()]) == [1] && [optional.none()].unwrapOpt() == []",
    ]);
}

#[test]
fn a_bad_argument_is_named() {
    for (source, cause) in [
        ("'a'.substring(2)", "the text has no position 2"),
        ("[1].join()", "only text can be joined, and not int"),
        ("'%d'.format(['a'])", "`%d` does not take a value of type string"),
        ("'%.999f'.format([1.0])", "a precision must be a number from 0 to 100"),
        ("[1, 'a'].max()", "string and int have no order"),
        ("[9223372036854775807, 1].sum()", "the result is out of range"),
        ("[1].slice(0, 2)", "a list of 1 has no slice from 0 to 2"),
        ("'a'.matches('(' + 'a')", "this pattern lacks a `)`"),
        ("duration('1h and more')", "this is not a duration, such as `1h30m` or `1.5s`"),
    ] {
        assert_eq!(cause_of(source), cause, "{source}");
    }
}

#[test]
fn patterns_mean_what_they_do_in_re2() {
    assert_all_true(&[
        r"!'é'.matches(r'\w') && !'٣'.matches(r'\d') && !'\v'.matches(r'\s') && 'é'.matches(r'^\pL$')",
        r"'éa'.matches(r'\ba') && !'aéa'.matches(r'\B') && matches('<a', r'^\<a')",
        r"'a{'.matches('^a{$') && 'a{,2}'.matches('^a{,2}$') && 'a{01}'.matches('^a{01}$')",
        r"'a.**'.matches(r'^\Qa.*\E+$') && '&'.matches('[a&&b]') && '[]'.matches('^[[a]]$') && ']'.matches('[]]')",
        r"'A\n'.matches(r'^\101\x{a}$') && !'a\n'.matches('a$') && 'a\n'.matches('(?m)a$')",
        r"'B'.matches('a(?i)x|b') && !'B'.matches('((?i)a)|b') && !'K'.matches('(?i)[^k]') && '1'.matches('[[:^alpha:]]')",
        r"'ab12c3'.find('[0-9]+') == '12' && 'a'.find('b') == '' && 'aaa'.find('(?U)a+') == 'a' && 'ab'.find('a|ab') == 'a'",
        r"'baaé'.findAll('a*') == ['', 'aa', ''] && 'aaa'.findAll('^a') == ['a'] && 'a b c'.findAll(r'\b\w', 2) == ['a', 'b']",
        r"'é'.matches(r'^[\pL\d]{1,63}$')",
    ]);
}

#[test]
fn a_literal_pattern_that_re2_refuses_is_refused_at_load() {
    let nested = format!("{}{}", "(".repeat(51), ")".repeat(51));
    let (long, wide) = ("a".repeat((16 << 10) + 1), r"\pL".repeat(33));
    let wrong =
        r"( ) [a a** *a a{2,1} a{1001} (a{50}){50} (?=a) (?x)a (?i-) \1 \u0041 \C [z-a] [\b] [[:a:]] \p{Alphabetic}";
    for pattern in wrong.split(' ').chain([r"\pL{1000}", &nested, &long, &wide]) {
        let error = Expression::compile(&format!("''.find(r'{pattern}')"), &[]).err().expect(pattern);
        assert!(error.diagnostic.cause().starts_with("this pattern "), "{pattern}");
    }
}

#[test]
fn searches_and_sets_take_linear_work() {
    let (text, part) = (long("a", 6), long("a", 5));
    assert_all_true(&[
        &format!("{text}.indexOf({part} + 'b') == -1 && {text}.lastIndexOf('b' + {part}) == -1"),
        "lists.range(50000).distinct().size() == 50000",
        "sets.equivalent(lists.range(50000), lists.range(50000).reverse())",
    ]);
}

#[test]
fn what_would_grow_too_large_or_take_too_long_ends() {
    let text = long("a", 6);
    for source in [
        format!("{text}.split('')"),
        format!("{text}.findAll('')"),
        format!("{text}.replace('', {text})"),
        format!("[{text}].map(a, lists.range(99).map(i, a).join())"),
        format!("[{text}].map(a, '%s'.format([lists.range(99).map(i, a)]))"),
        format!("[1]{}.flatten(99)", ".map(a, [a, a, a, a])".repeat(20)),
    ] {
        assert_eq!(cause_of(&source), "it needs more than 64 MiB", "{source}");
    }
    assert_eq!(run(&format!("{text}.findAll('a*b|a')"), 1000).err(), Some(Error::Stopped));
}
