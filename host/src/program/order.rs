//! The order in which variables and resources can be evaluated.

use indexmap::IndexMap;

use crate::diagnostic::Diagnostic;
use crate::pipeline::Template;
use crate::value::{Data, Map, Path, Value};
use crate::yaml::Document;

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

/// The top-level map called `key`, if there is one.
pub(super) fn section<'a>(program: &'a Document, key: &str) -> Result<Option<&'a Map>, Diagnostic> {
    let Some(section) = program.value().get(key).filter(|section| !section.is_null()) else { return Ok(None) };
    let wrong = || Diagnostic::new(format!("`{key}` must be a map, not {}", section.describe()));
    section.as_map().map(Some).ok_or_else(|| wrong().at(program.locate(&[key.into()])))
}

/// The program's declarations, each after those that it refers to, and otherwise as they are written.
pub(super) fn declarations(program: &Document) -> Result<Vec<Declaration>, Diagnostic> {
    let mut all = IndexMap::new();
    for (kind, key) in [(Kind::Variable, "variables"), (Kind::Resource, "resources")] {
        for (name, value) in section(program, key)?.into_iter().flatten() {
            let path = Path::from_iter([key, name]);
            let declaration = Declaration { kind, name: name.clone(), path: path.clone(), value: value.clone() };
            if all.insert(name.as_str(), declaration).is_some() || name == "pulumi" {
                return Err(Diagnostic::new(format!("the name `{name}` is taken")).at(program.locate_key(&path)));
            }
        }
    }
    let defaults: Vec<_> = all.values().filter_map(|it| Some((default_provider_for(&it.value)?, &it.name))).collect();
    let mut needs = Vec::new();
    for declaration in all.values() {
        let mut found = Vec::new();
        references(&declaration.value, &declaration.path, &mut found);
        let package = declaration.value.get("type").and_then(Value::as_text).and_then(|it| it.split(':').next());
        let explicit = declaration.value.get("options").and_then(|options| options.get("provider")).is_some();
        let provider = defaults.iter().filter(|(provided, _)| Some(*provided) == package && !explicit);
        found.extend(provider.map(|(_, name)| ((*name).clone(), declaration.path.clone())));
        needs.push(found.into_iter().filter_map(|(name, path)| Some((all.get_index_of(&*name)?, path))).collect());
    }
    let order = sort(needs).map_err(|(cycle, path)| {
        let names: Vec<&str> = cycle.iter().map(|place| all[*place].name.as_str()).collect();
        Diagnostic::new(format!("these refer to each other in a cycle: {}", names.join(" -> ")))
            .at(program.locate(&path))
    })?;
    Ok(order.into_iter().map(|place| all[place].clone()).collect())
}

/// The package whose default provider this resource is, if it is one.
pub(super) fn default_provider_for(resource: &Value) -> Option<&str> {
    let package = resource.get("type")?.as_text()?.strip_prefix("pulumi:providers:")?;
    matches!(resource.get("defaultProvider")?.data(), Data::Boolean(true)).then_some(package)
}

/// The names that `value` refers to, each with the place where it does. Evaluation reports malformed ones.
fn references(value: &Value, path: &Path, found: &mut Vec<(String, Path)>) {
    let in_text = |text: &str, path: &Path, found: &mut Vec<_>| {
        let template = Template::parse(text).unwrap_or_default();
        found.extend(template.references().map(|reference| (reference.root.clone(), path.clone())));
    };
    match value.data() {
        Data::Text(text) => in_text(text, path, found),
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                references(item, &path.join(index), found);
            }
        }
        Data::Map(entries) => {
            for (key, entry) in entries {
                in_text(key, path, found);
                references(entry, &path.join(key.as_str()), found);
            }
        }
        _ => {}
    }
}

/// Depth first, without recursion, since a chain may be as long as the program. A cycle comes with
/// the place of the reference that closes it.
fn sort(needs: Vec<Vec<(usize, Path)>>) -> Result<Vec<usize>, (Vec<usize>, Path)> {
    let mut needs: Vec<_> = needs.into_iter().map(Vec::into_iter).collect();
    let (mut started, mut done, mut order) = (vec![false; needs.len()], vec![false; needs.len()], Vec::new());
    for first in 0..needs.len() {
        let mut trail = vec![first];
        while let Some(&current) = trail.last().filter(|_| !done[first]) {
            started[current] = true;
            match needs[current].next() {
                Some((needed, _)) if done[needed] => {}
                Some((needed, path)) if started[needed] => {
                    let cycle = trail.into_iter().skip_while(|place| *place != needed).chain([needed]);
                    return Err((cycle.collect(), path));
                }
                Some((needed, _)) => trail.push(needed),
                None => {
                    done[current] = true;
                    order.extend(trail.pop());
                }
            }
        }
    }
    Ok(order)
}
