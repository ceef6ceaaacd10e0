//! From steps as they are written to steps that can run.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::matcher::{Matcher, Types};
use super::schema;
use super::source::{Origin, StepSource};
use super::spec::{ExceptionSpec, Grant, Level, LimitsSpec, StepSpec};
use super::step::{Exception, Step, Transform, WOULD_CHANGE};
use crate::call::{Grants, TransformDescription};
use crate::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack, PackFile};
use crate::value::{Map, Secrets, Value};

pub(super) fn steps(source: &StepSource, default_level: Level) -> Result<Vec<Arc<Step>>, Diagnostic> {
    if source.steps.is_null() {
        return Ok(Vec::new());
    }
    let written = source.steps.as_list().filter(|_| !source.steps.is_secret()).ok_or_else(|| {
        let cause = format!("`transforms` is {}, not a list of steps", source.steps.describe());
        source.origin.blame(Diagnostic::new(cause).hint("start each step with `- uses:`"))
    })?;
    let mut loader = Loader { source, default_level, packs: HashMap::new() };
    let steps = written.iter().enumerate().map(|(index, step)| loader.step(step, &source.origin.join(index)));
    let mut steps = steps.collect::<Result<Vec<_>, _>>()?;
    number_namesakes(&mut steps);
    Ok(steps.into_iter().map(Arc::new).collect())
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
    source: &'a StepSource,
    default_level: Level,
    /// By digest.
    packs: HashMap<String, Arc<Pack>>,
}

impl Loader<'_> {
    fn step(&mut self, written: &Value, origin: &Origin) -> Result<Step, Diagnostic> {
        let spec = parse(written, origin)?;
        let limits = limits(&spec.limits, &origin.join("limits"))?;
        let (location, picked) = spec.uses.rsplit_once('#').map_or((&*spec.uses, None), |(at, name)| (at, Some(name)));
        let at_uses = |diagnostic| origin.join("uses").blame(diagnostic);
        let (file, built_in) = self.find(location).map_err(at_uses)?;
        if let Some(expected) = spec.sha256.as_ref().filter(|expected| !expected.eq_ignore_ascii_case(file.digest())) {
            let cause = format!("`{location}` has the digest {}, not {expected}", file.digest());
            return Err(origin
                .join("sha256")
                .blame(Diagnostic::new(cause).hint("the pack is not the one that was pinned")));
        }
        let pack = match self.packs.get(file.digest()) {
            Some(pack) => pack.clone(),
            None => Arc::new(Pack::load(location, &file, limits).map_err(at_uses)?),
        };
        self.packs.insert(file.digest().to_owned(), pack.clone());

        let chosen = pick(&pack, picked).map_err(at_uses)?;
        let settings = written.get("with").filter(|with| !with.is_null()).cloned().unwrap_or_else(|| Map::new().into());
        let transforms = chosen.iter().map(|description| {
            let settings = share_of(&settings, description, &chosen);
            let what = "`with`";
            let none = json!({"type": "object", "properties": {}, "additionalProperties": false});
            schema::check(description.settings.as_ref().unwrap_or(&none), &settings, what, &origin.join("with"))?;
            Ok(Transform { types: Types::new(&description.types), description: description.clone(), settings })
        });
        let transforms = transforms.collect::<Result<_, Diagnostic>>()?;
        let exceptions = spec.except.into_iter().enumerate();
        let exceptions = exceptions.map(|(index, spec)| exception(spec, &chosen, &origin.join("except").join(index)));
        let allows = |grant| built_in || spec.allow.contains(&grant);
        Ok(Step {
            name: spec.name.unwrap_or_else(|| spec.uses.clone()),
            level: spec.level.unwrap_or(self.default_level),
            matcher: Matcher::new(&spec.selects),
            exceptions: exceptions.collect::<Result<_, _>>()?,
            grants: Grants { secrets: allows(Grant::Secrets), programs: allows(Grant::Programs) },
            uses: spec.uses,
            limits,
            pack,
            transforms,
        })
    }

    /// The pack that `uses` names, and whether it is built in.
    fn find(&self, location: &str) -> Result<(PackFile, bool), Diagnostic> {
        if location.ends_with(".wasm") {
            let file = PackFile::read(&self.source.folder.join(location.trim_start_matches("./")));
            return Ok((
                file.map_err(|error| error.hint("a pack's path is relative to the file that names it"))?,
                false,
            ));
        }
        let unknown = Diagnostic::new(format!("`{location}` is neither a built-in pack nor a `.wasm` file"));
        Ok((pack::built_in(location).ok_or_else(|| unknown.suggest(location, pack::built_in_names()))?, true))
    }
}

fn parse(written: &Value, origin: &Origin) -> Result<StepSpec, Diagnostic> {
    let Some(entries) = written.as_map().filter(|_| !written.is_secret()) else {
        let cause = format!("a step is a map, not {}", written.describe());
        return Err(origin.blame(Diagnostic::new(cause).hint("write `- uses: PACK`")));
    };
    for (key, value) in entries.iter().filter(|(key, _)| *key != "with") {
        if value.contains(&|value| value.is_secret() || value.is_unknown()) {
            let cause = format!("a step's `{key}` cannot hold a secret or an unknown");
            return Err(origin.join(key.as_str()).blame(Diagnostic::new(cause).hint("only `with` can")));
        }
    }
    // Settings are checked against the pack's own schema, which knows how to keep their secrets.
    let mut outline = entries.clone();
    if let Some(with) =
        outline.get_mut("with").filter(|with| with.is_secret() || with.is_unknown() || with.as_map().is_some())
    {
        *with = Map::new().into();
    }
    let outline = Value::from(outline);
    serde_json::from_value(outline.to_json(Secrets::Redact)).map_err(|error| {
        // Serde knows that something is wrong; the schema knows where.
        let located = schema::check(schemars::schema_for!(StepSpec).as_value(), &outline, "the step", origin).err();
        located.unwrap_or_else(|| origin.blame(Diagnostic::new(format!("the step is not valid: {error}"))))
    })
}

fn limits(spec: &LimitsSpec, origin: &Origin) -> Result<Limits, Diagnostic> {
    let refuse = |key: &str, text: &str, example: &str| {
        let diagnostic = Diagnostic::new(format!("`{text}` is not a limit on {key}"));
        origin
            .join(key)
            .blame(diagnostic.hint(format!("write an amount above zero with its unit, such as `{example}`")))
    };
    let mut limits = Limits::default();
    if let Some(text) = &spec.time {
        let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
        limits.time = time.ok_or_else(|| refuse("time", text, "10s"))?;
    }
    if let Some(text) = &spec.memory {
        let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| usize::try_from(size.0).ok());
        limits.memory = bytes.filter(|bytes| *bytes > 0).ok_or_else(|| refuse("memory", text, "64MiB"))?;
    }
    Ok(limits)
}

pub(super) fn pick(pack: &Pack, picked: Option<&str>) -> Result<Vec<Arc<TransformDescription>>, Diagnostic> {
    let all = &pack.description().transforms;
    let Some(name) = picked else { return Ok(all.clone()) };
    let found = all.iter().find(|transform| transform.name == name).ok_or_else(|| {
        let names = all.iter().map(|transform| transform.name.as_str());
        Diagnostic::new(format!("the pack has no transform called `{name}`")).suggest(name, names)
    })?;
    Ok(vec![found.clone()])
}

/// The settings for one of a step's transforms: all of them, less those that only the others declare.
pub(super) fn share_of(settings: &Value, transform: &TransformDescription, all: &[Arc<TransformDescription>]) -> Value {
    let declares = |transform: &TransformDescription, key: &str| {
        let properties = transform.settings.as_ref().and_then(|schema| schema.get("properties"));
        properties.and_then(Json::as_object).is_some_and(|properties| properties.contains_key(key))
    };
    let Some(entries) = settings.as_map() else { return settings.clone() };
    let ours =
        entries.iter().filter(|(key, _)| declares(transform, key) || !all.iter().any(|other| declares(other, key)));
    Value::from(ours.map(|(key, value)| (key.clone(), value.clone())).collect::<Map>()).marked(settings.marks())
}

fn exception(
    spec: ExceptionSpec,
    transforms: &[Arc<TransformDescription>],
    origin: &Origin,
) -> Result<Exception, Diagnostic> {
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
    let declared = transforms.iter().flat_map(|transform| &transform.rules).map(|rule| rule.id.as_str());
    let declared: Vec<&str> = declared.chain([WOULD_CHANGE]).collect();
    if let Some((index, rule)) = rules.iter().flatten().enumerate().find(|(_, rule)| !declared.contains(&rule.as_str()))
    {
        let unknown = Diagnostic::new(format!("the pack has no rule called `{rule}`")).suggest(rule, declared);
        return Err(origin.join("rules").join(index).blame(unknown));
    }
    Ok(Exception { matcher, reason, rules })
}
