//! From steps as they are written to steps that can run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::action::{Action, Callable, PackCalls};
use super::admit::Admission;
use super::formula::{self, Formula};
use super::home::Home;
use super::inherited::Inherited;
use super::matcher::Matcher;
use super::migrate::Migration;
use super::related::Relation;
use super::require::Requirement;
use super::step::WOULD_CHANGE;
use super::uses::{CHART_OUTPUTS, IMAGES, MIGRATE_CHART, OMIT, PackName, RELATIVE, REQUIRE, Uses};
use super::written::Written;
use super::{Capabilities, Level, Step, StepSource, Unmatched, parse, shared};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::call::Grants;
use crate::model::value::{Data, Map, Value};
use crate::pack::Limits;
use crate::registry::{self, Artifact, Key, Lock, Reference};

/// The most steps in one list, with those of shared files and the steps that use them.
const MAX_STEPS: usize = 1000;
/// The longest chain of shared files.
const MAX_NESTING: usize = 32;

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
    /// The folder of the outermost list, whose lock holds for all that it uses.
    folder: PathBuf,
    seen: usize,
    budget: Budget,
    steps: Vec<Step>,
    unknown: Vec<String>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(capabilities: &'a Capabilities, deployment: &'a Deployment, load_pack: &'a LoadPack<'a>) -> Self {
        Self {
            capabilities,
            deployment,
            load_pack,
            in_transforms: false,
            files: Vec::new(),
            folder: PathBuf::new(),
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
        self.folder = source.folder.clone();
        self.list(source, &Home::local(&source.folder), &Inherited { name, ..Inherited::default() })?;
        number_namesakes(&mut self.steps);
        Ok((self.steps.into_iter().map(Arc::new).collect(), self.unknown))
    }

    fn list(&mut self, source: &StepSource, home: &Home, outer: &Inherited) -> Result<(), Diagnostic> {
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
            self.step(Written { spec, settings, condition, home, origin }, outer)?;
        }
        Ok(())
    }

    fn step(&mut self, mut written: Written<'_>, outer: &Inherited) -> Result<(), Diagnostic> {
        let context = outer.with_step(&mut written, self.deployment)?;
        let own_exceptions = context.exceptions[..context.exceptions.len() - outer.exceptions.len()].to_vec();
        let first = self.steps.len();
        let uses = Uses::parse(&written.spec.uses);
        written.check_each(uses)?;
        written.check_related(uses)?;
        written.check_verify(uses)?;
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
                let admission = Admission::new(&written.settings, written.home, &written.origin.join("with"))?;
                self.add(Action::Admit(Arc::new(admission)), &written, context)?;
            }
            Uses::File(path) => {
                let file = written.home.file(path).map_err(|error| written.origin.join("uses").blame(error))?;
                self.shared_file(&file, &written.home.of_file(&file), &written, context)?;
            }
            Uses::Remote(reference, picked) => self.remote(reference, picked, &written, context)?,
            Uses::ChartOutputs => {
                self.check_chart_outputs(&written, context.level)?;
                self.add(Action::CarryOutputs, &written, context)?;
            }
            Uses::MigrateChart => {
                self.check_migration(&written, &context)?;
                let migration = Migration::new(&written.settings, &written.origin.join("with"))?;
                self.add(Action::Migrate(migration), &written, context)?;
            }
            Uses::Pack(name, picked) => self.pack(name, picked, &written, context)?,
        }
        let rules = self.steps[first..].iter().flat_map(Step::rules);
        let declared: Vec<&str> = rules.map(|rule| rule.id.as_str()).chain([WOULD_CHANGE]).collect();
        own_exceptions.iter().try_for_each(|exception| exception.check_rules(&declared, &written.origin))
    }

    fn pack(
        &mut self,
        name: PackName<'_>,
        picked: Option<&str>,
        written: &Written<'_>,
        context: Inherited,
    ) -> Result<(), Diagnostic> {
        let pack = (self.load_pack)(name, written, context.limits)?;
        let mut settings = written.settings.clone();
        if name == PackName::BuiltIn(IMAGES)
            && settings.get("pin").is_some()
            && let Data::Map(entries) = settings.data_mut()
        {
            let digests = serde_json::json!(Lock::read(&self.folder)?.images);
            entries.insert("digests".to_owned(), Value::from_marked_json(&digests));
        }
        let calls = if self.capabilities.is_configured_later {
            PackCalls::before_configuration(pack, picked, &settings, &written.origin)?
        } else {
            PackCalls::new(pack, picked, &settings, &written.origin)?
        };
        let action = if name == PackName::BuiltIn(OMIT) { Action::Omit(calls) } else { Action::Transform(calls) };
        self.add(action, written, context)
    }

    fn remote(
        &mut self,
        reference: &str,
        picked: Option<&str>,
        written: &Written<'_>,
        context: Inherited,
    ) -> Result<(), Diagnostic> {
        let blame = |error| written.origin.join("uses").blame(error);
        let reference =
            Reference::of_artifact(reference).map_err(|error| written.origin.join("uses").blame_unseen(error))?;
        let key = written.spec.verify.as_ref().map(|verify| Key::read(&verify.key, &written.home.file(&verify.key)?));
        let key = key.transpose().map_err(|error| written.origin.join("verify").join("key").blame(error))?;
        let digest = Lock::digest_of(&self.folder, &reference).map_err(blame)?;
        match registry::pull(&reference, &digest, key.as_ref()).map_err(blame)? {
            Artifact::Pack(bytes) => {
                written.check_each(Uses::Pack(PackName::Pulled(&bytes), picked))?;
                self.pack(PackName::Pulled(&bytes), picked, written, context)
            }
            Artifact::Steps(_) if picked.is_some() => {
                Err(blame(Diagnostic::new(format!("`{reference}` is a file of steps, so `#` can pick nothing of it"))))
            }
            Artifact::Steps(bundle) => {
                written.check_each(Uses::File(&written.spec.uses))?;
                written.check_related(Uses::File(&written.spec.uses))?;
                let (file, home) = Home::of_bundle(bundle.unpack(&reference).map_err(blame)?);
                self.shared_file(&file, &home, written, context)
            }
        }
    }

    fn add(&mut self, action: Action, written: &Written<'_>, context: Inherited) -> Result<(), Diagnostic> {
        if self.in_transforms && context.unmatched == Some(Unmatched::Fail) {
            let cause =
                "a `Transforms` resource cannot fail a run once that has ended, so it cannot use `unmatched: fail`";
            let hint = "put the step under `runtime: inlay` or in a policy, or write `unmatched: warn`";
            return Err(written.origin.join("unmatched").blame(Diagnostic::new(cause).hint(hint)));
        }
        // What is part of inlay needs no grant, unless someone else has written its step.
        let is_users_pack =
            matches!(Uses::parse(&written.spec.uses), Uses::Pack(PackName::Path(_), _) | Uses::Remote(..));
        let needs_grants = is_users_pack || written.home.bundle.is_some();
        let is_for_other_stacks = context.matchers.iter().any(|matcher| matcher.is_for_other_stacks());
        let (ended_exceptions, exceptions) =
            context.exceptions.into_iter().partition(|exception| exception.has_ended());
        let step = Step {
            name: context.name,
            uses: written.spec.uses.clone(),
            level: context.level.unwrap_or(self.capabilities.default_level),
            unmatched: if is_for_other_stacks {
                Unmatched::Ignore
            } else {
                context.unmatched.unwrap_or(Unmatched::Warn)
            },
            exceptions,
            ended_exceptions,
            matchers: context.matchers,
            each: parse::each(written.spec.each.as_ref(), &written.origin.join("each"))?,
            conditions: context.conditions,
            relations: Relation::all(&written.spec.related, &action, self.deployment, &written.origin)?,
            grants: if needs_grants { context.grants } else { Grants::ALL },
            limits: context.limits,
            may_wait: self.in_transforms,
            action,
        };
        if self.in_transforms && step.runs_last() {
            let cause =
                "a `Transforms` resource cannot fail a run once that has ended, so it cannot use `related` or outputs";
            let hint = "put the step under `runtime: inlay` or in a policy";
            return Err(written.origin.blame(Diagnostic::new(cause).hint(hint)));
        }
        self.steps.push(step);
        Ok(())
    }

    fn shared_file(
        &mut self,
        file: &Path,
        home: &Home,
        written: &Written<'_>,
        mut context: Inherited,
    ) -> Result<(), Diagnostic> {
        let uses = written.origin.join("uses");
        let name = home.name_of(file);
        let real = file
            .canonicalize()
            .map_err(|error| uses.blame(Diagnostic::unreadable(name.as_ref(), &error).hint(RELATIVE)))?;
        if self.files.contains(&real) {
            return Err(uses.blame(Diagnostic::new(format!("`{name}` uses itself, by way of this step"))));
        }
        if self.files.len() == MAX_NESTING {
            return Err(uses.blame(Diagnostic::new(format!("shared files nest more than {MAX_NESTING} deep"))));
        }
        let source = shared::read((&name, file), &written.settings, self.deployment, &self.budget, &written.origin)?;
        if written.spec.sha256.is_some() {
            written.check_digest(&shared::digest(file).map_err(|error| uses.blame(error))?)?;
        }
        // Unless the step is named, the file's own names say enough.
        if written.spec.name.is_some() {
            context.name.push('/');
        } else {
            context.name.truncate(context.name.len() - written.spec.uses.len());
        }
        self.files.push(real);
        self.list(&source, home, &context)?;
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

    fn check_migration(&self, written: &Written<'_>, context: &Inherited) -> Result<(), Diagnostic> {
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
