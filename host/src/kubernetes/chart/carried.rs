//! What a chart's inputs mean for its children, once they are traced.

use std::collections::{BTreeSet, HashMap};

use super::compare::Child;
use super::{SecretTexts, mark_all_but_name, stand_in};
use crate::model::Resource;
use crate::model::value::{Data, Marks, Path, Segment, Value};

/// What a chart's inputs mean for its children.
#[derive(Default)]
pub struct Carried {
    /// The inputs with a stand-in for each unknown, if the chart is to be rendered from those.
    pub inputs: Option<Value>,
    /// Each thing that could not be carried, and why.
    pub shortfalls: Vec<String>,
    /// The objects that exist for some values of the unknowns and not for others, as messages name them.
    pub unsure: Vec<String>,
    /// The type and the `metadata.name` of each other object.
    pub(super) sure: BTreeSet<Child>,
    pub(super) places: HashMap<Child, Vec<(Path, Reach)>>,
    /// Secrets that comparing could not trace, to be found by their text.
    pub(super) searched: SecretTexts,
    /// The marks of the text that the children are cut from. Nobody can tell which part of it they belong to.
    pub(super) text_marks: Marks,
    /// The marks of all unknown inputs together.
    pub(super) unknown_marks: Marks,
}

/// What some inputs do to a place that they reach.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Reach {
    pub is_unknown: bool,
    pub marks: Marks,
}

/// What tells an object from its siblings, wherever it is named. Only the cluster may know if it has a namespace.
pub(super) fn identity(type_token: &str, object: &Value) -> Child {
    let name = object.under(&["metadata", "name"]).and_then(Value::spelling);
    (type_token.to_owned(), name.unwrap_or_default().into_owned())
}

impl Carried {
    /// For `inputs` of which nothing is traced yet.
    pub(super) fn of(inputs: &Value) -> Self {
        let text_marks = inputs.get("yaml").map(|_| inputs.marks_along(&["yaml".into()]));
        Self { text_marks: text_marks.unwrap_or_default(), ..Self::default() }
    }

    /// Leaves the chart as Pulumi would, but still marks its secrets wherever their text shows.
    pub fn by_search(inputs: &Value, why: &str) -> Self {
        let outcome = if inputs.contains(&Value::is_unknown) {
            "children not evaluated"
        } else {
            "secrets are marked only where their text shows"
        };
        Self { shortfalls: vec![format!("{outcome}: {why}")], searched: SecretTexts::of(inputs), ..Self::of(inputs) }
    }

    /// Whether `object`, which stand-ins have rendered, exists whatever the unknowns turn out to be.
    pub fn is_sure(&self, object: &Resource) -> bool {
        self.unsure.is_empty() || self.sure.contains(&identity(&object.type_token, &object.props))
    }

    pub(super) fn add(&mut self, places: Vec<(Child, Path)>, reach: &Reach) {
        for (child, path) in places {
            let (known, place) = (self.places.entry(child).or_default(), (path, reach.clone()));
            if !known.contains(&place) {
                known.push(place);
            }
        }
    }

    /// Whether `path` of `child` lies in a place that is noted already.
    pub(super) fn covers(&self, child: &Child, path: &Path) -> bool {
        self.places.get(child).is_some_and(|places| places.iter().any(|(place, _)| path.starts_with(place)))
    }

    /// The properties of `child`, with the marks and the unknowns that reach it.
    pub fn mark(&self, child: &Resource) -> Value {
        let mut props = self.searched.mark(&child.props);
        if self.text_marks != Marks::default() {
            mark_all_but_name(&mut props, &self.text_marks);
        }
        for (path, reach) in self.places.get(&(child.type_token.clone(), child.name.clone())).into_iter().flatten() {
            reach.apply(&mut props, path);
        }
        if self.inputs.is_some()
            && let Data::Map(entries) = props.data_mut()
        {
            entries.values_mut().for_each(|value| stand_in::erase(value, &self.unknown_marks));
        }
        props
    }
}

impl Reach {
    fn apply(&self, props: &mut Value, path: &Path) {
        if let (true, Some((Segment::Key(key), holder))) = (self.is_unknown, path.split_last())
            && let Some(Data::Map(entries)) = props.at_mut(holder).map(Value::data_mut)
        {
            entries.entry(key.clone()).or_insert_with(Value::unknown);
        }
        // If this rendering differs from ours, the nearest thing that is there takes the marks.
        let reached = props.along(path).count() - 1;
        if let Some(value) = props.at_mut(&path[..reached]).filter(|_| reached > 0) {
            if self.is_unknown {
                *value = Value::new(Data::Unknown, value.marks_within());
            }
            value.mark(&self.marks);
        }
    }
}
