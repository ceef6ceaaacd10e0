//! The pod of a workload, and what the rules find in it.

use inlay_sdk::{CONTAINER_LISTS, Path, Value};

use crate::field::Field;
use crate::rules::Rule;
use crate::truth::Truth;

/// The pod, or the pod template, of a workload.
pub struct Pod {
    pub metadata: Field,
    pub spec: Field,
    /// Init, regular and ephemeral containers.
    pub containers: Vec<Field>,
}

impl Pod {
    /// The pod in a workload's properties.
    pub fn of(props: &Value) -> Self {
        let [metadata, spec] = ["$podMetadata", "$pod"].map(|path| Field::new(path, props.at(path)));
        let containers = CONTAINER_LISTS.iter().flat_map(|list| spec.at(list).items()).collect();
        Self { metadata, spec, containers }
    }

    /// The field at `keys` in each container.
    pub fn in_containers(&self, keys: &str) -> Vec<Field> {
        self.containers.iter().map(|container| container.at(keys)).collect()
    }

    /// The field at `keys` in the pod's security context, and in each container's.
    pub fn in_security_contexts(&self, keys: &str) -> Vec<Field> {
        let owners = std::iter::once(&self.spec).chain(&self.containers);
        owners.map(|owner| owner.at("securityContext").at(keys)).collect()
    }

    /// Each capability that a container adds.
    pub fn added_capabilities(&self) -> Vec<Field> {
        self.in_containers("securityContext.capabilities.add").iter().flat_map(Field::items).collect()
    }
}

/// A place that breaks a rule, or may.
pub struct Finding {
    pub rule: Rule,
    pub path: Path,
    pub broken: Truth,
    /// What is at the place, if a message can show it.
    found: Option<String>,
}

impl Finding {
    /// What is wrong.
    pub fn message(&self) -> String {
        let demand = self.rule.description;
        self.found.as_ref().map_or_else(|| demand.to_owned(), |found| format!("{demand} (found `{found}`)"))
    }
}

/// The findings so far, one at most for each rule and place.
#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    /// Records whether `field` breaks `rule`.
    pub fn judge(&mut self, rule: Rule, field: &Field, broken: Truth) {
        if broken == Truth::No {
            return;
        }
        match self.0.iter_mut().find(|finding| finding.rule == rule && finding.path == field.path) {
            Some(finding) => finding.broken = finding.broken | broken,
            None => self.0.push(Finding { rule, path: field.path.clone(), broken, found: field.spelling() }),
        }
    }

    /// Has the findings so far count only if `condition` holds.
    pub fn keep_if(&mut self, condition: Truth) {
        self.0.iter_mut().for_each(|finding| finding.broken = finding.broken & condition);
        self.0.retain(|finding| finding.broken != Truth::No);
    }

    /// Records which of `fields` break `rule`.
    pub fn judge_each(
        &mut self,
        rule: Rule,
        fields: impl IntoIterator<Item = Field>,
        broken: impl Fn(&Field) -> Truth,
    ) {
        fields.into_iter().for_each(|field| self.judge(rule, &field, broken(&field)));
    }
}
