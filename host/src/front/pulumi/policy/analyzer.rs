//! What a policy pack says about each resource, and about the whole stack.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{WAY_IN, kept};
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::printable;
use crate::front::pulumi::lineage::Lineage;
use crate::kubernetes::chart::RELEASE;
use crate::model::Resource;
use crate::model::call::Section;
use crate::model::value::{Change, Value};
use crate::steps::{Level, Line, Outcome, Pipeline, Reporter, Severity, Step, StepFailure, StepOutcome, out_of_reach};

const RELEASE_NOT_COVERED: &str = "the objects of this Release are not covered: Helm installs them, so a policy \
    never sees them. Use `kubernetes:helm.sh/v4:Chart`, or accept the gap with an `except` that matches the Release";

/// The steps of a policy pack, each in a pipeline of its own, since the engine asks for edits and
/// for findings in separate rounds.
pub(super) struct Analyzer {
    pipelines: Vec<Pipeline>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reporter: Reporter,
    lineage: Lineage,
    /// By URN and then by step, the remediations that are meant to stand.
    remediated: HashMap<String, BTreeMap<usize, Vec<(Section, Change)>>>,
    /// By step, why its pack failed first.
    failures: HashMap<usize, String>,
    concluded: bool,
}

/// Something for Pulumi's own policy output.
pub(super) struct Verdict {
    pub step: Arc<Step>,
    pub urn: String,
    pub message: String,
    pub blocks: bool,
}

/// What `--policy-pack-config` says of one step.
pub(super) struct Override {
    pub level: Level,
    pub settings: Value,
}

impl Analyzer {
    /// The steps as they are `written`, with what the run's configuration says of them.
    pub(super) fn new(
        written: &Pipeline,
        overrides: &BTreeMap<String, Override>,
        run_id: String,
    ) -> Result<Self, Diagnostic> {
        let deployment = written.deployment();
        if written.steps().iter().any(|step| step.carries_outputs()) {
            let blind = Diagnostic::new("a policy is not shown a chart's inputs, so it cannot use `chart-outputs`");
            return Err(blind.hint("put that step in the stack: the policy then sees the children"));
        }
        let names = || written.steps().iter().map(|step| step.name.as_str());
        if let Some(name) = overrides.keys().find(|name| *name != "all" && !names().any(|known| known == *name)) {
            let unknown = Diagnostic::new(format!("the policy configuration names `{name}`, which is no step"));
            return Err(unknown.suggest(name, names()));
        }
        let steps = written.steps().iter().map(|step| match overrides.get(&step.name) {
            Some(Override { level, settings }) => step.configured(*level, settings).map(Arc::new),
            None => Ok(step.clone()),
        });
        let steps = steps.collect::<Result<Vec<_>, _>>()?;
        let state = State { reporter: Reporter::new(&steps, Path::new("")).shared_within(run_id), ..State::default() };
        let pipelines = steps.into_iter().map(|step| Pipeline::of_step(step, WAY_IN, deployment.clone())).collect();
        Ok(Self { pipelines, state: state.into() })
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = &Arc<Step>> {
        self.pipelines.iter().flat_map(Pipeline::steps)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fills in the ancestors, which the engine has asked about before.
    pub(super) fn place(&self, resource: &mut Resource) {
        let (lineage, parent) = (&mut self.state().lineage, resource.parent.as_deref().unwrap_or_default());
        lineage.add(&resource.urn, parent);
        resource.ancestors = lineage.ancestors(parent);
    }

    /// Keeps the first real failure of a step, and returns it. Later calls of that step are only cancelled.
    fn failed(&self, step: usize, failure: &StepFailure) -> String {
        let mut state = self.state();
        match state.failures.get(&step) {
            Some(first) => first.clone(),
            None if failure.is_cancelled() => failure.to_string(),
            None => state.failures.entry(step).or_insert(failure.to_string()).clone(),
        }
    }

    /// The properties after each step that changes them. A failed pack blocks in [`Analyzer::analyze`].
    pub(super) fn remediate(&self, mut resource: Resource) -> Vec<(Arc<Step>, Value)> {
        let (mut remediations, mut changes) = (Vec::new(), BTreeMap::new());
        for (index, step) in self.steps().enumerate().filter(|(_, step)| step.level == Level::Remediate) {
            match self.pipelines[index].run(&resource) {
                Ok(Outcome { props: Some(props), steps, .. }) => {
                    changes.insert(index, steps.into_iter().flat_map(|done| done.changes).collect());
                    remediations.push((step.clone(), props.clone()));
                    resource.props = props;
                }
                Ok(_) => {}
                Err(failure) => _ = self.failed(index, &failure),
            }
        }
        if !changes.is_empty() {
            self.state().remediated.insert(resource.urn, changes);
        }
        remediations
    }

    /// Judges the resource as the remediations left it. The lines are explanations.
    pub(super) fn analyze(&self, resource: &Resource) -> (Vec<Verdict>, Vec<Line>) {
        let mut all = Outcome::untouched(resource.clone());
        all.resource.props = crate::steps::hide_secret_data(resource);
        let mut verdicts = Vec::new();
        let mut remediated = self.state().remediated.remove(&resource.urn).unwrap_or_default();
        for (index, step) in self.steps().enumerate() {
            let verdict =
                |(message, blocks)| Verdict { step: step.clone(), urn: resource.urn.clone(), message, blocks };
            match self.pipelines[index].run(resource) {
                Ok(outcome) => all.steps.extend(outcome.steps.into_iter().map(|mut done| {
                    done.changes = remediated.get(&index).cloned().unwrap_or_default();
                    done.changes.iter_mut().for_each(|(_, change)| change.hide_if_secret_in(&all.resource.props));
                    verdicts.extend(messages(&done).into_iter().map(verdict));
                    done
                })),
                Err(failure) => verdicts.push(verdict((self.failed(index, &failure), true))),
            }
            if resource.type_token == RELEASE && !self.pipelines[index].steps_below(resource).is_empty() {
                verdicts.push(verdict((RELEASE_NOT_COVERED.to_owned(), step.must_see_all_of(resource))));
            }
        }
        // An edit that a later step or another policy pack overwrote is not one that the engine dropped.
        for changes in remediated.values_mut() {
            changes.retain(|(_, change)| !kept::was_dropped(change, &resource.props));
            changes.iter_mut().for_each(|(_, change)| kept::detach(change));
        }
        let mut state = self.state();
        if !remediated.is_empty() {
            state.remediated.insert(resource.urn.clone(), remediated);
        }
        state.reporter.warn(out_of_reach(&all.resource));
        let lines = state.reporter.record(&all, None);
        (verdicts, lines.into_iter().filter(|line| line.severity == Severity::Info).collect())
    }

    /// Judges the stack's resources, whose `props` are their outputs.
    pub(super) fn analyze_stack(&self, resources: &[Resource]) -> Vec<Verdict> {
        let mut state = self.state();
        let steps: Vec<_> = self.steps().collect();
        let mut verdicts = Vec::new();
        for resource in resources {
            for (index, changes) in state.remediated.get(&resource.urn).into_iter().flatten() {
                let dropped = changes.iter().filter(|(_, change)| kept::was_dropped(change, &resource.props));
                verdicts.extend(dropped.map(|(_, change)| Verdict {
                    step: steps[*index].clone(),
                    urn: resource.urn.clone(),
                    message: format!(
                        "the remediation of `{}` does not show in the resource's outputs. Pulumi drops remediations \
                         when it replaces a resource: make this change in the program",
                        printable(&change.path.to_string())
                    ),
                    blocks: true,
                }));
            }
        }
        // A policy is not shown a chart's inputs, so a lack of children is the only sign of an unknown one.
        let parents: HashSet<_> = resources.iter().filter_map(|resource| resource.parent.as_ref()).collect();
        let charts = resources.iter().filter(|resource| resource.renders_children());
        let preview = self.pipelines.iter().any(|pipeline| pipeline.deployment().preview);
        for chart in charts.filter(|chart| preview && !parents.contains(&chart.urn)) {
            let text = format!(
                "children not evaluated: `{}` has none in this preview. Any are checked in the update",
                chart.name
            );
            state.reporter.warn([Line::new(Severity::Warning, &text)]);
        }
        verdicts
    }

    /// Writes the report and returns the summary, once.
    pub(super) fn conclude(&self, error: Option<String>) -> anyhow::Result<Vec<Line>> {
        let mut state = self.state();
        if std::mem::replace(&mut state.concluded, true) || state.lineage.is_empty() {
            return Ok(Vec::new());
        }
        let error = state.failures.values().min().cloned().or(error);
        state.reporter.finish(error)?;
        Ok(state.reporter.summary())
    }
}

/// What to say of one step, and whether each blocks.
fn messages(done: &StepOutcome) -> Vec<(String, bool)> {
    let findings = done.findings.iter().map(|finding| {
        let place = if finding.path.is_empty() { String::new() } else { format!(" at {}", finding.path) };
        let standing = match (finding.decided, finding.level, finding.blocks) {
            (true, ..) => "",
            (false, Level::Advisory, _) | (false, _, true) => "undecided: ",
            (false, _, false) => "undecided until the update, which enforces it: ",
        };
        (format!("{standing}{}{place}: {}", finding.rule, finding.message), finding.blocks)
    });
    let exemptions = done.exemptions.iter().map(|exemption| {
        let from = exemption.rule.as_ref().map(|rule| format!(" from {rule}")).unwrap_or_default();
        (format!("excepted{from}: {}", exemption.reason), false)
    });
    findings.chain(exemptions).map(|(text, blocks)| (printable(&text).into_owned(), blocks)).collect()
}
