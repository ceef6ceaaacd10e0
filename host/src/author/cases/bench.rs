//! A subject, set up as one case asks, on which that case makes all its runs.

use std::sync::OnceLock;

use serde_json::json;

use super::observed::{Input, Observed, Stop};
use super::spec::StackSpec;
use crate::author::Subject;
use crate::author::step_file::Role;
use crate::base::diagnostic::Diagnostic;
use crate::model::call::Grants;
use crate::model::value::{Map, Value};
use crate::model::{Ancestor, Deployment, Resource, STACK_TYPE};
use crate::report::{Failure, Reporter, Settings};
use crate::run::{Profile, Run};
use crate::steps::{Cause, Grant, Level, Outcome, Steps, Trial};

/// All that a case says beside its resources and its expectation.
#[derive(Default)]
pub(super) struct Setup {
    pub transform: Option<String>,
    pub allow: Vec<Grant>,
    pub level: Option<Level>,
    pub stack: StackSpec,
    /// The parent first.
    pub ancestors: Vec<Ancestor>,
}

impl Setup {
    /// A key of the case that means nothing to `subject`, and why.
    pub(super) fn stray_key(&self, subject: &Subject, settings: &Value) -> Option<(&'static str, &'static str)> {
        let Subject::Steps(file) = subject else {
            return self.level.map(|_| ("level", "a pack is tested at `remediate`: put it in a file of steps"));
        };
        let own = "the steps of a project or a policy have only their own";
        match file.role {
            _ if self.transform.is_some() => Some(("transform", "only a pack has transforms: all steps run")),
            Role::Shared => None,
            _ if self.level.is_some() => Some(("level", own)),
            _ if !self.allow.is_empty() => Some(("allow", own)),
            Role::Policy(_) if settings.members().next().is_some() => Some(("with", "a policy has no parameters")),
            Role::Policy(_) | Role::Project(_) => None,
        }
    }

    /// The keys that the case gives the step through which a shared file is used.
    fn step_keys(&self) -> Map {
        let mut keys = Map::new();
        keys.insert("allow".to_owned(), Value::from_marked_json(&json!(self.allow)));
        if let Some(level) = self.level {
            keys.insert("level".to_owned(), level.to_string().as_str().into());
        }
        keys
    }
}

/// A subject that is ready to run.
pub(super) struct Bench<'a> {
    subject: &'a Subject,
    setup: &'a Setup,
    /// The case's own settings.
    settings: &'a Value,
    /// All the case's resources. Each is related to the others.
    resources: &'a [Resource],
    /// A file's steps for its settings. Most runs have them, and loading reads every pack that the file names.
    loaded: OnceLock<Result<Steps, Diagnostic>>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(subject: &'a Subject, setup: &'a Setup, settings: &'a Value, resources: &'a [Resource]) -> Self {
        Self { subject, setup, settings, resources, loaded: OnceLock::new() }
    }

    /// Whether a setting can be an output. Config never is.
    pub(super) fn may_have_unknown_settings(&self) -> bool {
        match self.subject {
            Subject::Pack { .. } => true,
            Subject::Steps(file) => matches!(file.role, Role::Shared),
        }
    }

    pub(super) fn run(&self, input: &Input) -> Result<Observed, Stop> {
        self.run_with(input, Reporter::default())
    }

    /// What each step does with `input`, or why it is skipped, as `INLAY_EXPLAIN` says it.
    pub(super) fn explain(&self, input: &Input) -> Option<String> {
        let reporter = Reporter::new(&Settings { explain: Some("*".to_owned()), ..Settings::default() });
        let observed = self.run_with(input, reporter).ok()?;
        Some(format!("steps on {}\n{}", observed.label(), observed.explanation.join("\n")))
    }

    fn run_with(&self, input: &Input, reporter: Reporter) -> Result<Observed, Stop> {
        if input.resource.type_token == STACK_TYPE {
            return Err(Stop::Refused(Diagnostic::new("no step is ever run on the stack itself")));
        }
        let steps = self.steps(input).map_err(Stop::Refused)?;
        if let Some(place) = steps.unknown.first() {
            return Err(Stop::Refused(Diagnostic::new(format!("an unknown hides the step at `{place}`"))));
        }
        steps.check_configured().map_err(Stop::Refused)?;
        let profile = match self.subject {
            Subject::Pack { .. } => Profile::DRY_RUN,
            Subject::Steps(file) => file.profile(&self.setup.ancestors),
        };
        let run = Run::new(steps, profile, None, reporter);
        let outcome = self.judge(input, &run).map_err(|failure| self.stop(&failure))?;
        Ok(Observed::of(outcome, run.finish().events))
    }

    fn judge(&self, input: &Input, run: &Run) -> Result<Outcome, Failure> {
        if run.has_last_steps() {
            let others = self.resources.iter().enumerate().filter(|(index, _)| *index != input.index);
            for other in others.map(|(_, other)| other).chain(&input.related) {
                run.relate(self.place(other, run))?;
            }
        }
        let mut outcome = run.admit(self.place(&input.resource, run))?.outcome;
        outcome.steps.extend(run.judge_last()?.into_iter().flat_map(|last| last.steps));
        Ok(outcome)
    }

    fn steps(&self, Input { resource, settings, preview, .. }: &Input) -> Result<Steps, Diagnostic> {
        let deployment = self.deployment(*preview);
        match self.subject {
            Subject::Pack { pack, built_in } => {
                let grants =
                    if *built_in { Grants::ALL } else { Grant::added_to(Grants::default(), &self.setup.allow) };
                let transform = self.setup.transform.as_deref();
                let trial = Trial { pack, transform, grants, type_token: &resource.type_token };
                Steps::of_trial(&trial, settings, deployment)
            }
            Subject::Steps(file) => {
                let load = || file.load(settings, &self.setup.step_keys(), deployment.clone());
                // Not `get_or_init`: compiling a pack may have this thread take up another run, which would wait for it.
                let mut steps = match self.loaded.get() {
                    _ if !settings.is(self.settings) => load()?,
                    Some(loaded) => loaded.clone()?,
                    None => {
                        let loaded = load();
                        _ = self.loaded.set(loaded.clone());
                        loaded?
                    }
                };
                steps.deployment = deployment;
                Ok(steps)
            }
        }
    }

    fn deployment(&self, preview: bool) -> Deployment {
        let StackSpec { name, project, organization, tags, .. } = &self.setup.stack;
        let own_project = match self.subject {
            Subject::Pack { .. } => None,
            Subject::Steps(file) => file.project_name(),
        };
        Deployment {
            organization: organization.as_deref().unwrap_or("organization").to_owned(),
            project: project.as_deref().or(own_project).unwrap_or("project").to_owned(),
            stack: name.as_deref().unwrap_or("test").to_owned(),
            preview,
            tags: tags.clone(),
        }
    }

    /// `resource` below the case's ancestors, which `run` is told of.
    fn place(&self, resource: &Resource, run: &Run) -> Resource {
        let mut parent = String::new();
        for Ancestor { type_token, name } in self.setup.ancestors.iter().rev() {
            let urn = run.deployment().urn(&parent, type_token, name);
            run.introduce(&urn, &parent);
            parent = urn;
        }
        let urn = run.deployment().urn(&parent, &resource.type_token, &resource.name);
        Resource { urn, parent: (!parent.is_empty()).then_some(parent), ..resource.clone() }
    }

    /// A pack's case knows of no step, so its `error` is the pack's own.
    fn stop(&self, failure: &Failure) -> Stop {
        let report = failure.to_string();
        if self.subject.is_pack()
            && let Failure::Step(failed, _) = failure.unredacted()
            && let Cause::Pack(cause) = &failed.cause
        {
            return Stop::Failed { cause: cause.to_string(), report };
        }
        Stop::Failed { cause: report.clone(), report }
    }
}
