//! Objects that exist, but that no step gets to see.

use super::{Line, Severity};
use crate::kubernetes::chart::{self, Carried};
use crate::model::Resource;
use crate::model::value::Value;

/// A warning if `resource` stands for objects that the steps did not reach.
pub fn out_of_reach(resource: &Resource) -> Option<Line> {
    let Resource { name, type_token, .. } = resource;
    let text = if resource.renders_children() && resource.props.contains(&Value::is_unknown) {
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

/// The warning, in a preview, for a Release to whose objects a step could apply.
pub fn not_previewed(release: &Resource) -> [Line; 1] {
    let text = format!(
        "the objects of Release `{}` are not previewed: the steps run on them when Helm installs or upgrades it",
        release.name
    );
    [Line::new(Severity::Warning, &text)]
}

/// Warnings of what `chart-outputs` could not carry through `chart`.
pub fn shortfalls(chart: &Resource, carried: &Carried) -> Vec<Line> {
    let warn = |shortfall| Line::new(Severity::Warning, &format!("chart-outputs: `{}`: {shortfall}", chart.name));
    carried.shortfalls.iter().map(warn).collect()
}
