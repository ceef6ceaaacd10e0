//! Objects that exist, but that no step gets to see.

use super::{Line, Severity};
use crate::call::{Class, Resource};
use crate::value::Value;

/// A warning if `resource` stands for objects that the steps did not reach.
pub fn out_of_reach(resource: &Resource) -> Option<Line> {
    let Resource { name, type_token, .. } = resource;
    let renders = resource.class == Class::Component && type_token.starts_with("kubernetes:");
    let text = if type_token == "kubernetes:helm.sh/v3:Release" {
        format!(
            "the contents of Release `{name}` are not covered: Helm installs them, so no step sees them. \
             Use `kubernetes:helm.sh/v4:Chart`, or `inlay apply` as the Release's `postrender`"
        )
    } else if renders && resource.props.contains(&Value::is_unknown) {
        format!("children not evaluated: `{name}` has an unknown input. The steps run on its children in the update")
    } else {
        return None;
    };
    Some(Line::new(Severity::Warning, &text))
}
