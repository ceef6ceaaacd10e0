//! Which Kubernetes version's standards a pod is held to.

use serde_json::Value as Json;

use crate::field::Field;
use crate::pod::Pod;
use crate::truth::Truth;

/// The minor version that holds unless the setting names another.
const DEFAULT: u32 = 34;

/// The setting `version`, which may be out of sight.
pub struct Version(pub Field);

impl Version {
    /// Whether it is 1.`minor` or later.
    pub fn since(&self, minor: u32) -> Truth {
        if self.0.is_set() == Truth::No {
            return (DEFAULT >= minor).into();
        }
        self.0.passes(|version| minor_of(version).is_some_and(|own| own >= minor))
    }

    /// Whether `field` is one of `texts`, each of which counts from the minor version beside it.
    pub fn allows(&self, field: &Field, texts: &[(u32, &str)]) -> Truth {
        Truth::any(texts.iter().map(|(minor, text)| field.is_among(&[text]) & self.since(*minor)))
    }

    /// From 1.35, root in a user namespace of the pod's own does not count as root.
    pub fn relaxes_for(&self, pod: &Pod) -> Truth {
        match self.since(35) {
            Truth::No => Truth::No,
            is_recent => is_recent & pod.spec.at("hostUsers").is(false),
        }
    }
}

/// Without quotes, YAML makes a number of it. Every minor version in range has two digits, so the number 1.3 is 1.30.
fn minor_of(version: &Json) -> Option<u32> {
    let text = version.as_str().map(str::to_owned).or_else(|| Some(format!("{:.2}", version.as_f64()?)))?;
    text.split_once('.')?.1.parse().ok()
}
