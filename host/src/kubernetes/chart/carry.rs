//! Carrying unknowns, secrecy and dependencies from a chart's inputs to its children.
//!
//! Helm sees plain values. So the chart is rendered once, and again with some marked inputs swapped for other
//! values: the leaves that differ are those that these inputs reach.

use super::carried::{Carried, Reach};
use super::compare::{Attempt, Missing, Rendered, differences};
use super::hints::Hints;
use super::probes::Prober;
use super::templates::Templates;
use super::{ChartFiles, Rendering, SecretTexts, stand_in, unknowns};
use crate::model::value::{Data, Marks, Path, Value};

/// Known inputs with the same marks are swapped together. Any past this many groups share their marks.
const MAX_GROUPS: usize = 16;

/// What tells which values an unknown may have.
#[derive(Default)]
pub struct Sources {
    /// The files of a Helm chart.
    pub files: Option<ChartFiles>,
    /// The known pieces of a group's unknown `yaml`.
    pub yaml_pieces: Option<Vec<String>>,
}

/// Traces the marked `inputs` of a chart.
pub fn carry(inputs: &Value, sources: Sources, render: &mut Rendering<'_>) -> Carried {
    let mut attempt = |tried: &Value| -> Result<Rendered, String> {
        let failure = |message: String| format!("it fails to render: {}", SecretTexts::complaint(inputs, &message));
        let children = render(&plain(tried)).map_err(failure)?;
        Ok(children.into_iter().map(|child| ((child.type_token, child.name), child.props)).collect())
    };
    trace(inputs, sources, &mut attempt).unwrap_or_else(|why| Carried::by_search(inputs, &why))
}

fn trace(inputs: &Value, sources: Sources, render: &mut Attempt<'_>) -> Result<Carried, String> {
    let mut marked = Marked::default();
    marked.gather(inputs, &Path::default(), &Marks::default());
    let mut carried = Carried::of(inputs);
    if !marked.unknown.is_empty() {
        let (hints, templates) = sources.files.map(|it| (Hints::of(&it), Templates::of(&it))).unwrap_or_default();
        let prober = Prober { hints, templates, yaml_pieces: sources.yaml_pieces };
        let mut all = Vec::new();
        for path in &marked.unknown {
            let unknowns = prober.unknowns_at(inputs, path);
            if unknowns.is_empty() {
                return Err(format!("its input `{}` is unknown", Path::from(inputs.public_part(path))));
            }
            all.extend(unknowns);
        }
        let (filled_in, shown) = unknowns::trace(inputs, &all, render, &mut carried)?;
        trace_known(&filled_in, &shown, marked.known, render, &mut carried);
        // Stand-ins have shown which parts of the text the outputs are. Only a secret could be anywhere in it.
        if inputs.get("yaml").is_some_and(Value::is_unknown) {
            carried.text_marks.dependencies.clear();
        }
        if inputs.get("namespace").is_some_and(Value::is_unknown) {
            let stand_in = stand_in::NAMESPACE;
            carried
                .shortfalls
                .push(format!("its namespace is unknown, so its children's names have `{stand_in}` for it"));
        }
    } else if !marked.known.is_empty() {
        trace_known(inputs, &render(inputs)?, marked.known, render, &mut carried);
    }
    Ok(carried)
}

/// Notes in `carried` what each of `groups` reaches. `shown` is the rendering of `inputs`.
fn trace_known(inputs: &Value, shown: &Rendered, groups: Vec<Group>, render: &mut Attempt<'_>, carried: &mut Carried) {
    for Group { marks, paths } in groups {
        let other = swapped(inputs, &paths).ok_or_else(|| "it is not among the values".to_owned());
        let why = match other.and_then(|other| render(&other)) {
            Ok(other) => {
                let reach = Reach { is_unknown: false, marks: marks.clone() };
                carried.add(differences(shown, &other, Missing::Container), &reach);
                if shown.keys().eq(other.keys()) {
                    continue;
                }
                "it renders other objects, or names them differently".to_owned()
            }
            Err(why) => why,
        };
        let input = Path::from(inputs.public_part(&paths[0]));
        let shortfall = if marks.secret {
            carried.searched = SecretTexts::of(inputs);
            format!("the secret `{input}` is marked only where its text shows")
        } else {
            format!("what `{input}` depends on is not passed to the children")
        };
        carried.shortfalls.push(format!("{shortfall}: with a stand-in, {why}"));
    }
}

/// `inputs` with a stand-in at each of `paths`, if there is one for all.
fn swapped(inputs: &Value, paths: &[Path]) -> Option<Value> {
    let mut swapped = inputs.clone();
    for path in paths {
        let known = swapped.at_mut(path)?;
        *known = stand_in::for_known(path, known)?;
    }
    Some(swapped)
}

/// The leaves of a chart's inputs that have something to carry.
#[derive(Default)]
struct Marked {
    unknown: Vec<Path>,
    known: Vec<Group>,
}

/// Known inputs that are swapped together.
struct Group {
    marks: Marks,
    paths: Vec<Path>,
}

impl Marked {
    fn gather(&mut self, value: &Value, path: &Path, above: &Marks) {
        let marks = above.and(value.marks());
        match value.data() {
            Data::Map(entries) => {
                entries.iter().for_each(|(key, it)| self.gather(it, &path.join(key.as_str()), &marks))
            }
            Data::List(items) => items.iter().enumerate().for_each(|(at, it)| self.gather(it, &path.join(at), &marks)),
            Data::Unknown => self.unknown.push(path.clone()),
            Data::Null => {}
            _ if marks == Marks::default() || !stand_in::is_rendered(path) => {}
            _ => {
                let same = self.known.iter().position(|group| group.marks == marks);
                match same.or((self.known.len() == MAX_GROUPS).then_some(MAX_GROUPS - 1)) {
                    Some(position) => {
                        self.known[position].marks.add(&marks);
                        self.known[position].paths.push(path.clone());
                    }
                    None => self.known.push(Group { marks, paths: vec![path.clone()] }),
                }
            }
        }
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
