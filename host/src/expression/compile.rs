//! From the parser's tree to one whose names and functions are resolved.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::HashSet;
use std::sync::LazyLock;

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, StructExpr, operators};

use super::error::SyntaxError;
use super::library;
use super::messages::{TYPE_KEY, is_message_type};
use super::optionals::compared_with_plain;
use super::parse::parse;
use super::spans::Spans;
use super::tree::{Comprehension, Element, Field, Form, Kind, Node, Test};
use super::value::CelValue;
use crate::base::diagnostic::{Diagnostic, nearest};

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
    let (root, positions) = parse(source)?;
    let spans = Spans::new(source, &positions);
    let mut resolver = Resolver { spans, names, is_for_admission, locals: Vec::new(), slip: None };
    Ok((resolver.node(&root)?, resolver.slip))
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
        Ok(with_field(holder, Field { key: field.into(), is_optional, span: self.spans.whole(whole) }))
    }

    fn index(
        &mut self,
        holder: &'a IdedExpr,
        key: &'a IdedExpr,
        is_optional: bool,
        whole: &IdedExpr,
    ) -> Resolved<Kind> {
        let Expr::Literal(LiteralValue::String(key)) = &key.expr else {
            return Ok(Kind::Index { is_optional, sides: self.nodes([holder, key])? });
        };
        let field = Field { key: key.inner().into(), is_optional, span: self.spans.whole(whole) };
        Ok(with_field(Box::new(self.node(holder)?), field))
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

    /// The operators and plain calls that give yes, no or undecided.
    fn test(&mut self, name: &str, arguments: &[&'a IdedExpr]) -> Resolved<Option<Test>> {
        Ok(Some(match (name, arguments) {
            (operators::LOGICAL_AND, &[a, b]) => logic(false, *self.nodes([a, b])?),
            (operators::LOGICAL_OR, &[a, b]) => logic(true, *self.nodes([a, b])?),
            (operators::LOGICAL_NOT, &[a]) => Test::Not(Box::new(self.node(a)?)),
            (operators::EQUALS, &[a, b]) => Test::Equals { negated: false, sides: self.nodes([a, b])? },
            (operators::NOT_EQUALS, &[a, b]) => Test::Equals { negated: true, sides: self.nodes([a, b])? },
            (operators::LESS, &[a, b]) => Test::Order { accepted: &[Less], sides: self.nodes([a, b])? },
            (operators::LESS_EQUALS, &[a, b]) => Test::Order { accepted: &[Less, Equal], sides: self.nodes([a, b])? },
            (operators::GREATER, &[a, b]) => Test::Order { accepted: &[Greater], sides: self.nodes([a, b])? },
            (operators::GREATER_EQUALS, &[a, b]) => {
                Test::Order { accepted: &[Greater, Equal], sides: self.nodes([a, b])? }
            }
            (operators::IN, &[a, b]) => Test::In(self.nodes([a, b])?),
            ("has", &[argument @ IdedExpr { expr: Expr::Select(select), .. }]) => Test::Has {
                holder: self.holder_of(&select.operand, &select.field, argument)?,
                key: select.field.as_str().into(),
            },
            _ => return Ok(None),
        }))
    }

    /// The operators and plain calls that must see unknowns, or leave some of their arguments unread.
    fn operator(&mut self, name: &str, arguments: &[&'a IdedExpr], whole: &IdedExpr) -> Resolved<Option<Kind>> {
        Ok(Some(match (name, arguments) {
            (operators::CONDITIONAL, &[test, then, otherwise]) => Kind::Choice(self.nodes([test, then, otherwise])?),
            (operators::ADD, &[a, b]) => Kind::Add(self.nodes([a, b])?),
            (operators::INDEX | operators::OPT_INDEX, &[holder, key]) => {
                self.index(holder, key, name == operators::OPT_INDEX, whole)?
            }
            (operators::OPT_SELECT, &[holder, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) => {
                self.field(holder, field, true, whole)?
            }
            ("dyn", &[value]) => self.node(value)?.kind,
            ("size", &[value]) => Kind::Size(Box::new(self.node(value)?)),
            ("string", &[value]) => Kind::Spell(Box::new(self.node(value)?)),
            _ => return Ok(self.test(name, arguments)?.map(Kind::Test)),
        }))
    }

    /// The same for methods, whose first argument is what they are called on.
    fn method(&mut self, name: &str, arguments: &[&'a IdedExpr]) -> Resolved<Option<Kind>> {
        let (form, variables, has_filter) = match (name, arguments) {
            ("size", &[value]) => return Ok(Some(Kind::Size(Box::new(self.node(value)?)))),
            ("hasValue", &[value]) => return Ok(Some(Kind::Test(Test::HasValue(Box::new(self.node(value)?))))),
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

/// `holder.field`. A chain of fields is one node.
fn with_field(holder: Box<Node>, field: Field) -> Kind {
    match holder.kind {
        Kind::Fields { holder, mut fields } => {
            fields.push(field);
            Kind::Fields { holder, fields }
        }
        _ => Kind::Fields { holder, fields: vec![field] },
    }
}

/// `a || b` or `a && b`. A row of the same operator is one node.
fn logic(decisive: bool, operands: [Node; 2]) -> Test {
    let mut sides = Vec::new();
    for operand in operands {
        match operand.kind {
            Kind::Test(Test::Logic { decisive: own, sides: inner }) if own == decisive => sides.extend(inner),
            _ => sides.push(operand),
        }
    }
    Test::Logic { decisive, sides }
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
