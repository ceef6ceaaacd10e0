//! Related resources as an input, and finding those that a test can hold for without trying each.
//!
//! `related.fences.exists(f, f.object.metadata.namespace == NAME && ...)` is false for each `f` that plainly has
//! another text there, whatever the rest says. Leaving those out changes no result.

use std::sync::Arc;

use super::tree::{Comprehension, Form, Kind, Node, Test};
use super::value::{Access, CelValue, Special};
use crate::model::value::Segment;
use crate::model::{Link, Related};

/// A list of related resources. Whatever does not go through it item by item sees a list, or an unknown if there may be more.
pub(super) struct RelatedList {
    pub related: Arc<Related>,
    pub access: Access,
}

impl Special for RelatedList {
    fn type_name(&self) -> &'static str {
        "list"
    }

    /// It is opened before it is compared.
    fn equals(&self, _: &CelValue) -> bool {
        false
    }
}

impl RelatedList {
    pub(super) fn item(&self, position: usize) -> CelValue {
        CelValue::Unread(self.related.known()[position].clone(), self.access)
    }
}

/// `related`, as an input for an expression.
pub fn related_list(related: Arc<Related>, access: Access) -> CelValue {
    CelValue::Special(Arc::new(RelatedList { related, access }))
}

/// A test that an item must pass to count: what it has at `path` is, or holds, the value of `key`.
pub(super) struct Join<'a> {
    pub path: Vec<Segment>,
    pub link: Link,
    pub key: &'a Node,
}

/// The joins of `comprehension`, whose variable is the local in `slot`.
pub(super) fn joins(comprehension: &Comprehension, slot: usize) -> Vec<Join<'_>> {
    let mut joins = Vec::new();
    match (comprehension.form, &comprehension.filter) {
        _ if comprehension.has_two_variables => {}
        (_, Some(filter)) => add_joins(filter, slot, false, &mut joins),
        (Form::Exists | Form::ExistsOne, None) => add_joins(&comprehension.body, slot, false, &mut joins),
        (Form::All, None) => add_joins(&comprehension.body, slot, true, &mut joins),
        _ => {}
    }
    joins
}

/// Adds each join without which `test` is `neutral`.
fn add_joins<'a>(test: &'a Node, slot: usize, neutral: bool, joins: &mut Vec<Join<'a>>) {
    let mut add = |of_item, link, key| joins.extend(path_of(of_item, slot).map(|path| Join { path, link, key }));
    let Kind::Test(test) = &test.kind else { return };
    match test {
        Test::Equals { negated, sides } if *negated == neutral => {
            add(&sides[0], Link::Is, &sides[1]);
            add(&sides[1], Link::Is, &sides[0]);
        }
        Test::In(sides) if !neutral => add(&sides[1], Link::Holds, &sides[0]),
        Test::Logic { decisive, sides } if *decisive == neutral => {
            sides.iter().for_each(|side| add_joins(side, slot, neutral, joins));
        }
        _ => {}
    }
}

/// The path below the local in `slot` whose value `node` gives, wherever there is one.
fn path_of(node: &Node, slot: usize) -> Option<Vec<Segment>> {
    match &node.kind {
        Kind::Fallback { unwraps: true, sides } => chain(&sides[0], slot, true),
        _ => chain(node, slot, false),
    }
}

fn chain(node: &Node, slot: usize, may_be_optional: bool) -> Option<Vec<Segment>> {
    match &node.kind {
        Kind::Local(local) if *local == slot => Some(Vec::new()),
        Kind::Fields { holder, fields } if may_be_optional || fields.iter().all(|field| !field.is_optional) => {
            let mut path = chain(holder, slot, may_be_optional)?;
            path.extend(fields.iter().map(|field| Segment::from(&*field.key)));
            Some(path)
        }
        _ => None,
    }
}
