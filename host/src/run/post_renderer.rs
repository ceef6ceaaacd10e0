//! Running the steps over what Helm has rendered for one Release or Chart.
//!
//! A Release's objects never reach the engine, so this is where they are patched. A Chart's are registered afterwards and
//! have theirs then, so here they can only be left out, or be joined by its hooks.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::objects::Objects;
use super::profile::Sight;
use super::{Decision, PostRendering, Run};
use crate::kubernetes::chart::{RELEASE, SecretTexts};
use crate::kubernetes::stream::{self, Input, Patch};
use crate::kubernetes::{Children, objects_in};
use crate::model::Resource;
use crate::model::value::Secrets;
use crate::report::{Event, Failure};

/// Helm takes empty output for a failure.
const NO_OBJECTS: &str = "# No objects.\n";

/// The steps' side of the post-renderer of one Release or Chart.
pub struct PostRenderer {
    parent: Resource,
    work: PostRendering,
    secrets: SecretTexts,
    /// The URNs of the objects that earlier renderings have put in the report. Helm may render more than once.
    recorded: Mutex<HashSet<String>>,
}

/// One rendering.
struct Rendering<'a> {
    post_renderer: &'a PostRenderer,
    run: &'a Run,
    objects: Objects<'a>,
    recorded_earlier: HashSet<String>,
    events: &'a Mutex<Vec<Event>>,
    is_blocked: AtomicBool,
}

impl PostRenderer {
    /// For `parent`, with the `work` that the decision on it asks for.
    pub fn new(parent: Resource, work: PostRendering) -> Self {
        Self { secrets: SecretTexts::of(&parent.props), parent, work, recorded: Mutex::default() }
    }

    /// The secrets among the parent's inputs, which Helm has made plain.
    pub fn secrets(&self) -> &SecretTexts {
        &self.secrets
    }

    /// Ends `run` for a `cause` that keeps the objects from being patched.
    pub fn fail(&self, run: &Run, cause: Failure) -> Failure {
        run.fail(Failure::PostRender(self.parent.name.clone(), Box::new(cause)))
    }

    /// What to tell the user, and the manifests for Helm.
    pub fn patch(&self, run: &Run, mut manifests: String) -> (Vec<Event>, Result<String, Failure>) {
        for hook in &self.work.hooks {
            manifests += &format!("\n---\n{}\n", hook.props.to_json(Secrets::Expose));
        }
        run.set_rendered(&self.parent, Ok(()));
        let events = Mutex::default();
        let patched = self.patch_stream(run, Input { name: "Helm's output".to_owned(), text: manifests }, &events);
        (events.into_inner(), patched)
    }

    fn patch_stream(&self, run: &Run, input: Input, events: &Mutex<Vec<Event>>) -> Result<String, Failure> {
        let all = objects_in(&input.name, &input.text).map_err(|error| self.fail(run, error.into()))?;
        let mut scopes = self.work.scopes.clone();
        scopes.learn(&all);
        let names = all.iter().map(|object| object.name.clone()).collect();
        let namespace = self.namespace(run)?;
        let children = Children::of(&self.parent, namespace.as_deref(), &scopes);
        let recorded_earlier = self.recorded.lock().clone();
        let objects = Objects { run, parent: &self.parent, secrets: &self.secrets, children, names };
        objects.foresee(&all);
        drop(all);
        let rendering =
            Rendering { post_renderer: self, run, objects, recorded_earlier, events, is_blocked: false.into() };
        let patched = match stream::patch(&[input], &|object, _| rendering.patch(&object)) {
            Ok(pieces) => pieces.concat(),
            Err(stream::Error::Input(diagnostic)) => return Err(self.fail(run, diagnostic.into())),
            Err(stream::Error::Patcher(failure)) => return Err(failure),
        };
        if rendering.is_blocked.into_inner() {
            return Err(self.fail(run, Failure::Other("a finding or something unjudged blocks one of them".to_owned())));
        }
        Ok(if patched.trim().is_empty() { NO_OBJECTS.to_owned() } else { patched })
    }

    /// The namespace of objects that state none. Helm does not tell a post-renderer.
    fn namespace(&self, run: &Run) -> Result<Option<String>, Failure> {
        if let Some(stated) = Children::stated_namespace(&self.parent) {
            return Ok(stated.as_text().map(str::to_owned));
        }
        let why = match run.renderer.as_ref().map(|renderer| renderer.default_namespace(&self.parent)) {
            Some(Ok(namespace)) => return Ok(Some(namespace)),
            Some(Err(why)) => why,
            None => "there is no provider to ask".to_owned(),
        };
        match self.work.steps.iter().find(|step| step.asks_for_namespace()) {
            Some(step) => {
                let cause =
                    format!("step `{}` matches by namespace, and the default one is not known: {why}", step.name);
                Err(self.fail(run, Failure::Other(format!("{cause}. Give `{}` a `namespace`", self.parent.name))))
            }
            None => Ok(None),
        }
    }
}

impl Rendering<'_> {
    fn patch(&self, object: &Resource) -> Result<Patch, Failure> {
        let PostRenderer { parent, recorded, .. } = self.post_renderer;
        if !self.run.is_sure(parent, object) {
            return Ok(Patch::Omit);
        }
        let named = self.objects.child(object);
        let child = named.resource;
        let mut outcome = self.run.run_in_order(&child, true).map_err(|failure| self.run.fail_step(failure, None))?;
        if parent.type_token != RELEASE && !outcome.is_omitted() {
            return Ok(Patch::Keep);
        }
        let mut events = self.run.strictness.review(&mut outcome, Sight::Source, None);
        self.objects.drop_option_edits(&mut outcome, &child, &mut events);
        if named.has_default_namespace
            && let Some(props) = &mut outcome.props
        {
            self.objects.children.remove_default_namespace(props);
        }
        self.run.keep(&outcome, None, Sight::Source);
        if outcome.is_blocked() || events.iter().any(Event::blocks) {
            self.is_blocked.store(true, Ordering::Relaxed);
        } else if self.recorded_earlier.contains(&child.urn) {
            return Ok(Decision::quiet(outcome).into_patch());
        }
        recorded.lock().insert(child.urn);
        let mut decision = self.run.record(outcome, events, None);
        self.events.lock().append(&mut decision.events);
        Ok(decision.into_patch())
    }
}
