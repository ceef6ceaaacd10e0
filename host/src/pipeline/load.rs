//! From steps as they are written to steps that can run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::matcher::{Matcher, Types};
use super::source::{Origin, StepSource};
use super::spec::{ExceptionSpec, Grant, Level, StepSpec};
use super::step::{Exception, Step, Transform, WOULD_CHANGE};
use super::{Line, Severity, parse, schema, shared};
use crate::budget::Budget;
use crate::call::{Deployment, Grants, TransformDescription};
use crate::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack, PackFile};
use crate::value::{Map, Value};

/// The most steps in one list, with those of shared files and the steps that use them.
const MAX_STEPS: usize = 1000;
/// The longest chain of shared files.
const MAX_NESTING: usize = 32;

/// Loads the steps in `source`, those of `component` if one holds them. The lines warn of steps that are unknown.
pub(super) fn steps(
    source: &StepSource,
    component: Option<&str>,
    default_level: Level,
    deployment: &Deployment,
) -> Result<(Vec<Arc<Step>>, Vec<Line>), Diagnostic> {
    let (packs, files, steps, warnings) = Default::default();
    let may_wait = component.is_some();
    let budget = Budget::for_steps();
    let mut loader = Loader { default_level, deployment, may_wait, packs, files, seen: 0, budget, steps, warnings };
    let prefix = component.map(|name| format!("{name}/")).unwrap_or_default();
    loader.list(source, &Context { prefix, ..Context::default() })?;
    number_namesakes(&mut loader.steps);
    Ok((loader.steps.into_iter().map(Arc::new).collect(), loader.warnings))
}

/// A second step called `set` becomes `set (2)`, so that a name in a report means one step.
fn number_namesakes(steps: &mut [Step]) {
    let mut counts = HashMap::new();
    for step in steps {
        let count = counts.entry(step.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            step.name = format!("{} ({count})", step.name);
        }
    }
}

struct Loader<'a> {
    default_level: Level,
    deployment: &'a Deployment,
    may_wait: bool,
    /// By digest.
    packs: HashMap<String, Arc<Pack>>,
    /// The shared files that are being read, the outermost first.
    files: Vec<PathBuf>,
    seen: usize,
    budget: Budget,
    steps: Vec<Step>,
    warnings: Vec<Line>,
}

/// A step's keys together with those of the steps through which its file is used.
#[derive(Clone, Default)]
struct Context {
    prefix: String,
    matchers: Vec<Arc<Matcher>>,
    exceptions: Vec<Arc<Exception>>,
    level: Option<Level>,
    grants: Grants,
    limits: Limits,
}

impl Loader<'_> {
    fn list(&mut self, source: &StepSource, outer: &Context) -> Result<(), Diagnostic> {
        let all = &source.steps;
        if all.is_null() {
            return Ok(());
        }
        let written = all.as_list().or(all.is_unknown().then(|| std::slice::from_ref(all))).ok_or_else(|| {
            let cause = format!("`transforms` is {}, not a list of steps", all.describe());
            source.origin.blame(Diagnostic::new(cause).hint("start each step with `- uses:`"))
        })?;
        for (index, step) in written.iter().enumerate() {
            let (step, origin) = (step.clone().marked(all.marks()), source.origin.join(index));
            self.seen += 1;
            if self.seen > MAX_STEPS {
                return Err(origin.blame(Diagnostic::new(format!("there are more than {MAX_STEPS} steps"))));
            }
            match parse::step(&step, &origin)? {
                Some(spec) => self.step(spec, &step, &source.folder, outer, &origin)?,
                None => {
                    let text =
                        format!("{}transforms[{index}] is not previewed: an unknown hides what it does", outer.prefix);
                    self.warnings.push(Line::new(Severity::Warning, &text));
                }
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        mut spec: StepSpec,
        written: &Value,
        folder: &Path,
        outer: &Context,
        origin: &Origin,
    ) -> Result<(), Diagnostic> {
        let exceptions = std::mem::take(&mut spec.except).into_iter().enumerate();
        let exceptions =
            exceptions.map(|(index, spec)| exception(spec, &origin.join("except").join(index)).map(Arc::new));
        let exceptions = exceptions.collect::<Result<Vec<_>, _>>()?;
        let allows = |grant| spec.allow.contains(&grant);
        let context = Context {
            prefix: format!("{}{}", outer.prefix, spec.name.as_ref().unwrap_or(&spec.uses)),
            matchers: [&outer.matchers[..], &[Arc::new(Matcher::new(&spec.selects))]].concat(),
            exceptions: [&exceptions[..], &outer.exceptions].concat(),
            level: spec.level.filter(|level| *level == Level::Disabled).or(outer.level).or(spec.level),
            grants: Grants {
                secrets: outer.grants.secrets || allows(Grant::Secrets),
                programs: outer.grants.programs || allows(Grant::Programs),
            },
            limits: parse::limits(&spec.limits, outer.limits, &origin.join("limits"))?,
        };
        let settings = written.get("with").filter(|with| !with.is_null()).cloned();
        let settings = settings.unwrap_or_else(|| Map::new().into()).marked(written.marks());
        let first = self.steps.len();
        if shared::is_shared(&spec.uses) {
            self.shared_file(&spec, &settings, folder, context, origin)?;
        } else {
            let step = self.pack_step(spec, &settings, folder, context, origin)?;
            self.steps.push(step);
        }
        check_waived_rules(&exceptions, &self.steps[first..], &origin.join("except"))
    }

    fn shared_file(
        &mut self,
        spec: &StepSpec,
        parameters: &Value,
        folder: &Path,
        context: Context,
        origin: &Origin,
    ) -> Result<(), Diagnostic> {
        let at_uses = |diagnostic| origin.join("uses").blame(diagnostic);
        let file = beside(folder, &spec.uses);
        let real =
            file.canonicalize().map_err(|error| at_uses(Diagnostic::unreadable(&file, &error).hint(RELATIVE)))?;
        if self.files.contains(&real) {
            return Err(at_uses(Diagnostic::new(format!("`{}` uses itself, by way of this step", file.display()))));
        }
        if self.files.len() == MAX_NESTING {
            return Err(at_uses(Diagnostic::new(format!("shared files nest more than {MAX_NESTING} deep"))));
        }
        let source = shared::read(&file, parameters, self.deployment, &self.budget, origin)?;
        if spec.sha256.is_some() {
            check_digest(spec, &shared::digest(&file).map_err(at_uses)?, origin)?;
        }
        // Unless the step is named, the file's own names say enough.
        let own = if spec.name.is_some() {
            &format!("{}/", context.prefix)
        } else {
            context.prefix.trim_end_matches(&spec.uses)
        };
        self.files.push(real);
        self.list(&source, &Context { prefix: own.to_owned(), ..context.clone() })?;
        self.files.pop();
        Ok(())
    }

    fn pack_step(
        &mut self,
        spec: StepSpec,
        settings: &Value,
        folder: &Path,
        context: Context,
        origin: &Origin,
    ) -> Result<Step, Diagnostic> {
        let (location, picked) = spec.uses.rsplit_once('#').map_or((&*spec.uses, None), |(at, name)| (at, Some(name)));
        let at_uses = |diagnostic| origin.join("uses").blame(diagnostic);
        let (pack, built_in) = if location == CHART_OUTPUTS {
            check_chart_outputs(&spec, settings, context.level, origin)?;
            (None, true)
        } else {
            let (file, built_in) = find(folder, location).map_err(at_uses)?;
            check_digest(&spec, file.digest(), origin)?;
            let pack = match self.packs.get(file.digest()) {
                Some(pack) => pack.clone(),
                None => Arc::new(Pack::load(location, &file, context.limits).map_err(at_uses)?),
            };
            self.packs.insert(file.digest().to_owned(), pack.clone());
            (Some(pack), built_in)
        };
        Ok(Step {
            transforms: pack.as_ref().map_or(Ok(Vec::new()), |pack| transforms(pack, picked, settings, origin))?,
            name: context.prefix,
            level: context.level.unwrap_or(self.default_level),
            matchers: context.matchers,
            exceptions: context.exceptions,
            may_wait: self.may_wait,
            grants: if built_in { Grants::ALL } else { context.grants },
            limits: context.limits,
            uses: spec.uses,
            pack,
        })
    }
}

impl Step {
    /// This step at another level, with each top-level key of `settings` in place of its own.
    pub fn configured(&self, level: Level, settings: &Value) -> Result<Self, Diagnostic> {
        let Some(pack) = self.pack.as_ref().filter(|_| settings.members().next().is_some()) else {
            return Ok(Self { level, ..self.clone() });
        };
        let all = self.transforms.iter().map(|transform| &transform.settings).chain([settings]);
        let merged: Map = all.filter_map(Value::as_map).flatten().map(|(key, it)| (key.clone(), it.clone())).collect();
        let picked = self.uses.rsplit_once('#').map(|(_, name)| name);
        let transforms = transforms(pack, picked, &merged.into(), &Origin::default());
        let place = format!("the policy configuration of `{}`", self.name);
        Ok(Self { level, transforms: transforms.map_err(|error| error.within(place))?, ..self.clone() })
    }
}

/// The step that has no pack.
const CHART_OUTPUTS: &str = "chart-outputs";

fn check_chart_outputs(
    spec: &StepSpec,
    settings: &Value,
    level: Option<Level>,
    origin: &Origin,
) -> Result<(), Diagnostic> {
    let refuse = |key, cause| Err(origin.join(key).blame(Diagnostic::new(format!("`{CHART_OUTPUTS}` {cause}"))));
    match level {
        _ if settings.members().next().is_some() => refuse("with", "takes no settings"),
        _ if spec.sha256.is_some() => refuse("sha256", "is part of inlay, and has no digest"),
        Some(Level::Mandatory | Level::Advisory) => {
            refuse("level", "finds nothing, so it is `remediate` or `disabled`")
        }
        _ => Ok(()),
    }
}

const RELATIVE: &str = "a path is relative to the file that names it";

fn beside(folder: &Path, location: &str) -> PathBuf {
    folder.join(location.trim_start_matches("./"))
}

/// The pack that `uses` names, and whether it is built in.
fn find(folder: &Path, location: &str) -> Result<(PackFile, bool), Diagnostic> {
    if location.ends_with(".wasm") {
        return Ok((PackFile::read(&beside(folder, location)).map_err(|error| error.hint(RELATIVE))?, false));
    }
    let unknown =
        Diagnostic::new(format!("`{location}` is not a built-in pack, a `.wasm` pack or a `.yaml` file of steps"));
    Ok((
        pack::built_in(location)
            .ok_or_else(|| unknown.suggest(location, pack::built_in_names().chain([CHART_OUTPUTS])))?,
        true,
    ))
}

fn check_digest(spec: &StepSpec, digest: &str, origin: &Origin) -> Result<(), Diagnostic> {
    spec.sha256.as_ref().filter(|pinned| !pinned.eq_ignore_ascii_case(digest)).map_or(Ok(()), |pinned| {
        let cause = format!("`{}` has the digest {digest}, not {pinned}", spec.uses);
        Err(origin.join("sha256").blame(Diagnostic::new(cause).hint("it is not the file that was pinned")))
    })
}

/// The transforms that the step at `origin` runs, each with its share of `settings` checked.
pub(super) fn transforms(
    pack: &Pack,
    picked: Option<&str>,
    settings: &Value,
    origin: &Origin,
) -> Result<Vec<Transform>, Diagnostic> {
    let chosen = pick(pack, picked).map_err(|error| origin.join("uses").blame(error))?;
    let none = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let transforms = chosen.iter().map(|description| {
        let settings = share_of(settings, description, &chosen);
        schema::check(description.settings.as_ref().unwrap_or(&none), &settings, "`with`", &origin.join("with"))?;
        Ok(Transform { types: Types::new(&description.types), description: description.clone(), settings })
    });
    transforms.collect()
}

fn pick(pack: &Pack, picked: Option<&str>) -> Result<Vec<Arc<TransformDescription>>, Diagnostic> {
    let all = &pack.description().transforms;
    let Some(name) = picked else { return Ok(all.clone()) };
    let found = all.iter().find(|transform| transform.name == name).ok_or_else(|| {
        let names = all.iter().map(|transform| transform.name.as_str());
        Diagnostic::new(format!("the pack has no transform called `{name}`")).suggest(name, names)
    })?;
    Ok(vec![found.clone()])
}

/// The settings for one of a step's transforms: all of them, less those that only the others declare.
fn share_of(settings: &Value, transform: &TransformDescription, all: &[Arc<TransformDescription>]) -> Value {
    let declares = |transform: &TransformDescription, key: &str| {
        let properties = transform.settings.as_ref().and_then(|schema| schema.get("properties"));
        properties.and_then(Json::as_object).is_some_and(|properties| properties.contains_key(key))
    };
    let Some(entries) = settings.as_map() else { return settings.clone() };
    let ours =
        entries.iter().filter(|(key, _)| declares(transform, key) || !all.iter().any(|other| declares(other, key)));
    Value::from(ours.map(|(key, value)| (key.clone(), value.clone())).collect::<Map>()).marked(settings.marks())
}

fn exception(spec: ExceptionSpec, origin: &Origin) -> Result<Exception, Diagnostic> {
    let (selects, reason, rules) = spec.split();
    let matcher = Matcher::new(&selects);
    if reason.trim().is_empty() {
        return Err(origin.join("reason").blame(Diagnostic::new("an exception's `reason` cannot be empty")));
    }
    if rules.as_ref().is_some_and(Vec::is_empty) {
        let empty =
            Diagnostic::new("an exception's `rules` cannot be empty").hint("leave it out to skip the whole step");
        return Err(origin.join("rules").blame(empty));
    }
    if matcher.is_empty() && rules.is_none() {
        let hint = "say which with `name`, `kind` or another key of `match`, or use `level: disabled`";
        return Err(origin.blame(Diagnostic::new("this exception exempts every resource from the step").hint(hint)));
    }
    Ok(Exception { matcher, reason, rules })
}

/// An exception may waive only rules that one of its `steps` has.
fn check_waived_rules(exceptions: &[Arc<Exception>], steps: &[Step], origin: &Origin) -> Result<(), Diagnostic> {
    let declared: Vec<&str> =
        steps.iter().flat_map(Step::rules).map(|rule| rule.id.as_str()).chain([WOULD_CHANGE]).collect();
    for (index, exception) in exceptions.iter().enumerate() {
        let mut rules = exception.rules.iter().flatten().enumerate();
        if let Some((position, rule)) = rules.find(|(_, rule)| !declared.contains(&rule.as_str())) {
            let unknown = Diagnostic::new(format!("the pack has no rule called `{rule}`")).suggest(rule, declared);
            return Err(origin.join(index).join("rules").join(position).blame(unknown));
        }
    }
    Ok(())
}
