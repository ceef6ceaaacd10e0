//! From text to the syntax tree of the `cel` crate, with its macros left as calls.

use cel::common::ast::{IdedExpr, SourceInfo};

use super::error::SyntaxError;
use crate::base::diagnostic::Diagnostic;

/// The longest expression, in bytes.
pub const MAX_LENGTH: usize = 64 << 10;
/// The most brackets, calls and operators that may lie within each other.
pub const MAX_NESTING: usize = 100;

/// The tree, and where its parts are written.
pub(super) fn parse(source: &str) -> Result<(IdedExpr, SourceInfo), SyntaxError> {
    if source.len() > MAX_LENGTH {
        let long = Diagnostic::new(format!("this expression is longer than {} KiB", MAX_LENGTH >> 10));
        return Err(SyntaxError { span: 0..0, diagnostic: long.hint("put its data in `vars`, or split the step") });
    }
    let parser = cel::Env::default().parser().enable_ident_escape_syntax(true).error_recovery_limit(1);
    let parsed = parser.max_recursion_depth(MAX_NESTING as u16).parse_with_source_info(source);
    parsed.map_err(|errors| syntax_error(source, &errors))
}

/// Parses a sample, for a caller that has many expressions to come and a core to spare until then.
///
/// The parser builds its tables as it meets each letter and construct, and holds up its other threads while it does.
pub fn warm_up_parser() {
    const SAMPLE: &str = r#"!has(object.spec) || object.spec.?items.orValue([]).all(item,
        item['key'] in ["a-b/c", 'd.e'] && size(item) >= 1) ? {'a': null} != false
        : 'the quick brown fox jumps over the lazy dog' + the_quick.brown_fox.jumps_over.lazyDog == true"#;
    let parsed = parse(SAMPLE);
    debug_assert!(parsed.is_ok());
}

fn syntax_error(source: &str, errors: &cel::ParseErrors) -> SyntaxError {
    let all = &errors.errors;
    if all.iter().any(|error| format!("{error:?}").to_lowercase().contains("recursion")) {
        let deep = Diagnostic::new(format!("this expression is nested more than {MAX_NESTING} deep"));
        return SyntaxError { span: 0..0, diagnostic: deep.hint("split it over several steps") };
    }
    let first = all.iter().find(|error| error.pos.0 > 0).or(all.first());
    let (line, column) = first.map_or((1, 1), |error| error.pos);
    let line_start: usize = source.split_inclusive('\n').take(line.max(1) as usize - 1).map(str::len).sum();
    let within = source[line_start..].char_indices().nth(column.max(1) as usize - 1);
    let start = within.map_or(source.len(), |(offset, _)| line_start + offset);
    let rest = &source[start..];
    let message = first.map_or("", |error| error.msg.as_str());
    let diagnostic = match rest.chars().next() {
        None => Diagnostic::new("the expression ends too early").hint("look for a bracket or a value that is missing"),
        Some('\'' | '"') if message.contains("token recognition") => {
            Diagnostic::new("this text is not closed, or has an escape that CEL lacks")
                .hint("in a raw text such as `r'\\d+'` a backslash is itself")
        }
        Some(_) if !message.starts_with("Syntax error") => Diagnostic::new(format!("this is not valid CEL: {message}")),
        Some(letter) => Diagnostic::new("the expression cannot go on like this").hint(match letter {
            '=' => "CEL compares with `==`",
            _ => "CEL has `&&`, `||`, `!` and `TEST ? A : B`, and a key with punctuation goes in brackets: `a['b/c']`",
        }),
    };
    SyntaxError { span: start..source.ceil_char_boundary(start + 1), diagnostic }
}
