//! The URNs that a chart's children had under the components that Pulumi's SDKs implemented themselves.
//!
//! Those call a child `NAMESPACE/NAME`, or `NAME` if its manifest states no namespace. With `resourcePrefix`, most SDKs
//! put `PREFIX-` before that, and Python's Chart does not. The engine takes the first alias that it finds in state.

use super::chart::{CHART, CONFIG_FILE, CONFIG_GROUP};
use super::objects::own_name;
use crate::model::Resource;

/// Each of today's components, with the types that lay above its children.
const FORMER_PARENTS: [(&str, &[&str]); 4] = [
    (CHART, &["kubernetes:helm.sh/v3:Chart"]),
    (CONFIG_FILE, &["kubernetes:yaml:ConfigFile"]),
    (CONFIG_GROUP, &["kubernetes:yaml:ConfigGroup", "kubernetes:yaml:ConfigGroup$kubernetes:yaml:ConfigFile"]),
    ("kubernetes:kustomize/v2:Directory", &["kubernetes:kustomize:Directory"]),
];

/// Whether components of this type took the place of an older one.
pub fn has_former_type(type_token: &str) -> bool {
    FORMER_PARENTS.iter().any(|(current, _)| *current == type_token)
}

/// Each URN that `child` may have had, the likeliest first. `prefix` is the old component's `resourcePrefix`.
pub fn former_urns(child: &Resource, prefix: Option<&str>) -> Vec<String> {
    let Some(parent) = child.ancestors.first() else { return Vec::new() };
    // A step may have changed its metadata, but not its name.
    let rendered_name = child.name.strip_prefix(&format!("{}:", parent.name));
    let full_name = rendered_name.map_or_else(|| own_name(&child.props), str::to_owned);
    let mut names = vec![full_name.clone()];
    names.extend(full_name.split_once('/').map(|(_, name)| name.to_owned()));
    if let Some(prefix) = prefix {
        names = names.iter().map(|name| format!("{prefix}-{name}")).chain(names.clone()).collect();
    }

    let mut urns = Vec::new();
    for (current, formers) in FORMER_PARENTS.iter().filter(|(current, _)| *current == parent.type_token) {
        let types = child.urn.strip_suffix(&child.name).and_then(|start| start.rsplit_once(&format!("{current}$")));
        let Some((above, own)) = types else { continue };
        for name in &names {
            urns.extend(formers.iter().map(|former| format!("{above}{former}${own}{name}")));
        }
    }
    urns
}
