//! Where each part of an expression is written. The parser gives only one token of each.

use std::ops::Range;

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, SourceInfo, operators};

pub(super) struct Spans<'a> {
    source: &'a str,
    positions: &'a SourceInfo,
    /// Those found so far, by the part's id. The parser counts the parts, so the ids are small.
    found: Vec<Option<Range<usize>>>,
}

impl<'a> Spans<'a> {
    pub(super) fn new(source: &'a str, positions: &'a SourceInfo) -> Self {
        Self { source, positions, found: Vec::new() }
    }

    /// The word or the sign that stands for `written`. Of a field or a call, the parser gives only the `.` or the `(`.
    pub(super) fn token(&self, written: &IdedExpr) -> Range<usize> {
        let (start, last) = self.positions.offset_for(written.id).unwrap_or_default();
        let start = self.source.floor_char_boundary(start as usize);
        let sign = start..self.source.ceil_char_boundary((last as usize).saturating_add(1).max(start));
        let after = |name: &str| {
            let text = self.source.as_bytes();
            let found = (start..text.len()).find(|at| text[*at..].starts_with(name.as_bytes()));
            found.map_or(sign.clone(), |at| at..at + name.len())
        };
        match &written.expr {
            Expr::Select(select) => after(&select.field),
            Expr::Call(CallExpr { func_name, args, .. }) => match &args[..] {
                [_, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]
                    if func_name == operators::OPT_SELECT =>
                {
                    after(field)
                }
                _ if let Some(before) = self.source[..start].trim_end().strip_suffix(func_name) => {
                    before.len()..before.len() + func_name.len()
                }
                _ => sign,
            },
            _ => sign,
        }
    }

    /// From the first token of `written` to its last.
    pub(super) fn whole(&mut self, written: &IdedExpr) -> Range<usize> {
        let id = written.id as usize;
        if let Some(Some(known)) = self.found.get(id) {
            return known.clone();
        }
        let (first, last) = match &written.expr {
            Expr::Select(select) => (Some(&*select.operand), None),
            Expr::Call(call) => (call.target.as_deref().or(call.args.first()), call.args.last()),
            Expr::List(list) => (None, list.elements.last()),
            _ => (None, None),
        };
        let mut span = self.token(written);
        if matches!(&written.expr, Expr::Call(_)) && self.source[span.end..].starts_with('(') {
            span.end += 1;
        }
        for inner in first.into_iter().chain(last) {
            let inner = self.whole(inner);
            span = span.start.min(inner.start)..span.end.max(inner.end);
        }
        self.found.resize(self.found.len().max(id + 1), None);
        self.found[id] = Some(span.clone());
        span
    }
}
