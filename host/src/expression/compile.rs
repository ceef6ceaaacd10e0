//! From text to a tree. The `cel` crate parses, with its macros left as calls, and this resolves what it gives.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::HashSet;
use std::sync::LazyLock;

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, StructExpr, operators};

use super::error::SyntaxError;
use super::library;
use super::messages::{TYPE_KEY, is_message_type};
use super::optionals::compared_with_plain;
use super::spans::Spans;
use super::tree::{Comprehension, Element, Form, Kind, Node};
use super::value::CelValue;
use crate::base::diagnostic::{Diagnostic, nearest};

/// The longest expression, in bytes.
pub const MAX_LENGTH: usize = 64 << 10;
/// The most brackets, calls and operators that may lie within each other.
pub const MAX_NESTING: usize = 100;

/// The calls that are not functions of the library, each with whether it is a method and how it is written.
const BUILT_IN: [(&str, bool, &str); 20] = [
    ("has", false, "has(MAP.KEY)"),
    ("dyn", false, "dyn(VALUE)"),
    ("size", false, "size(VALUE)"),
    ("size", true, "VALUE.size()"),
    ("hasValue", true, "OPTIONAL.hasValue()"),
    ("or", true, "OPTIONAL.or(OPTIONAL)"),
    ("orValue", true, "OPTIONAL.orValue(VALUE)"),
    ("optMap", true, "OPTIONAL.optMap(NAME, VALUE)"),
    ("optFlatMap", true, "OPTIONAL.optFlatMap(NAME, OPTIONAL)"),
    ("all", true, "LIST.all(NAME, TEST)"),
    ("exists", true, "LIST.exists(NAME, TEST)"),
    ("exists_one", true, "LIST.exists_one(NAME, TEST)"),
    ("existsOne", true, "LIST.existsOne(INDEX, NAME, TEST)"),
    ("filter", true, "LIST.filter(NAME, TEST)"),
    ("map", true, "LIST.map(NAME, VALUE)"),
    ("sortBy", true, "LIST.sortBy(NAME, VALUE)"),
    ("transformList", true, "LIST.transformList(INDEX, NAME, VALUE)"),
    ("transformMap", true, "MAP.transformMap(KEY, NAME, VALUE)"),
    ("transformMapEntry", true, "MAP.transformMapEntry(KEY, NAME, MAP)"),
    ("string", false, "string(VALUE)"),
];

/// A name that an expression may use.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    /// The name.
    pub name: &'a str,
    /// All the fields that it has, if those are known in advance.
    pub fields: Option<&'a [&'a str]>,
}

/// The tree, and the first part of it that is valid CEL but cannot mean what its writer meant.
///
/// In an expression that `is_for_admission`, a mutation's literals are maps, and a function that inlay lacks is an input.
pub(super) fn compile(
    source: &str,
    names: &[Name<'_>],
    is_for_admission: bool,
) -> Result<(Node, Option<SyntaxError>), SyntaxError> {
    if source.len() > MAX_LENGTH {
        let long = Diagnostic::new(format!("this expression is longer than {} KiB", MAX_LENGTH >> 10));
        return Err(SyntaxError { span: 0..0, diagnostic: long.hint("put its data in `vars`, or split the step") });
    }
    let parser = cel::Env::default().parser().enable_ident_escape_syntax(true).error_recovery_limit(1);
    let parsed = parser.max_recursion_depth(MAX_NESTING as u16).parse_with_source_info(source);
    let (root, positions) = parsed.map_err(|errors| syntax_error(source, &errors))?;
    let spans = Spans::new(source, &positions);
    let mut resolver = Resolver { spans, names, is_for_admission, locals: Vec::new(), slip: None };
    Ok((resolver.node(&root)?, resolver.slip))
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

struct Resolver<'a> {
    spans: Spans<'a>,
    names: &'a [Name<'a>],
    is_for_admission: bool,
    /// The variables of the comprehensions around the node at hand, the outermost first.
    locals: Vec<&'a str>,
    slip: Option<SyntaxError>,
}

type Resolved<T> = Result<T, SyntaxError>;

impl<'a> Resolver<'a> {
    fn node(&mut self, written: &'a IdedExpr) -> Resolved<Node> {
        let kind = match &written.expr {
            Expr::Literal(literal) => Kind::Literal(value_of(literal)),
            Expr::Ident(name) => self.name(name).ok_or_else(|| self.unknown_name(name, written))?,
            Expr::Select(select) => match dotted_name(written).and_then(|name| self.name(&name)) {
                Some(name) => name,
                None => self.field(&select.operand, &select.field, false, written)?,
            },
            Expr::List(list) => {
                let mut items = Vec::new();
                for (index, item) in list.elements.iter().enumerate() {
                    let is_optional = list.optional_indices.binary_search(&index).is_ok();
                    items.push(Element { node: self.node(item)?, is_optional });
                }
                list_of(items)
            }
            Expr::Map(map) => {
                let mut entries = Vec::new();
                for entry in &map.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(self.message_literal(written)) };
                    let value = Element { node: self.node(&entry.value)?, is_optional: entry.optional };
                    entries.push((self.node(&entry.key)?, value));
                }
                Kind::Map(entries)
            }
            Expr::Call(call) => self.call(call, written)?,
            Expr::Struct(message) if self.is_for_admission && is_message_type(&message.type_name) => {
                self.message(message, written)?
            }
            Expr::Struct(_) | Expr::Comprehension(_) | Expr::Unspecified => return Err(self.message_literal(written)),
        };
        if let Some(optional) = compared_with_plain(&kind) {
            let diagnostic = Diagnostic::new("this is an optional, which never equals a plain value")
                .hint("end it with `.orValue(...)`, or ask `.hasValue()`");
            self.slip.get_or_insert(SyntaxError { span: optional.span.clone(), diagnostic });
        }
        Ok(Node { kind, span: self.spans.whole(written) })
    }

    fn message(&mut self, message: &'a StructExpr, whole: &IdedExpr) -> Resolved<Kind> {
        let span = self.spans.token(whole);
        let text = |text: &str| Node { kind: Kind::Literal(text.into()), span: span.clone() };
        let mut entries = vec![(text(TYPE_KEY), Element { node: text(&message.type_name), is_optional: false })];
        for entry in &message.entries {
            let EntryExpr::StructField(field) = &entry.expr else { return Err(self.message_literal(whole)) };
            entries.push((text(&field.field), Element { node: self.node(&field.value)?, is_optional: field.optional }));
        }
        Ok(Kind::Map(entries))
    }

    fn nodes<const N: usize>(&mut self, written: [&'a IdedExpr; N]) -> Resolved<Box<[Node; N]>> {
        let nodes = written.into_iter().map(|one| self.node(one)).collect::<Resolved<Box<[_]>>>()?;
        Ok(nodes.try_into().unwrap_or_else(|_| unreachable!("each gave one node")))
    }

    /// What `name` stands for. A leading dot passes over the variables of comprehensions.
    fn name(&self, name: &str) -> Option<Kind> {
        let root = name.split('.').next().unwrap_or_default();
        if let Some(slot) = self.locals.iter().rposition(|local| *local == root) {
            return (root == name).then_some(Kind::Local(slot));
        }
        let name = name.trim_start_matches('.');
        if self.names.iter().any(|declared| declared.name == name) {
            return Some(Kind::Input(name.to_owned()));
        }
        library::type_named(name).map(|name| Kind::Literal(CelValue::Type(name)))
    }

    fn field(&mut self, holder: &'a IdedExpr, field: &str, is_optional: bool, whole: &IdedExpr) -> Resolved<Kind> {
        let holder = self.holder_of(holder, field, whole)?;
        let key = Node { kind: Kind::Literal(field.into()), span: self.spans.token(whole) };
        Ok(Kind::Member { holder, key: Box::new(key), is_optional })
    }

    /// What is asked for `field`. If all its fields are known in advance, that must be one of them.
    fn holder_of(&mut self, holder: &'a IdedExpr, field: &str, whole: &IdedExpr) -> Resolved<Box<Node>> {
        let holder = self.node(holder)?;
        if let Kind::Input(input) = &holder.kind
            && let Some(fields) = self.names.iter().find(|it| it.name == input).and_then(|it| it.fields)
            && !fields.contains(&field)
        {
            let missing = Diagnostic::new(format!("`{input}` has no `{field}`")).suggest(field, fields.iter().copied());
            return Err(self.error(whole, missing));
        }
        Ok(Box::new(holder))
    }

    fn call(&mut self, call: &'a CallExpr, whole: &'a IdedExpr) -> Resolved<Kind> {
        let name = call.func_name.trim_start_matches('.');
        if self.is_for_admission && !is_known(name) {
            return Ok(Kind::Input(
                root_of(whole).filter(|root| *root == "authorizer").map_or(format!("{name}()"), str::to_owned),
            ));
        }
        // `optional.of(1)` parses as a method of `optional`.
        if let Some(namespace) = call.target.as_deref().and_then(dotted_name)
            && is_namespace(&namespace)
            && self.name(&namespace).is_none()
        {
            return self.function(&format!("{namespace}.{name}"), false, call.args.iter().collect(), whole);
        }
        let arguments: Vec<&IdedExpr> = call.target.as_deref().into_iter().chain(&call.args).collect();
        let special = match call.target {
            Some(_) => self.method(name, &arguments)?,
            None => self.operator(name, &arguments, whole)?,
        };
        special.map_or_else(|| self.function(name, call.target.is_some(), arguments, whole), Ok)
    }

    /// The operators and plain calls that must see unknowns, or leave some of their arguments unread.
    fn operator(&mut self, name: &str, arguments: &[&'a IdedExpr], whole: &IdedExpr) -> Resolved<Option<Kind>> {
        Ok(Some(match (name, arguments) {
            (operators::LOGICAL_AND, &[a, b]) => Kind::Logic { decisive: false, sides: self.nodes([a, b])? },
            (operators::LOGICAL_OR, &[a, b]) => Kind::Logic { decisive: true, sides: self.nodes([a, b])? },
            (operators::CONDITIONAL, &[test, then, otherwise]) => Kind::Choice(self.nodes([test, then, otherwise])?),
            (operators::EQUALS, &[a, b]) => Kind::Equals { negated: false, sides: self.nodes([a, b])? },
            (operators::NOT_EQUALS, &[a, b]) => Kind::Equals { negated: true, sides: self.nodes([a, b])? },
            (operators::LESS, &[a, b]) => Kind::Order { accepted: &[Less], sides: self.nodes([a, b])? },
            (operators::LESS_EQUALS, &[a, b]) => Kind::Order { accepted: &[Less, Equal], sides: self.nodes([a, b])? },
            (operators::GREATER, &[a, b]) => Kind::Order { accepted: &[Greater], sides: self.nodes([a, b])? },
            (operators::GREATER_EQUALS, &[a, b]) => {
                Kind::Order { accepted: &[Greater, Equal], sides: self.nodes([a, b])? }
            }
            (operators::IN, &[a, b]) => Kind::In(self.nodes([a, b])?),
            (operators::ADD, &[a, b]) => Kind::Add(self.nodes([a, b])?),
            (operators::INDEX | operators::OPT_INDEX, &[holder, key]) => {
                let (holder, key) = (Box::new(self.node(holder)?), Box::new(self.node(key)?));
                Kind::Member { holder, key, is_optional: name == operators::OPT_INDEX }
            }
            (operators::OPT_SELECT, &[holder, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) => {
                self.field(holder, field, true, whole)?
            }
            ("has", &[argument @ IdedExpr { expr: Expr::Select(select), .. }]) => Kind::Has {
                holder: self.holder_of(&select.operand, &select.field, argument)?,
                key: select.field.as_str().into(),
            },
            ("dyn", &[value]) => self.node(value)?.kind,
            ("size", &[value]) => Kind::Size(Box::new(self.node(value)?)),
            ("string", &[value]) => Kind::Spell(Box::new(self.node(value)?)),
            _ => return Ok(None),
        }))
    }

    /// The same for methods, whose first argument is what they are called on.
    fn method(&mut self, name: &str, arguments: &[&'a IdedExpr]) -> Resolved<Option<Kind>> {
        let (form, variables, has_filter) = match (name, arguments) {
            ("size", &[value]) => return Ok(Some(Kind::Size(Box::new(self.node(value)?)))),
            ("hasValue", &[value]) => return Ok(Some(Kind::HasValue(Box::new(self.node(value)?)))),
            ("or" | "orValue", &[a, b]) => {
                return Ok(Some(Kind::Fallback { unwraps: name == "orValue", sides: self.nodes([a, b])? }));
            }
            ("optMap" | "optFlatMap", &[optional, variable, body]) => {
                let sides = Box::new([self.node(optional)?, self.within(&[variable], body)?]);
                return Ok(Some(Kind::MapOptional { wraps: name == "optMap", sides }));
            }
            ("filter", &[range, variable, test]) => return self.method("map", &[range, variable, test, variable]),
            ("all", [_, _, _] | [_, _, _, _]) => (Form::All, arguments.len() - 2, false),
            ("exists", [_, _, _] | [_, _, _, _]) => (Form::Exists, arguments.len() - 2, false),
            ("exists_one" | "existsOne", [_, _, _] | [_, _, _, _]) => (Form::ExistsOne, arguments.len() - 2, false),
            ("map", [_, _, _] | [_, _, _, _]) => (Form::List, 1, arguments.len() == 4),
            ("sortBy", [_, _, _]) => (Form::Sorted, 1, false),
            ("transformList", [_, _, _, _] | [_, _, _, _, _]) => (Form::List, 2, arguments.len() == 5),
            ("transformMap", [_, _, _, _] | [_, _, _, _, _]) => (Form::Map, 2, arguments.len() == 5),
            ("transformMapEntry", [_, _, _, _] | [_, _, _, _, _]) => (Form::Entries, 2, arguments.len() == 5),
            _ => return Ok(None),
        };
        let (range, names) = (self.node(arguments[0])?, &arguments[1..=variables]);
        let filter = if has_filter { Some(self.within(names, arguments[variables + 1])?) } else { None };
        let body = self.within(names, arguments[arguments.len() - 1])?;
        let comprehension = Comprehension { form, range, has_two_variables: variables == 2, filter, body };
        Ok(Some(Kind::Comprehension(Box::new(comprehension))))
    }

    /// `body`, in which these `variables` can be used.
    fn within(&mut self, variables: &[&'a IdedExpr], body: &'a IdedExpr) -> Resolved<Node> {
        let outer = self.locals.len();
        for variable in variables {
            match &variable.expr {
                Expr::Ident(name) if !self.locals[outer..].contains(&name.as_str()) => self.locals.push(name),
                _ => {
                    let wrong = Diagnostic::new("this must be a new name, which stands for each item");
                    return Err(self.error(variable, wrong.hint("for example, `list.all(item, item > 0)`")));
                }
            }
        }
        let body = self.node(body);
        self.locals.truncate(outer);
        body
    }

    fn function(
        &mut self,
        name: &str,
        is_method: bool,
        written: Vec<&'a IdedExpr>,
        whole: &IdedExpr,
    ) -> Resolved<Kind> {
        let fits = |it: &&library::Function| it.name == name && it.is_method == is_method && it.takes(written.len());
        let functions: Vec<_> = library::all().filter(fits).collect();
        if functions.is_empty() {
            return Err(self.error(whole, wrong_call(name, is_method)));
        }
        let arguments = written.iter().map(|argument| self.node(argument)).collect::<Resolved<Vec<_>>>()?;
        for (position, argument) in arguments.iter().enumerate() {
            if let Kind::Literal(literal) = &argument.kind
                && let Err(cause) = (functions[0].check_literal)(position, literal)
            {
                return Err(self.error(written[position], Diagnostic::new(cause)));
            }
        }
        Ok(Kind::Call { functions, arguments })
    }

    fn unknown_name(&self, name: &str, written: &IdedExpr) -> SyntaxError {
        let unknown = Diagnostic::new(format!("there is nothing called `{name}` here"));
        let known = self.locals.iter().copied().chain(self.names.iter().map(|declared| declared.name));
        let diagnostic = match name {
            "self" => unknown.hint("`self` is the place that a step's `each` names. The resource is `object`"),
            "related" => {
                unknown.hint("name the resources on the step, as in `related: {fences: {kind: NetworkPolicy}}`")
            }
            _ => unknown.suggest(name, known),
        };
        self.error(written, diagnostic)
    }

    fn message_literal(&self, written: &IdedExpr) -> SyntaxError {
        self.error(written, Diagnostic::new("there are no message types here").hint("write a map, as in `{'a': 1}`"))
    }

    fn error(&self, written: &IdedExpr, diagnostic: Diagnostic) -> SyntaxError {
        SyntaxError { span: self.spans.token(written), diagnostic }
    }
}

/// A list of literals is a literal too, and so is made only once.
fn list_of(items: Vec<Element>) -> Kind {
    let literal = |item: &Element| match &item.node.kind {
        // An optional may be compared with a type, so `optionals` must see one.
        Kind::Literal(value) if !item.is_optional && !matches!(value, CelValue::Type(_)) => Some(value.clone()),
        _ => None,
    };
    match items.iter().map(literal).collect::<Option<Vec<_>>>() {
        Some(literals) => Kind::Literal(literals.into()),
        None => Kind::List(items),
    }
}

/// Whether `name` is that of an operator or of a function, in any namespace.
fn is_known(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let functions = library::all().map(|function| function.name).chain(BUILT_IN.map(|(name, ..)| name));
        functions.filter_map(|known| known.rsplit('.').next()).collect()
    });
    !name.starts_with(char::is_alphabetic) || NAMES.contains(name)
}

/// Whether the name of a function starts with `name` and a dot.
fn is_namespace(name: &str) -> bool {
    static NAMESPACES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| library::all().filter_map(|function| Some(function.name.rsplit_once('.')?.0)).collect());
    NAMESPACES.contains(name)
}

/// The name at the start of a chain of fields and methods.
fn root_of(written: &IdedExpr) -> Option<&str> {
    match &written.expr {
        Expr::Ident(name) => Some(name),
        Expr::Select(select) => root_of(&select.operand),
        Expr::Call(call) => root_of(call.target.as_deref()?),
        _ => None,
    }
}

/// Why no function fits a call of `name`.
fn wrong_call(name: &str, is_method: bool) -> Diagnostic {
    let forms = library::all().map(|it| (it.name, it.is_method, it.usage)).chain(BUILT_IN);
    let namesakes: Vec<_> = forms.clone().filter(|(own, ..)| *own == name).collect();
    if namesakes.is_empty() {
        let unknown = Diagnostic::new(format!("there is no function called `{name}`"));
        return match nearest(name, forms.map(|(own, ..)| own)) {
            Some(near) => unknown.hint(format!("did you mean `{near}`?")),
            None => unknown.hint("the manual's page on expressions lists the functions"),
        };
    }
    let cause = if namesakes.iter().any(|(_, own_is_method, _)| *own_is_method == is_method) {
        format!("`{name}` does not take these arguments")
    } else if is_method {
        format!("`{name}` is not a method")
    } else {
        format!("`{name}` is a method")
    };
    let usages: indexmap::IndexSet<_> = namesakes.iter().map(|(.., usage)| *usage).collect();
    Diagnostic::new(cause).hint(format!("write `{}`", Vec::from_iter(usages).join("` or `")))
}

/// `a.b.c`, if that is all that `written` is.
fn dotted_name(written: &IdedExpr) -> Option<String> {
    match &written.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) => Some(dotted_name(&select.operand)? + "." + &select.field),
        _ => None,
    }
}

fn value_of(literal: &LiteralValue) -> CelValue {
    match literal {
        LiteralValue::Null => CelValue::Null,
        LiteralValue::Boolean(truth) => CelValue::Bool(*truth.inner()),
        LiteralValue::Int(number) => CelValue::Int(*number.inner()),
        LiteralValue::UInt(number) => CelValue::Uint(*number.inner()),
        LiteralValue::Double(number) => CelValue::Double(*number.inner()),
        LiteralValue::String(text) => text.inner().into(),
        LiteralValue::Bytes(bytes) => CelValue::Bytes(bytes.inner().into()),
    }
}
