//! Objects that exist, but that no step gets to see.

use super::{Line, Severity};
use crate::call::{Class, Resource};
use crate::chart::{self, Carried};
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
        format!(
            "children not evaluated: `{name}` has an unknown input. The steps run on its children in the update. The step `uses: chart-outputs` can preview them"
        )
    } else if chart::TYPES.contains(&type_token.as_str()) && resource.props.contains(&Value::is_secret) {
        format!(
            "`{name}` has a secret input, which its children may hold in plain text. The step `uses: chart-outputs` keeps it secret"
        )
    } else {
        return None;
    };
    Some(Line::new(Severity::Warning, &text))
}

/// Warnings of what `chart-outputs` could not carry through `chart`.
pub fn shortfalls(chart: &Resource, carried: &Carried) -> Vec<Line> {
    let warn = |shortfall| Line::new(Severity::Warning, &format!("chart-outputs: `{}`: {shortfall}", chart.name));
    carried.shortfalls.iter().map(warn).collect()
}
