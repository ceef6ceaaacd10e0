//! What can be told of optionals before an expression runs.
//!
//! An optional equals no plain value, so `a.?b != true` holds whatever `a` is. A rule like that would pass everything.

use super::tree::{Kind, Node, Test};
use super::value::CelValue;

/// The functions that give an optional.
const FUNCTIONS: [&str; 6] = ["optional.of", "optional.ofNonZeroValue", "optional.none", "first", "last", "validate"];

/// Whether `node` gives an optional, at least on one of its branches.
pub(super) fn may_be_optional(node: &Node) -> bool {
    match &node.kind {
        Kind::Fields { holder, fields } => fields.iter().any(|field| field.is_optional) || may_be_optional(holder),
        Kind::Index { is_optional, sides } => *is_optional || may_be_optional(&sides[0]),
        Kind::Fallback { unwraps, .. } => !unwraps,
        Kind::MapOptional { .. } => true,
        Kind::Choice(parts) => parts[1..].iter().any(may_be_optional),
        Kind::Call { functions, .. } => FUNCTIONS.contains(&functions[0].name),
        _ => false,
    }
}

/// The optional that `kind` compares with a plain value, if it does.
pub(super) fn compared_with_plain(kind: &Kind) -> Option<&Node> {
    match kind {
        Kind::Test(Test::Equals { sides, .. }) => match &**sides {
            [optional, other] | [other, optional] if may_be_optional(optional) && is_plain(other) => Some(optional),
            _ => None,
        },
        Kind::Test(Test::In(sides)) => {
            let [wanted, holder] = &**sides;
            let holds_plain = match &holder.kind {
                Kind::List(items) => items.iter().all(|item| is_plain(&item.node)),
                _ => is_plain(holder),
            };
            (may_be_optional(wanted) && holds_plain).then_some(wanted)
        }
        _ => None,
    }
}

/// A comprehension's variable may be anything.
fn is_plain(node: &Node) -> bool {
    !may_be_optional(node) && !matches!(node.kind, Kind::Local(_) | Kind::Literal(CelValue::Type(_)))
}
