//! From steps as they are written to steps that can run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exception::{Exception, check_waived_rules, exception};
use super::matcher::Matcher;
use super::source::{Origin, StepSource};
use super::spec::{Grant, Level, StepSpec};
use super::transforms::transforms;
use super::uses::{CHART_OUTPUTS, RELATIVE, beside, check_chart_outputs, check_digest, find};
use super::{Line, Severity, Step, parse, shared};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::call::Grants;
use crate::model::value::{Map, Value};
use crate::pack::{Limits, Pack};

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
