//! What the defaults and the schemas of a chart and its subcharts say of each value.

use serde_json::Value as Json;

use super::ChartFiles;
use crate::model::value::{Path, Segment, Value};

/// A schema's references may go round in a circle.
const MAX_REFERENCES: usize = 8;

/// A chart and then each of its subcharts.
#[derive(Default)]
pub(super) struct Hints(Vec<Part>);

struct Part {
    /// Where its values lie among those of the topmost chart.
    under: Path,
    defaults: Option<Value>,
    schema: Json,
}

impl Hints {
    pub(super) fn of(chart: &ChartFiles) -> Self {
        let mut hints = Self::default();
        hints.add(chart, Path::default());
        hints
    }

    fn add(&mut self, chart: &ChartFiles, under: Path) {
        let schema = chart.files.get("values.schema.json").and_then(|bytes| serde_json::from_slice::<Json>(bytes).ok());
        self.0.push(Part { under: under.clone(), defaults: chart.document("values.yaml"), schema: schema.into() });
        let dependencies = chart.dependencies();
        for subchart in &chart.subcharts {
            let Some(name) = subchart.name() else { continue };
            let entries = dependencies.iter().filter(|it| it.get("name").and_then(Value::as_text) == Some(&name));
            let aliases = entries.filter_map(|entry| entry.get("alias")?.as_text());
            for key in aliases.chain([name.as_str()]) {
                self.add(subchart, under.join(key));
            }
        }
    }

    /// Each chart that sees the value at `path`, and where it sees it.
    fn parts_at<'a>(&'a self, path: &'a [Segment]) -> impl Iterator<Item = (&'a Part, &'a [Segment])> {
        let is_global = path.first() == Some(&"global".into());
        self.0
            .iter()
            .filter_map(move |part| Some((part, if is_global { path } else { path.strip_prefix(&*part.under)? })))
    }

    /// The default for the value at `path`, unless that is null.
    pub(super) fn default_at<'a>(&'a self, path: &'a [Segment]) -> Option<&'a Value> {
        self.parts_at(path).find_map(|(part, path)| part.defaults.as_ref()?.at(path).filter(|it| !it.is_null()))
    }

    /// The values that a schema names for `path`: its `enum`, its `const` and its bounds.
    pub(super) fn named_at(&self, path: &[Segment]) -> Vec<Value> {
        let mut named = Vec::new();
        for (Part { schema, .. }, path) in self.parts_at(path) {
            gather_named(schema, schema, path, MAX_REFERENCES, &mut named);
        }
        named
    }
}

fn gather_named(root: &Json, schema: &Json, path: &[Segment], references_left: usize, named: &mut Vec<Value>) {
    if !schema.is_object() {
        return;
    }
    let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    if let (Some(target), 1..) = (pointer.and_then(|pointer| root.pointer(pointer)), references_left) {
        gather_named(root, target, path, references_left - 1, named);
    }
    for form in ["allOf", "anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten() {
        gather_named(root, form, path, references_left, named);
    }
    match path {
        [Segment::Key(key), rest @ ..] => gather_named(root, &schema["properties"][key], rest, references_left, named),
        [Segment::Index(_), rest @ ..] => gather_named(root, &schema["items"], rest, references_left, named),
        [] => {
            let listed = schema["enum"].as_array().into_iter().flatten();
            let single = ["const", "minimum", "maximum"].map(|keyword| &schema[keyword]);
            named.extend(listed.chain(single).filter(|value| !value.is_null()).map(Value::from_marked_json));
        }
    }
}
