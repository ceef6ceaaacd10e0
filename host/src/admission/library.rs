//! All that a step's files hold.

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::check::{GROUP, check};
use super::files::{self, Written};
use super::policy::{Binding, Policy};
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::{Shape, as_mutated};
use crate::model::value::{Data, Value};
use crate::model::{ObjectType, Resource};

pub(super) const POLICY_KINDS: [&str; 2] = ["ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"];

/// Policies, with their bindings and what those refer to.
#[derive(Default)]
pub struct Library {
    /// In the order in which they are written.
    pub(super) policies: Vec<Policy>,
    /// The objects of each kind that a policy takes as params, and the Namespaces, as the server would have them.
    pub(super) objects: Vec<Resource>,
    /// The `spec` of each CustomResourceDefinition, by its group and kind.
    definitions: HashMap<(String, String), Value>,
    /// Each binding whose policy is not in the files, and that policy.
    pub stray_bindings: Vec<(String, String)>,
}

impl Library {
    /// Reads these files and folders.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        let all = files::read(paths)?;
        let checked: Vec<_> = all.par_iter().filter(|it| is_policy(it) || is_binding(it)).map(check).collect();
        checked.into_iter().collect::<Result<(), _>>()?;
        let mut library = Self::default();
        library.add_policies(&all)?;
        for written in &all {
            if is_binding(written) {
                library.add_binding(written);
            } else if let ("CustomResourceDefinition", Some(spec)) = (type_of(written).kind, written.value.get("spec"))
            {
                let key = [&["spec", "group"][..], &["spec", "names", "kind"]].map(|it| written.text(it).to_owned());
                library.definitions.insert(key.into(), spec.clone());
            }
        }
        for policy in library.policies.iter_mut().filter(|policy| policy.bindings.is_empty()) {
            policy.bindings.push(Binding::implied());
        }
        library.add_objects(&all);
        Ok(library)
    }

    fn add_policies(&mut self, all: &[Written]) -> Result<(), Diagnostic> {
        let mut policies = Vec::new();
        let mut by_name = HashMap::new();
        for written in all.iter().filter(|written| is_policy(written)) {
            let (kind, name) = (written.text(&["kind"]), written.text(&["metadata", "name"]));
            match by_name.insert((kind, name), written.value.get("spec")) {
                None => policies.push(written),
                Some(earlier) if earlier == written.value.get("spec") => {}
                Some(_) => {
                    let twice = Diagnostic::new(format!("another {kind} is called `{name}` too, and differs"));
                    return Err(twice.hint("a cluster can hold only one of them").at(written.locate(&[], None)));
                }
            }
        }
        let read: Vec<_> = policies.into_par_iter().with_max_len(1).map(Policy::read).collect();
        self.policies = read.into_iter().collect::<Result<_, _>>()?;
        Ok(())
    }

    fn add_binding(&mut self, written: &Written) {
        let (name, is_mutating) = (written.text(&["spec", "policyName"]), written.text(&["kind"]).starts_with('M'));
        let policy = self.policies.iter_mut().find(|it| it.name == name && it.is_mutating == is_mutating);
        match (policy, written.value.get("spec")) {
            (Some(policy), Some(spec)) if policy.bindings.iter().any(|binding| binding.spec == *spec) => {}
            (Some(policy), Some(spec)) => policy.bindings.push(Binding::of(spec.clone())),
            _ => self.stray_bindings.push((written.text(&["metadata", "name"]).to_owned(), name.to_owned())),
        }
    }

    fn add_objects(&mut self, all: &[Written]) {
        for written in all {
            let object_type = type_of(written);
            let is_param = self.policies.iter().any(|policy| is_kind_of_params(policy, object_type));
            if is_param || (object_type.group, object_type.kind) == ("core", "Namespace") {
                let object =
                    Resource::new(object_type.type_token(), "", written.value.clone()).with_secret_data_marked();
                let props = as_mutated(&object.props, &self.shape_of(object_type), &|_| Value::unknown());
                for policy in self.policies.iter_mut().filter(|policy| is_kind_of_params(policy, object_type)) {
                    policy.possible_params.push(props.clone());
                }
                self.objects.push(Resource { props, ..object });
            }
        }
    }

    /// The names of its policies. A validating one and a mutating one may share theirs.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.policies.iter().map(|policy| policy.name.as_str())
    }

    /// Whether any of its policies can change an object.
    pub fn mutates(&self) -> bool {
        self.policies.iter().any(|policy| policy.is_mutating)
    }

    /// All that decides what it does, with the marks of its secrets.
    pub fn content(&self) -> Value {
        let mut parts = Vec::new();
        for Policy { name, spec, bindings, .. } in &self.policies {
            parts.extend([name.as_str().into(), spec.clone()]);
            parts.extend(bindings.iter().map(|binding| binding.spec.clone()));
        }
        for object in &self.objects {
            // What `kubectl get` adds changes without any change to the object.
            let mut props = object.props.clone();
            if let Some(Data::Map(metadata)) = props.at_mut(&["metadata".into()]).map(Value::data_mut) {
                metadata.retain(|key, _| ["name", "namespace", "labels", "annotations"].contains(&key.as_str()));
            }
            parts.push(props);
        }
        parts.into()
    }

    /// The `spec` of the definition of a custom kind, if that is among the files.
    pub(super) fn definition(&self, ObjectType { group, kind, .. }: ObjectType<'_>) -> Option<&Value> {
        if self.definitions.is_empty() { None } else { self.definitions.get(&(group.to_owned(), kind.to_owned())) }
    }

    pub(super) fn shape_of(&self, object_type: ObjectType<'_>) -> Shape {
        Shape::of_kind(object_type).unwrap_or_else(|| {
            let versions = self.definition(object_type).and_then(|spec| spec.get("versions"));
            let is_own = |version: &&Value| version.get("name").and_then(Value::as_text) == Some(object_type.version);
            let own = versions.into_iter().flat_map(Value::members).find(is_own);
            Shape::CustomKind(own.and_then(|version| version.under(&["schema", "openAPIV3Schema"])).cloned())
        })
    }
}

fn type_of(written: &Written) -> ObjectType<'_> {
    ObjectType::of(written.text(&["apiVersion"]), written.text(&["kind"]))
}

fn is_policy(written: &Written) -> bool {
    POLICY_KINDS.contains(&type_of(written).kind)
}

fn is_binding(written: &Written) -> bool {
    let ObjectType { group, kind, .. } = type_of(written);
    group == GROUP && kind.strip_suffix("Binding").is_some_and(|kind| POLICY_KINDS.contains(&kind))
}

/// Whether `policy` takes objects of this type as its params.
fn is_kind_of_params(policy: &Policy, object_type: ObjectType<'_>) -> bool {
    let text = |key| policy.spec.under(&["paramKind", key]).and_then(Value::as_text).unwrap_or_default();
    let wanted = ObjectType::of(text("apiVersion"), text("kind"));
    (wanted.group, wanted.kind) == (object_type.group, object_type.kind)
}
