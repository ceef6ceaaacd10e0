//! Judging what Helm will install for a Release, before Helm runs.
//!
//! The Release is rendered privately. A post-renderer will see the objects of its manifest again, so steps may
//! patch those, and in an update that later turn is the one that counts. Nothing can patch a hook or a file of
//! `crds/`, and a policy can patch no object at all, so every step judges those as they are.
//!
//! Whatever the rendering does not settle stays a gap, as if there had been none.

use std::sync::Arc;

use super::decision::Judged;
use super::gaps::Parent;
use super::objects::Objects;
use super::profile::{Order, Sight, Telling};
use super::{Run, sequence};
use crate::kubernetes::chart::{ChartFiles, SecretTexts};
use crate::kubernetes::{Children, Doubt, Part, RenderedRelease, Scopes, Unseen};
use crate::model::Resource;
use crate::report::{Caveat, Consequence, Edit, Event, Gap, Subject};
use crate::steps::{Exemption, Outcome, StepFailure, StepOutcome};

/// What steps made of a Release's objects.
#[derive(Default)]
pub(super) struct Verdicts {
    pub objects: Vec<Judged>,
    pub events: Vec<Event>,
    /// What they did not see.
    pub gaps: Vec<Gap>,
    /// The scopes of the kinds that it defines.
    pub scopes: Scopes,
}

/// Renders the Release `parent`, and runs the steps on its objects. This blocks.
///
/// If it `is_post_rendered`, the steps see the objects of its manifest again when Helm installs them.
pub(super) fn judge(run: &Run, parent: &Parent<'_>, is_post_rendered: bool) -> Result<Verdicts, Box<StepFailure>> {
    let (files, rendered) = render(run, parent.resource);
    let gaps = gaps(run, parent.resource, is_post_rendered, files.as_ref(), &rendered);
    let mut verdicts = Verdicts { gaps, ..Verdicts::default() };
    let Ok(rendered) = rendered else { return Ok(verdicts) };
    if !rendered.variations.is_empty() {
        let (release, reasons) = (parent.resource.name.clone(), rendered.variations.clone());
        verdicts.events.push(Event::ReleaseVaries { release, reasons });
    }

    let mut scopes = Scopes::default();
    for (_, object) in &rendered.objects {
        scopes.learn(std::slice::from_ref(object));
    }
    verdicts.scopes = scopes.clone();
    // A post-renderer numbers only the manifest's objects.
    let (manifest, others): (Vec<_>, Vec<_>) = rendered.objects.iter().partition(|(part, _)| *part == Part::Manifest);
    let objects = Objects {
        run,
        parent: parent.resource,
        secrets: &SecretTexts::of(&parent.resource.props),
        children: Children::of(parent.resource, Some(&rendered.namespace), &scopes),
        names: manifest.iter().chain(&others).map(|(_, object)| object.name.clone()).collect(),
    };
    objects.foresee(rendered.objects.iter().map(|(_, object)| object));
    let judge = Judge { run, parent, objects, is_post_rendered, is_sure: rendered.doubts.is_empty() };
    // Another post-renderer may change anything in the manifest, or mend it.
    if !has_own_post_renderer(parent.resource) {
        for (_, object) in manifest {
            judge.manifest_object(object, &mut verdicts)?;
        }
    }
    for (part, object) in others {
        judge.unpatched_object(*part, object, &mut verdicts)?;
    }
    // A command shows the edits in its own way.
    if run.profile.telling != Telling::AtTheEnd && run.deployment().preview {
        verdicts.events.extend(list_of_edits(parent.resource, &verdicts.objects));
    }
    Ok(verdicts)
}

/// The files of the chart of `release` and its rendering, as far as they are to be had.
fn render(run: &Run, release: &Resource) -> (Option<ChartFiles>, Result<RenderedRelease, String>) {
    let Some(renderer) = run.renderer.as_deref() else { return (None, Err("nothing here renders charts".to_owned())) };
    match renderer.fetch(release).and_then(|chart| Ok((chart.files()?, chart))) {
        Ok((files, chart)) => {
            // Only a transform comes before the engine applies `ignoreChanges`.
            let rendered = RenderedRelease::of(release, (&chart, &files), !run.profile.reaches_releases, renderer);
            (Some(files), rendered)
        }
        Err(why) => (None, Err(why)),
    }
}

fn has_own_post_renderer(release: &Resource) -> bool {
    release.props.get("postrender").is_some_and(|own| !own.is_null() && own.as_text() != Some(""))
}

/// What steps cannot be said to have seen of `release`, given how it was `rendered`.
fn gaps(
    run: &Run,
    release: &Resource,
    is_post_rendered: bool,
    files: Option<&ChartFiles>,
    rendered: &Result<RenderedRelease, String>,
) -> Vec<Gap> {
    let caveat = match rendered {
        Err(why) => Some(Caveat::NotRendered(why.clone())),
        Ok(rendered) if rendered.doubts.is_empty() => None,
        Ok(rendered) => Some(Caveat::MayDiffer(rendered.doubts.clone())),
    };
    let mut gaps = Vec::new();
    if let (Some(caveat), true) = (&caveat, is_post_rendered) {
        let objects = rendered.iter().flat_map(|rendered| &rendered.objects);
        let hooks = objects.filter(|(part, _)| *part == Part::Hook).map(|(_, hook)| hook);
        let Unseen { hook_switches, delete_hooks, crds, ignored_inputs } = Unseen::of(release, files, hooks);
        gaps.extend(ignored_inputs.into_iter().map(Gap::IgnoredInput));
        if !hook_switches.is_empty() || delete_hooks != Some(false) {
            gaps.push(Gap::Hooks { switches: hook_switches, on_deletion: delete_hooks, caveat: caveat.clone() });
        }
        let has_seen_crds = rendered.as_ref().is_ok_and(|rendered| !rendered.doubts.iter().any(Doubt::bears_on_crds));
        if crds && !has_seen_crds {
            gaps.push(Gap::Crds(caveat.clone()));
        }
    }
    match caveat.or(has_own_post_renderer(release).then_some(Caveat::OwnPostRenderer)) {
        Some(caveat) if !is_post_rendered => gaps.push(Gap::ReleaseNotCovered(caveat)),
        Some(caveat) if run.deployment().preview => gaps.push(Gap::ReleaseNotPreviewed(caveat)),
        _ => {}
    }
    gaps
}

struct Judge<'a> {
    run: &'a Run,
    parent: &'a Parent<'a>,
    objects: Objects<'a>,
    is_post_rendered: bool,
    /// Whether Helm will install just what was rendered.
    is_sure: bool,
}

impl Judge<'_> {
    fn manifest_object(&self, object: &Resource, verdicts: &mut Verdicts) -> Result<(), Box<StepFailure>> {
        let (run, is_preview) = (self.run, self.run.deployment().preview);
        if run.profile.order == Order::RemediationsFirst {
            return self.unpatched_object(Part::Manifest, object, verdicts);
        }
        let comes_again = self.is_post_rendered && !is_preview;
        if comes_again && !self.is_sure {
            return Ok(());
        }
        let child = self.objects.child(object).resource;
        let mut outcome = run.run_in_order(&child, true)?;
        if !self.is_post_rendered {
            self.waive_findings(&mut outcome);
        } else if !self.is_sure {
            // The post-renderer will tell.
            for finding in outcome.steps.iter_mut().flat_map(|done| &mut done.findings) {
                (finding.decided, finding.blocks) = (false, false);
            }
        }
        let mut events = run.strictness.review(&mut outcome, Sight::Source, self.parent.location);
        self.objects.drop_option_edits(&mut outcome, &child, &mut events);
        // Helm does not render a Release that has not changed.
        run.keep(&outcome, self.parent.location, Sight::Source);
        // An update counts the object when it is post-rendered, unless it keeps Helm from starting.
        if !comes_again || outcome.is_blocked() || events.iter().any(Event::blocks) {
            outcome.hide_secret_changes();
            verdicts.objects.push(Judged { outcome, is_hook: false });
            verdicts.events.append(&mut events);
        }
        Ok(())
    }

    /// For an object that Helm installs as it is, whatever a step would make of it.
    fn unpatched_object(&self, part: Part, object: &Resource, verdicts: &mut Verdicts) -> Result<(), Box<StepFailure>> {
        let child = self.objects.child(object).resource;
        let mut outcome =
            self.run.with_steps_for(&child, true, |steps, stages, it| sequence::apart(steps, stages, &child, it))?;
        self.waive_findings(&mut outcome);
        let mut events = self.run.strictness.review(&mut outcome, Sight::Source, self.parent.location);
        self.objects.drop_option_edits(&mut outcome, &child, &mut events);
        outcome.hide_secret_changes();
        for done in &mut outcome.steps {
            let edits = edits_of(done);
            (done.changes, done.remarks, done.omits) = (Vec::new(), Vec::new(), false);
            if edits.is_empty() {
                continue;
            }
            let subject = Subject::of(&outcome.resource, self.parent.location);
            let mut event = self.run.strictness.of_step(Gap::MissedEdits { part, edits }, &done.step, subject);
            if let (Some(exception), Event::Unjudged(gap)) = (done.step.exception_for(self.parent.resource), &mut event)
            {
                done.open_exceptions.push(Arc::clone(exception));
                for affected in &mut gap.steps {
                    affected.consequence = Consequence::Excepted(exception.reason.clone());
                }
            }
            events.push(event);
        }
        self.run.keep(&outcome, self.parent.location, Sight::Source);
        verdicts.objects.push(Judged { outcome, is_hook: part == Part::Hook });
        verdicts.events.append(&mut events);
        Ok(())
    }

    /// An exception that matches the Release accepts all of it that no post-renderer shows to the step.
    fn waive_findings(&self, outcome: &mut Outcome) {
        for done in outcome.steps.iter_mut().filter(|done| !done.findings.is_empty()) {
            if let Some(exception) = done.step.exception_for(self.parent.resource) {
                done.exemptions.push(Exemption { exception: Arc::clone(exception), rule: None });
                done.findings.clear();
            }
        }
    }
}

fn edits_of(done: &StepOutcome) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (section, change) in &done.changes {
        edits.push(match &change.after {
            Some(after) => Edit::Set { path: section.spell(&change.path), value: after.brief() },
            None => Edit::Remove { path: section.spell(&change.path) },
        });
    }
    edits.extend(done.deferred_paths().map(|path| Edit::Deferred { path }));
    edits.extend(done.omits.then_some(Edit::Omit));
    edits
}

/// Pulumi's own preview shows nothing of a Release's objects.
fn list_of_edits(release: &Resource, objects: &[Judged]) -> Option<Event> {
    let mut edits = Vec::new();
    for Judged { outcome, .. } in objects {
        for done in &outcome.steps {
            let label = outcome.resource.label();
            edits.extend(edits_of(done).into_iter().map(|edit| (done.step.name.clone(), label.clone(), edit)));
        }
    }
    (!edits.is_empty()).then(|| Event::ReleaseEdits { release: release.name.clone(), edits })
}
