//! Carrying unknowns, secrecy and dependencies from a chart's inputs to its children.
//!
//! Helm sees plain values. So the chart is rendered once, and again with one group of marked inputs
//! swapped for stand-ins: the leaves that differ are those that the group reaches.

use std::collections::HashMap;

use super::stand_in::{self, Variant};
use super::{Rendering, SecretTexts, mark_all_but_name};
use crate::model::Resource;
use crate::model::value::{Data, Marks, Path, Truth, Value};

/// Each group costs a rendering. Any past this many are swapped together, and share their marks.
const MAX_GROUPS: usize = 16;

/// The input of a ConfigGroup that holds its objects as text.
const YAML: &str = "yaml";

/// A child's type and name.
type Child = (String, String);

/// The properties of each child.
type Rendered = HashMap<Child, Value>;

/// What a chart's inputs mean for its children.
#[derive(Default)]
pub struct Carried {
    /// The inputs with a stand-in for each unknown, if the chart is to be rendered from those.
    pub inputs: Option<Value>,
    /// Each thing that could not be carried, and why.
    pub shortfalls: Vec<String>,
    places: HashMap<Child, Vec<(Path, Group)>>,
    /// Secrets that comparing could not trace, to be found by their text.
    searched: SecretTexts,
    /// Whether the children are cut from a secret text, of which nobody can tell the secret part.
    is_cut_from_secret: bool,
    /// The marks of all unknown inputs together.
    unknown_marks: Marks,
}

/// The marked inputs that are swapped together.
#[derive(Clone, Default, PartialEq)]
struct Group {
    unknown: bool,
    marks: Marks,
}

/// Traces the marked `inputs` of a chart. `defaults` are the chart's own values, which give unknowns their types.
pub fn carry(inputs: &Value, defaults: Option<&Value>, render: &mut Rendering<'_>) -> Carried {
    let groups = groups(inputs);
    let give_up = |why: &str| Carried::by_search(inputs, why);
    if groups.is_empty() {
        return Carried::default();
    }
    let unknowns = groups.iter().filter(|(group, _)| group.unknown).flat_map(|(_, paths)| paths);
    let mut first = inputs.clone();
    for path in unknowns {
        let Some(stand_in) = stand_in::for_unknown(path, defaults, Variant::First) else {
            return give_up(&format!("its input `{}` is unknown", Path::from(inputs.public_part(path))));
        };
        replace(&mut first, path, stand_in);
    }
    let secrets = SecretTexts::of(inputs);
    let mut rendering = |inputs: &Value| -> Result<Rendered, String> {
        let children = render(&plain(inputs)).map_err(|error| {
            if secrets.found_in(&error) {
                return "it fails to render, with a message that holds a secret".to_owned();
            }
            format!("it fails to render: {error}")
        })?;
        Ok(children.into_iter().map(|child| ((child.type_token, child.name), child.props)).collect())
    };
    let base = match rendering(&first) {
        Ok(base) => base,
        Err(why) => return give_up(&why),
    };

    let mut carried = Carried { inputs: (!first.is(inputs)).then(|| first.clone()), ..Carried::default() };
    carried.is_cut_from_secret = has_secret_yaml(inputs);
    for (group, paths) in groups {
        if carried.is_cut_from_secret && paths == [Path::from_iter([YAML])] {
            continue;
        }
        let mut second = first.clone();
        for path in &paths {
            let swapped = match inputs.at(path).filter(|known| !known.is_unknown()) {
                Some(known) => stand_in::for_known(path, known),
                None => stand_in::for_unknown(path, defaults, Variant::Second),
            };
            swapped.into_iter().for_each(|swapped| replace(&mut second, path, swapped));
        }
        let swapped_all = paths.iter().all(|path| second.at(path) != first.at(path));
        let compared = if swapped_all { rendering(&second) } else { Err("it is not among the values".to_owned()) };
        match compared.and_then(|other| differences(&base, &other)) {
            Ok(differences) => {
                for (child, path) in differences {
                    carried.places.entry(child).or_default().push((path, group.clone()));
                }
                if group.unknown {
                    carried.unknown_marks.add(&group.marks);
                }
            }
            Err(why) if group.unknown => return give_up(&format!("with a stand-in for an unknown, {why}")),
            Err(why) => {
                let input = Path::from(inputs.public_part(&paths[0]));
                let shortfall = if group.marks.secret {
                    carried.searched = SecretTexts::of(inputs);
                    format!("the secret `{input}` is marked only where its text shows")
                } else {
                    format!("what `{input}` depends on is not passed to the children")
                };
                carried.shortfalls.push(format!("{shortfall}: with a stand-in, {why}"));
            }
        }
    }
    carried
}

impl Carried {
    /// Leaves the chart as Pulumi would, but still marks its secrets wherever their text shows.
    pub fn by_search(inputs: &Value, why: &str) -> Self {
        let outcome = if inputs.contains(&Value::is_unknown) {
            "children not evaluated"
        } else {
            "secrets are marked only where their text shows"
        };
        Self {
            shortfalls: vec![format!("{outcome}: {why}")],
            searched: SecretTexts::of(inputs),
            is_cut_from_secret: has_secret_yaml(inputs),
            ..Self::default()
        }
    }

    /// The properties of `child`, with the marks and the unknowns that reach it.
    pub fn mark(&self, child: &Resource) -> Value {
        let mut props = self.searched.mark(&child.props);
        if self.is_cut_from_secret {
            mark_all_but_name(&mut props);
        }
        for (path, group) in self.places.get(&(child.type_token.clone(), child.name.clone())).into_iter().flatten() {
            // If this rendering differs from ours, the nearest thing that is there takes the marks.
            let reached = props.along(path).count() - 1;
            if let Some(value) = props.at_mut(&path[..reached]).filter(|_| reached > 0) {
                if group.unknown {
                    *value = Value::new(Data::Unknown, value.marks_within());
                }
                value.mark(&group.marks);
            }
        }
        if self.inputs.is_some()
            && let Data::Map(entries) = props.data_mut()
        {
            entries.values_mut().for_each(|value| stand_in::erase(value, &self.unknown_marks));
        }
        props
    }
}

fn has_secret_yaml(inputs: &Value) -> bool {
    inputs.get(YAML).is_some() && inputs.marks_along(&[YAML.into()]).secret
}

/// The marked leaves of `inputs`, grouped by their marks.
fn groups(inputs: &Value) -> Vec<(Group, Vec<Path>)> {
    fn gather(value: &Value, path: &Path, above: &Marks, groups: &mut Vec<(Group, Vec<Path>)>) {
        let marks = above.and(value.marks());
        match value.data() {
            Data::Map(entries) => {
                entries.iter().for_each(|(key, it)| gather(it, &path.join(key.as_str()), &marks, groups))
            }
            Data::List(items) => {
                items.iter().enumerate().for_each(|(at, it)| gather(it, &path.join(at), &marks, groups))
            }
            Data::Null => {}
            _ if !value.is_unknown() && (marks == Marks::default() || !stand_in::is_rendered(path)) => {}
            _ => {
                let group = Group { unknown: value.is_unknown(), marks };
                let full = groups.len() >= MAX_GROUPS;
                let same = groups.iter().position(|(other, _)| *other == group);
                match same.or_else(|| groups.iter().rposition(|(other, _)| full && other.unknown == group.unknown)) {
                    Some(position) => {
                        groups[position].0.marks.add(&group.marks);
                        groups[position].1.push(path.clone());
                    }
                    None => groups.push((group, vec![path.clone()])),
                }
            }
        }
    }
    let mut groups = Vec::new();
    gather(inputs, &Path::default(), &Marks::default(), &mut groups);
    groups
}

fn replace(inputs: &mut Value, path: &Path, new: Value) {
    if let Some(old) = inputs.at_mut(path) {
        *old = new.marked(old.marks());
    }
}

/// `value` without any mark, as Helm would see it.
fn plain(value: &Value) -> Value {
    match value.data() {
        Data::List(items) => items.iter().map(plain).collect::<Vec<_>>().into(),
        Data::Map(entries) => Data::Map(entries.iter().map(|(key, it)| (key.clone(), plain(it))).collect()).into(),
        leaf => leaf.clone().into(),
    }
}

/// The places at which two renderings differ. Where keys or lengths do, the container is the place.
fn differences(ours: &Rendered, theirs: &Rendered) -> Result<Vec<(Child, Path)>, String> {
    fn compare(ours: &Value, theirs: &Value, path: &Path, found: &mut Vec<Path>) {
        match (ours.data(), theirs.data()) {
            (Data::Map(one), Data::Map(other))
                if one.len() == other.len() && one.keys().all(|it| other.contains_key(it)) =>
            {
                one.iter().for_each(|(key, entry)| compare(entry, &other[key], &path.join(key.as_str()), found));
            }
            (Data::List(one), Data::List(other)) if one.len() == other.len() => {
                (0..one.len()).for_each(|index| compare(&one[index], &other[index], &path.join(index), found));
            }
            _ if ours.equals(theirs) == Truth::Yes => {}
            _ => found.push(path.clone()),
        }
    }
    if ours.len() != theirs.len() || ours.keys().any(|child| !theirs.contains_key(child)) {
        return Err("it renders other objects, or names them differently".to_owned());
    }
    let mut all = Vec::new();
    for (child, props) in ours {
        let mut found = Vec::new();
        compare(props, &theirs[child], &Path::default(), &mut found);
        if found.iter().any(|path| path.is_empty()) {
            return Err("an object has other top-level keys".to_owned());
        }
        all.extend(found.into_iter().map(|path| (child.clone(), path)));
    }
    Ok(all)
}
