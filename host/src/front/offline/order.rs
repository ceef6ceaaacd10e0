//! The order in which variables and resources can be evaluated.

use indexmap::{IndexMap, IndexSet};

use super::program::Program;
use super::record::field;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Path, Value};
use crate::steps::Template;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Variable,
    Resource,
}

/// An entry of `variables` or `resources`.
#[derive(Clone)]
pub(super) struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub path: Path,
    pub value: Value,
}

/// The program's declarations, each after those that it refers to, and otherwise as they are written.
pub(super) fn declarations(program: &Program) -> Result<Vec<Declaration>, Diagnostic> {
    let mut all = IndexMap::new();
    let config = ["config", "configuration"].map(|section| field(program.document.value(), section));
    for (kind, key) in [(Kind::Variable, "variables"), (Kind::Resource, "resources")] {
        for (name, value, path) in program.section(key)? {
            let is_config = config.iter().flatten().any(|section| section.get(name).is_some());
            let declaration = Declaration { kind, name: name.to_owned(), path: path.clone(), value: value.clone() };
            if all.insert(name, declaration).is_some() || is_config || name == "pulumi" {
                return Err(
                    Diagnostic::new(format!("the name `{name}` is taken")).at(program.document.locate_key(&path))
                );
            }
        }
    }
    let defaults: Vec<_> = all.values().filter_map(|it| Some((default_provider_for(&it.value)?, &it.name))).collect();
    let mut needs = Vec::new();
    for Declaration { value, .. } in all.values() {
        let mut found = IndexSet::new();
        references(value, &mut found);
        let package = field(value, "type").and_then(Value::as_text).and_then(|it| it.split(':').next());
        let explicit = field(value, "options").and_then(|options| field(options, "provider")).is_some();
        let provider = defaults.iter().filter(|(provided, _)| Some(*provided) == package && !explicit);
        found.extend(provider.map(|(_, name)| (*name).clone()));
        needs.push(found.iter().filter_map(|name| all.get_index_of(name.as_str())).collect());
    }
    let order = sort(needs).map_err(|cycle| {
        let (last, first) = (&all[cycle[cycle.len() - 1]], &all[cycle[0]]);
        let names: Vec<&str> = cycle.iter().map(|place| &all[*place]).chain([first]).map(|it| &*it.name).collect();
        let mut path = last.path.clone();
        descend_to(&first.name, &last.value, &mut path);
        Diagnostic::new(format!("these refer to each other in a cycle: {}", names.join(" -> ")))
            .at(program.document.locate(&path))
    })?;
    Ok(order.into_iter().map(|place| all[place].clone()).collect())
}

/// The package whose default provider this resource is, if it is one.
pub(super) fn default_provider_for(resource: &Value) -> Option<&str> {
    let package = field(resource, "type")?.as_text()?.strip_prefix("pulumi:providers:")?;
    field(resource, "defaultProvider")?.is_true().then_some(package)
}

/// Adds the names that `value` refers to. Evaluation reports malformed references.
fn references(value: &Value, found: &mut IndexSet<String>) {
    let in_text = |text: &str, found: &mut IndexSet<_>| {
        found.extend(Template::parse(text).unwrap_or_default().references().map(|reference| reference.root.clone()));
    };
    match value.data() {
        Data::Text(text) => in_text(text, found),
        Data::List(items) => items.iter().for_each(|item| references(item, found)),
        Data::Map(entries) => {
            for (key, entry) in entries {
                in_text(key, found);
                references(entry, found);
            }
        }
        _ => {}
    }
}

/// Extends `path`, which leads to `value`, to the first text in it that refers to `name`.
fn descend_to(name: &str, value: &Value, path: &mut Path) {
    let refers = |member: &Value| {
        let mut found = IndexSet::new();
        references(member, &mut found);
        found.contains(name)
    };
    let Some((index, member)) = value.members().enumerate().find(|(_, member)| refers(member)) else { return };
    let key = value.as_map().and_then(|entries| entries.keys().nth(index));
    path.0.push(key.map_or(index.into(), |key| key.as_str().into()));
    descend_to(name, member, path);
}

/// Depth first, without recursion, since a chain may be as long as the program. The error is a cycle.
fn sort(needs: Vec<Vec<usize>>) -> Result<Vec<usize>, Vec<usize>> {
    let mut needs: Vec<_> = needs.into_iter().map(Vec::into_iter).collect();
    let (mut started, mut done, mut order) = (vec![false; needs.len()], vec![false; needs.len()], Vec::new());
    for first in 0..needs.len() {
        let mut trail = vec![first];
        while let Some(&current) = trail.last().filter(|_| !done[first]) {
            started[current] = true;
            match needs[current].next() {
                Some(needed) if done[needed] => {}
                Some(needed) if started[needed] => {
                    return Err(trail.into_iter().skip_while(|place| *place != needed).collect());
                }
                Some(needed) => trail.push(needed),
                None => {
                    done[current] = true;
                    order.extend(trail.pop());
                }
            }
        }
    }
    Ok(order)
}
