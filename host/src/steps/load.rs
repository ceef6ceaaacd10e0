//! From steps as they are written to steps that can run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::action::{Action, Callable, PackCalls};
use super::admit::Admission;
use super::formula::{self, Formula};
use super::matcher::Matcher;
use super::migrate::Migration;
use super::origin::Origin;
use super::require::Requirement;
use super::spec::StepSpec;
use super::step::WOULD_CHANGE;
use super::uses::{ADMISSION, CHART_OUTPUTS, MIGRATE_CHART, OMIT, PackName, RELATIVE, REQUIRE, Uses, beside};
use super::{Capabilities, Exception, Grant, Level, Step, StepSource, Unmatched, parse, shared};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::call::Grants;
use crate::model::value::{Map, Value};
use crate::pack::{self, Limits, Pack, PackFile};

/// The most steps in one list, with those of shared files and the steps that use them.
const MAX_STEPS: usize = 1000;
/// The longest chain of shared files.
const MAX_NESTING: usize = 32;

/// One step as it is written.
pub(super) struct Written<'a> {
    spec: StepSpec,
    /// Its `with`, or an empty map.
    settings: Value,
    /// Its `when`.
    condition: Option<Arc<Formula>>,
    /// What its paths are relative to.
    folder: &'a Path,
    origin: Origin,
}

/// Gets the pack that a step names.
pub(super) type LoadPack<'a> = dyn Fn(PackName<'_>, &Written<'_>, Limits) -> Result<Arc<dyn Callable>, Diagnostic> + 'a;

/// Loads one list of steps, with the shared files that it uses.
pub(super) struct Loader<'a> {
    capabilities: &'a Capabilities,
    deployment: &'a Deployment,
    load_pack: &'a LoadPack<'a>,
    /// Whether the list is that of a `Transforms` resource.
    in_transforms: bool,
    /// The shared files that are being read, the outermost first.
    files: Vec<PathBuf>,
    seen: usize,
    budget: Budget,
    steps: Vec<Step>,
    unknown: Vec<String>,
}

/// A step's keys together with those of the steps through which its file is used.
#[derive(Clone, Default)]
struct Context {
    /// The step's name, or for the steps of a file what goes before theirs.
    name: String,
    matchers: Vec<Arc<Matcher>>,
    exceptions: Vec<Arc<Exception>>,
    conditions: Vec<Arc<Formula>>,
    level: Option<Level>,
    unmatched: Option<Unmatched>,
    grants: Grants,
    limits: Limits,
}

impl<'a> Loader<'a> {
    pub(super) fn new(capabilities: &'a Capabilities, deployment: &'a Deployment, load_pack: &'a LoadPack<'a>) -> Self {
        Self {
            capabilities,
            deployment,
            load_pack,
            in_transforms: false,
            files: Vec::new(),
            seen: 0,
            budget: Budget::for_steps(),
            steps: Vec::new(),
            unknown: Vec::new(),
        }
    }

    /// The steps in `source`, and the places of those that are unknown. `transforms` names the resource that holds them.
    pub(super) fn load(
        mut self,
        source: &StepSource,
        transforms: Option<&str>,
    ) -> Result<(Vec<Arc<Step>>, Vec<String>), Diagnostic> {
        self.in_transforms = transforms.is_some();
        let name = transforms.map(|name| format!("{name}/")).unwrap_or_default();
        self.list(source, &Context { name, ..Context::default() })?;
        number_namesakes(&mut self.steps);
        Ok((self.steps.into_iter().map(Arc::new).collect(), self.unknown))
    }

    fn list(&mut self, source: &StepSource, outer: &Context) -> Result<(), Diagnostic> {
        let all = &source.steps;
        let items = match all.as_list() {
            Some(items) => items,
            None if all.is_null() => &[],
            None if all.is_unknown() => std::slice::from_ref(all),
            None => {
                let cause = format!("`transforms` is {}, not a list of steps", all.describe());
                return Err(source.origin.blame(Diagnostic::new(cause).hint("start each step with `- uses:`")));
            }
        };
        for (index, item) in items.iter().enumerate() {
            let (item, origin) = (item.clone().marked(all.marks()), source.origin.join(index));
            self.seen += 1;
            if self.seen > MAX_STEPS {
                return Err(origin.blame(Diagnostic::new(format!("there are more than {MAX_STEPS} steps"))));
            }
            let Some(spec) = parse::step(&item, &origin)? else {
                self.unknown.push(format!("{}transforms[{index}]", outer.name));
                continue;
            };
            let item = formula::compile_all(&item, &origin)?;
            let condition = item.get("when").and_then(Formula::of).cloned();
            let settings = item.get("with").filter(|with| !with.is_null()).cloned();
            let settings = settings.unwrap_or_else(|| Map::new().into()).marked(item.marks());
            self.step(Written { spec, settings, condition, folder: &source.folder, origin }, outer)?;
        }
        Ok(())
    }

    fn step(&mut self, mut written: Written<'_>, outer: &Context) -> Result<(), Diagnostic> {
        let context = outer.with_step(&mut written)?;
        let own_exceptions = context.exceptions[..context.exceptions.len() - outer.exceptions.len()].to_vec();
        let first = self.steps.len();
        let uses = Uses::parse(&written.spec.uses);
        written.check_each(uses)?;
        parse::check_no_slip(&written.settings, written.spec.each.is_some(), &written.origin.join("with"))?;
        match uses {
            Uses::Require => {
                written.refuse_digest()?;
                let name = written.spec.name.as_deref().unwrap_or(REQUIRE);
                let requirement = Requirement::new(name, &written.settings, &written.origin.join("with"))?;
                self.add(Action::Require(requirement), &written, context)?;
            }
            Uses::Admission => {
                written.refuse_digest()?;
                let admission = Admission::new(&written.settings, written.folder, &written.origin.join("with"))?;
                self.add(Action::Admit(Arc::new(admission)), &written, context)?;
            }
            Uses::File(path) => self.shared_file(path, &written, context)?,
            Uses::ChartOutputs => {
                self.check_chart_outputs(&written, context.level)?;
                self.add(Action::CarryOutputs, &written, context)?;
            }
            Uses::MigrateChart => {
                self.check_migration(&written, &context)?;
                let migration = Migration::new(&written.settings, &written.origin.join("with"))?;
                self.add(Action::Migrate(migration), &written, context)?;
            }
            Uses::Pack(name, picked) => {
                let pack = (self.load_pack)(name, &written, context.limits)?;
                let calls = PackCalls::new(pack, picked, &written.settings, &written.origin)?;
                let action =
                    if name == PackName::BuiltIn(OMIT) { Action::Omit(calls) } else { Action::Transform(calls) };
                self.add(action, &written, context)?;
            }
        }
        let rules = self.steps[first..].iter().flat_map(Step::rules);
        let declared: Vec<&str> = rules.map(|rule| rule.id.as_str()).chain([WOULD_CHANGE]).collect();
        own_exceptions.iter().try_for_each(|exception| exception.check_rules(&declared, &written.origin))
    }

    fn add(&mut self, action: Action, written: &Written<'_>, context: Context) -> Result<(), Diagnostic> {
        if self.in_transforms && context.unmatched == Some(Unmatched::Fail) {
            let cause =
                "a `Transforms` resource cannot fail a run once that has ended, so it cannot use `unmatched: fail`";
            let hint = "put the step under `runtime: inlay` or in a policy, or write `unmatched: warn`";
            return Err(written.origin.join("unmatched").blame(Diagnostic::new(cause).hint(hint)));
        }
        let is_users_pack = matches!(Uses::parse(&written.spec.uses), Uses::Pack(PackName::Path(_), _));
        self.steps.push(Step {
            name: context.name,
            uses: written.spec.uses.clone(),
            level: context.level.unwrap_or(self.capabilities.default_level),
            unmatched: context.unmatched.unwrap_or(Unmatched::Warn),
            exceptions: context.exceptions,
            matchers: context.matchers,
            each: parse::each(written.spec.each.as_ref(), &written.origin.join("each"))?,
            conditions: context.conditions,
            grants: if is_users_pack { context.grants } else { Grants::ALL },
            limits: context.limits,
            may_wait: self.in_transforms,
            action,
        });
        Ok(())
    }

    fn shared_file(&mut self, path: &str, written: &Written<'_>, mut context: Context) -> Result<(), Diagnostic> {
        let uses = written.origin.join("uses");
        let file = beside(written.folder, path);
        let real =
            file.canonicalize().map_err(|error| uses.blame(Diagnostic::unreadable(&file, &error).hint(RELATIVE)))?;
        if self.files.contains(&real) {
            return Err(uses.blame(Diagnostic::new(format!("`{}` uses itself, by way of this step", file.display()))));
        }
        if self.files.len() == MAX_NESTING {
            return Err(uses.blame(Diagnostic::new(format!("shared files nest more than {MAX_NESTING} deep"))));
        }
        let source = shared::read(&file, &written.settings, self.deployment, &self.budget, &written.origin)?;
        if written.spec.sha256.is_some() {
            written.check_digest(&shared::digest(&file).map_err(|error| uses.blame(error))?)?;
        }
        // Unless the step is named, the file's own names say enough.
        if written.spec.name.is_some() {
            context.name.push('/');
        } else {
            context.name.truncate(context.name.len() - path.len());
        }
        self.files.push(real);
        self.list(&source, &context)?;
        self.files.pop();
        Ok(())
    }

    fn check_chart_outputs(&self, written: &Written<'_>, level: Option<Level>) -> Result<(), Diagnostic> {
        let (key, problem) = if let Err(why) = self.capabilities.chart_outputs {
            let refusal = Diagnostic::new(format!("{why}, so it cannot use `{CHART_OUTPUTS}`"));
            return Err(written
                .origin
                .join("uses")
                .blame(refusal.hint("put that step in the stack, which renders the children")));
        } else if written.settings.members().next().is_some() {
            ("with", "takes no settings")
        } else if matches!(level, Some(Level::Mandatory | Level::Advisory)) {
            ("level", "finds nothing, so it is `remediate` or `disabled`")
        } else {
            return written.refuse_digest();
        };
        Err(written.origin.join(key).blame(Diagnostic::new(format!("`{CHART_OUTPUTS}` {problem}"))))
    }

    fn check_migration(&self, written: &Written<'_>, context: &Context) -> Result<(), Diagnostic> {
        let by_chart = "choose charts with `match: {name: CHART}`";
        let exceptions = context.exceptions.iter().map(|exception| &exception.matcher);
        let mut matchers = context.matchers.iter().map(Arc::as_ref).chain(exceptions);
        let (key, problem, hint) = if let Err(why) = self.capabilities.options {
            ("uses", "adds aliases, which cannot be done here", why)
        } else if matches!(context.level, Some(Level::Mandatory | Level::Advisory)) {
            ("level", "finds nothing, so it is `remediate` or `disabled`", "`pulumi preview` shows what it does")
        } else if !context.conditions.is_empty() {
            ("when", "moves whole charts, so it takes no `when`", by_chart)
        } else if matchers.any(Matcher::asks_about_objects) {
            ("match", "moves whole charts, so it goes only by `name`, `type` and `under`", by_chart)
        } else {
            return written.refuse_digest();
        };
        Err(written.origin.join(key).blame(Diagnostic::new(format!("`{MIGRATE_CHART}` {problem}")).hint(hint)))
    }
}

impl Context {
    /// This context with the keys of a step inside it. The exceptions are taken out of `written`.
    fn with_step(&self, written: &mut Written<'_>) -> Result<Self, Diagnostic> {
        let Written { spec, condition, origin, .. } = written;
        let name = format!("{}{}", self.name, spec.name.as_ref().unwrap_or(&spec.uses));
        let mut exceptions = Vec::new();
        for (index, exception) in spec.except.drain(..).enumerate() {
            exceptions.push(Arc::new(Exception::new(exception, &name, index, origin)?));
        }
        exceptions.extend_from_slice(&self.exceptions);
        let mut matchers = self.matchers.clone();
        matchers.push(Arc::new(Matcher::new(&spec.selects)));
        Ok(Self {
            name,
            matchers,
            exceptions,
            conditions: self.conditions.iter().chain(condition.as_ref()).cloned().collect(),
            level: if spec.level == Some(Level::Disabled) { spec.level } else { self.level.or(spec.level) },
            unmatched: self.unmatched.or(spec.unmatched),
            grants: Grants {
                secrets: self.grants.secrets || spec.allow.contains(&Grant::Secrets),
                programs: self.grants.programs || spec.allow.contains(&Grant::Programs),
            },
            limits: parse::limits(&spec.limits, self.limits, &origin.join("limits"))?,
        })
    }
}

impl Written<'_> {
    /// Refuses an `each` on a step that has no places, and a `$self` that has no `each`.
    fn check_each(&self, uses: Uses<'_>) -> Result<(), Diagnostic> {
        let (problem, hint) = match (uses, &self.spec.each) {
            (Uses::Pack(..), None) => return parse::check_no_self(&self.settings, &self.origin.join("with")),
            (Uses::File(_), Some(_)) => ("a file of steps", "put it on the steps in that file"),
            (Uses::ChartOutputs | Uses::MigrateChart, Some(_)) => {
                ("a step that works on whole charts", "choose the charts with `match`")
            }
            (Uses::Admission, Some(_)) => {
                ("`admission`, which judges whole objects", "choose them with `match` or `when`")
            }
            (Uses::Pack(PackName::BuiltIn(OMIT), _), Some(_)) => {
                ("`omit`, which leaves out whole objects", "to take out a part, use `set` with `remove: [$self]`")
            }
            _ => return Ok(()),
        };
        Err(self
            .origin
            .join("each")
            .blame_key(Diagnostic::new(format!("`each` cannot be used on {problem}")).hint(hint)))
    }

    /// For a step that inlay carries out itself.
    fn refuse_digest(&self) -> Result<(), Diagnostic> {
        let Some(_) = self.spec.sha256 else { return Ok(()) };
        let pointless = Diagnostic::new(format!("`{}` is part of inlay, and has no digest", self.spec.uses));
        Err(self.origin.join("sha256").blame(pointless))
    }

    /// Refuses a file with this `digest`, if the step has pinned another.
    fn check_digest(&self, digest: &str) -> Result<(), Diagnostic> {
        match &self.spec.sha256 {
            Some(pinned) if !pinned.eq_ignore_ascii_case(digest) => {
                let cause = format!("`{}` has the digest {digest}, not {pinned}", self.spec.uses);
                Err(self.origin.join("sha256").blame(Diagnostic::new(cause).hint("it is not the file that was pinned")))
            }
            _ => Ok(()),
        }
    }
}

/// Loads a built-in pack or a file, once that is known to be what the step has pinned.
pub(super) fn pack(name: PackName<'_>, written: &Written<'_>, limits: Limits) -> Result<Arc<dyn Callable>, Diagnostic> {
    let uses = written.origin.join("uses");
    let (label, file) = match name {
        PackName::Path(path) => (path, PackFile::read(&beside(written.folder, path)).map_err(|it| it.hint(RELATIVE))),
        PackName::BuiltIn(name) => (name, pack::built_in(name).ok_or_else(|| unknown_pack(name))),
    };
    let file = file.map_err(|error| uses.blame(error))?;
    written.check_digest(file.digest())?;
    Ok(Pack::load(label, &file, limits).map_err(|error| uses.blame(error))?)
}

fn unknown_pack(name: &str) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is not a built-in pack, a `.wasm` pack or a `.yaml` file of steps"))
        .suggest(name, pack::built_in_names().chain([REQUIRE, ADMISSION, CHART_OUTPUTS, MIGRATE_CHART]))
}

/// A second step called `set` becomes `set (2)`, so that a name in a report means one step.
fn number_namesakes(steps: &mut [Step]) {
    let mut counts = HashMap::new();
    for step in steps {
        let count = counts.entry(step.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            step.name = format!("{} ({count})", step.name);
        }
    }
}
