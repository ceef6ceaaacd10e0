//! What Helm has rendered for a Release or a Chart, as steps see it.

use indexmap::IndexSet;

use super::Run;
use super::profile::Sight;
use crate::admission::Namespaces;
use crate::kubernetes::chart::{RELEASE, SecretTexts};
use crate::kubernetes::{Child, Children, own_name};
use crate::model::Resource;
use crate::model::call::Section;
use crate::model::value::Value;
use crate::report::{Event, Gap, Subject};
use crate::steps::Outcome;

/// The objects of one rendering.
pub(super) struct Objects<'a> {
    pub run: &'a Run,
    pub parent: &'a Resource,
    /// The secrets among the parent's inputs, which Helm has made plain.
    pub secrets: &'a SecretTexts,
    pub children: Children<'a>,
    /// Each object's own name, in order. Its place here tells it from the others if the name is secret.
    pub names: IndexSet<String>,
}

impl Objects<'_> {
    /// `object` under its parent, and with the parent's secrets hidden.
    pub(super) fn child(&self, object: &Resource) -> Child {
        let mut named = self.children.child(object);
        let child = &mut named.resource;
        if self.secrets.found_in(&own_name(&child.props)) {
            let number = self.names.get_index_of(&object.name).map_or(0, |index| index + 1);
            let name = std::mem::replace(&mut child.name, self.children.prefixed(&format!("[secret] ({number})")));
            child.secret_name = Some(Value::from(name).into_secret());
        }
        child.urn = self.run.deployment().urn(&self.parent.urn, &child.type_token, &child.name);
        child.parent = Some(self.parent.urn.clone());
        self.run.place(child, Sight::Source);
        child.props = self.secrets.mark(&child.props);
        named
    }

    /// Shows the run the Namespaces among `objects`, ahead of the others.
    pub(super) fn foresee<'o>(&self, objects: impl IntoIterator<Item = &'o Resource>) {
        for namespace in objects.into_iter().filter(|object| object.type_token == Namespaces::TYPE) {
            self.run.foresee(&self.child(namespace).resource);
        }
    }

    /// Takes out of `outcome` what only a Pulumi resource could carry, with a gap for each step.
    pub(super) fn drop_option_edits(&self, outcome: &mut Outcome, child: &Resource, events: &mut Vec<Event>) {
        (outcome.options, outcome.resource.options) = (None, child.options.clone());
        for done in &mut outcome.steps {
            let count = done.changes.len();
            done.changes.retain(|(section, _)| *section != Section::Options);
            if self.parent.type_token == RELEASE && done.changes.len() < count {
                let subject = Subject::of(self.parent, None);
                events.push(self.run.strictness.of_step(Gap::ReleaseOptions, &done.step, subject));
            }
        }
    }
}
