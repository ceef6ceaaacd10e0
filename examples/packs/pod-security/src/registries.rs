//! Where a pod's images may come from.

use inlay_sdk::{Result, bail};

use crate::field::Field;
use crate::pod::{Findings, Pod};
use crate::reference::{Reference, prefix};
use crate::rules;
use crate::truth::Truth;

/// Judges the image of each container and image volume, if the setting `registries` is set.
pub fn judge(pod: &Pod, registries: &Field, findings: &mut Findings) -> Result<()> {
    if registries.is_set() == Truth::No {
        return Ok(());
    }
    let mut prefixes = Vec::new();
    // Whether an entry that is out of sight allows an image.
    let mut by_hidden = Truth::No;
    for entry in registries.items() {
        match entry.text() {
            Some(text) => match prefix(&text) {
                Some(full) => prefixes.push(full),
                None => bail!("`{text}` in `registries` is not a registry or a prefix"),
            },
            None => by_hidden = by_hidden | entry.is_set(),
        }
    }
    let is_allowed = |image: Reference| prefixes.iter().any(|prefix| image.below(prefix).is_some());
    let volumes = pod.spec.at("volumes").items().into_iter().map(|volume| volume.at("image.reference"));
    findings.judge_each(rules::REGISTRIES, pod.in_containers("image").into_iter().chain(volumes), |image| {
        let by_known = image.passes(|text| text.as_str().and_then(Reference::parse).is_some_and(is_allowed));
        image.is_set() & !(by_known | by_hidden)
    });
    Ok(())
}
