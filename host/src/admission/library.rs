//! All that a step's files hold.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::check::{GROUP, check};
use super::compiler::Compiled;
use super::files::{self, Written};
use super::kind::Kind;
use super::policy::{Binding, POLICY_KINDS, Policy};
use crate::base::diagnostic::Diagnostic;
use crate::expression::warm_up_parser;
use crate::kubernetes::as_mutated;
use crate::model::value::{Data, Value};
use crate::model::{ObjectType, Resource};

/// Policies, with their bindings and what those refer to.
#[derive(Default)]
pub struct Library {
    /// In the order in which they are written.
    pub(super) policies: Vec<Policy>,
    /// The objects of each kind that a policy takes as params, and the Namespaces, as the server would have them.
    pub(super) objects: Vec<Resource>,
    /// The `spec` of each CustomResourceDefinition, by its group and kind.
    definitions: HashMap<(String, String), Value>,
    /// The types that have been met, by their tokens.
    kinds: Mutex<HashMap<String, Arc<Kind>>>,
    /// Each binding whose policy is not in the files, and that policy.
    pub stray_bindings: Vec<(String, String)>,
}

impl Library {
    /// Reads these files and folders.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        rayon::spawn(warm_up_parser);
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
        let compiled = Compiled::default();
        let read: Vec<_> = policies.into_par_iter().with_max_len(1).map(|it| Policy::read(it, &compiled)).collect();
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
            let takers =
                (0..self.policies.len()).filter(|position| self.policies[*position].takes_as_params(object_type));
            let takers: Vec<_> = takers.collect();
            if takers.is_empty() && (object_type.group, object_type.kind) != ("core", "Namespace") {
                continue;
            }
            let object = Resource::new(object_type.type_token(), "", written.value.clone()).with_secret_data_marked();
            let kind = self.kind(object_type);
            let props = as_mutated(&object.props, &kind.shape, &|_| Value::unknown());
            for position in takers {
                self.policies[position].add_params(props.clone(), kind.is_namespaced == Some(true));
            }
            self.objects.push(Resource { props, ..object });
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

    /// What holds for all objects of this type.
    pub(super) fn kind(&self, object_type: ObjectType<'_>) -> Arc<Kind> {
        let work_out = || {
            let definition = self.definitions.get(&(object_type.group.to_owned(), object_type.kind.to_owned()));
            Arc::new(Kind::of(object_type, definition, &self.policies))
        };
        self.kinds.lock().entry(object_type.type_token()).or_insert_with(work_out).clone()
    }

    /// The policies that have a rule for `kind`.
    pub(super) fn policies_for<'a>(&'a self, kind: &Kind) -> impl Iterator<Item = &'a Policy> {
        kind.policies.iter().map(|position| &self.policies[*position])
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
