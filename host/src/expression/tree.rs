//! An expression whose names and functions have been resolved.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::library::Function;
use super::value::CelValue;

pub(super) struct Node {
    pub kind: Kind,
    /// Its text, but for the brackets at its ends.
    pub span: Range<usize>,
}

pub(super) enum Kind {
    Literal(CelValue),
    /// One of the names that the caller declared.
    Input(String),
    /// The variable of a comprehension, counted from the outermost.
    Local(usize),
    /// `holder.a.b.c`. There is at least one field.
    Fields {
        holder: Box<Node>,
        fields: Vec<Field>,
    },
    /// `holder[key]` or `holder[?key]`, where the key is no literal text.
    Index {
        is_optional: bool,
        sides: Box<[Node; 2]>,
    },
    Test(Test),
    List(Vec<Element>),
    Map(Vec<(Node, Element)>),
    /// `test ? then : otherwise`.
    Choice(Box<[Node; 3]>),
    Add(Box<[Node; 2]>),
    Size(Box<Node>),
    /// `string(...)`, which spells a number of the user's as it was written.
    Spell(Box<Node>),
    /// `optional.orValue(other)` if it `unwraps`, and else `optional.or(other)`.
    Fallback {
        unwraps: bool,
        sides: Box<[Node; 2]>,
    },
    /// `optional.optMap(x, body)` if it `wraps`, and else `optional.optFlatMap(x, body)`.
    MapOptional {
        wraps: bool,
        sides: Box<[Node; 2]>,
    },
    Comprehension(Box<Comprehension>),
    /// The first of `functions` that takes these arguments. They share a name, and there is at least one.
    Call {
        functions: Vec<&'static Function>,
        arguments: Vec<Node>,
    },
}

/// What gives yes, no or undecided.
pub(super) enum Test {
    /// `a || b || c` if `decisive` is true, and `a && b && c` if it is false.
    Logic {
        decisive: bool,
        sides: Vec<Node>,
    },
    Not(Box<Node>),
    Equals {
        negated: bool,
        sides: Box<[Node; 2]>,
    },
    /// `<` and its like, with the orderings for which it is true.
    Order {
        accepted: &'static [Ordering],
        sides: Box<[Node; 2]>,
    },
    In(Box<[Node; 2]>),
    /// `has(holder.key)`.
    Has {
        holder: Box<Node>,
        key: CelValue,
    },
    /// `optional.hasValue()`.
    HasValue(Box<Node>),
}

/// `.key` or `['key']`, or with a `?`.
pub(super) struct Field {
    pub key: Arc<str>,
    pub is_optional: bool,
    /// The text of its chain, from the start up to here.
    pub span: Range<usize>,
}

/// An item of a list or the value of an entry. An optional one is left out if it is none.
pub(super) struct Element {
    pub node: Node,
    pub is_optional: bool,
}

pub(super) struct Comprehension {
    pub form: Form,
    pub range: Node,
    /// Whether it names the index or the key, and then the value. Otherwise it names a list's item or a map's key.
    pub has_two_variables: bool,
    pub filter: Option<Node>,
    pub body: Node,
}

/// What a comprehension makes of the values of its body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    All,
    Exists,
    ExistsOne,
    /// A list of them.
    List,
    /// A map from each index or key to its value.
    Map,
    /// A map with all their entries.
    Entries,
    /// The items, in the order of those values.
    Sorted,
}
