//! The post-renderers that one plugin process has set.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, ensure};
use parking_lot::Mutex;

use super::link::{self, Link, LinkName};
use super::own::OwnRenderer;
use super::socket::Socket;
use crate::front::pulumi::engine::Log;
use crate::kubernetes::chart::RELEASE;
use crate::model::value::{Map, Marks, Value};
use crate::report::{Event, Failure};
use crate::run::{Decision, PostRenderer, Run};

/// The post-renderers that one plugin process has set.
pub struct PostRenderers {
    jobs: Arc<Jobs>,
    log: Log,
    open: Mutex<Open>,
}

/// What is on disk.
#[derive(Default)]
struct Open {
    socket: Option<Socket>,
    links: Vec<Link>,
    /// Nothing would remove a link that a late callback made.
    is_closed: bool,
}

/// What to do when Helm starts each link.
struct Jobs {
    run: Arc<Run>,
    by_file: Mutex<HashMap<String, Arc<Job>>>,
}

struct Job {
    own: Option<OwnRenderer>,
    steps: PostRenderer,
}

impl PostRenderers {
    pub fn new(run: Arc<Run>, log: Log) -> Self {
        Self { jobs: Arc::new(Jobs { run, by_file: Mutex::default() }), log, open: Mutex::default() }
    }

    /// Removes the links and the socket.
    pub fn close(&self) {
        *self.open.lock() = Open { is_closed: true, ..Open::default() };
    }

    /// The input that makes inlay the post-renderer, if `decision` is on a Release or a Chart that needs it.
    pub fn prepare(&self, decision: &Decision) -> anyhow::Result<Option<(&'static str, Value)>> {
        let parent = &decision.outcome.resource;
        let is_release = parent.type_token == RELEASE;
        if !is_release && decision.post_rendering.is_empty() {
            return Ok(None);
        }
        let key = if is_release { "postrender" } else { "postRenderer" };
        let own = parent.props.get(key).filter(|own| !own.is_null() && own.as_text() != Some(""));
        let renderer = if is_release { self.for_release(decision, own) } else { self.for_chart(decision, own) };
        let renderer = renderer.with_context(|| format!("cannot set the post-renderer of `{}`", parent.name))?;
        Ok(renderer.map(|renderer| (key, renderer)))
    }

    /// Its name holds a digest of all that it does, so that a changed step is a change to the Release.
    fn for_release(&self, decision: &Decision, own: Option<&Value>) -> anyhow::Result<Option<Value>> {
        let steps = &decision.post_rendering.steps;
        // A Release cannot pass arguments to a post-renderer, but inlay can.
        if steps.is_empty() && own.and_then(Value::as_map).is_none() {
            return Ok(None);
        }
        let mut inputs = vec![decision.outcome.resource.urn.as_str().into()];
        inputs.extend(own.cloned());
        inputs.extend(steps.iter().map(|step| step.fingerprint()));
        let name = LinkName::of(&inputs.into());
        if !self.jobs.run.deployment().preview {
            self.expect_call(&name, decision, own)?;
        }
        Ok(Some(name.path))
    }

    fn for_chart(&self, decision: &Decision, own: Option<&Value>) -> anyhow::Result<Option<Value>> {
        // The provider renders nothing then.
        if own.is_some_and(|own| own.contains(&Value::is_unknown)) {
            return Ok(None);
        }
        // A Chart's inputs are not kept, and previews of one stack may run side by side.
        let name = LinkName::of(&format!("{} {}", std::process::id(), decision.outcome.resource.urn).into());
        self.expect_call(&name, decision, own)?;
        let dependencies = Marks { secret: false, ..own.map(Value::marks_within).unwrap_or_default() };
        Ok(Some(Value::from(Map::from_iter([("command".to_owned(), name.path)])).marked(&dependencies)))
    }

    /// Makes the link, and answers when Helm starts it.
    fn expect_call(&self, name: &LinkName, decision: &Decision, own: Option<&Value>) -> anyhow::Result<()> {
        let own = own.map(OwnRenderer::read).transpose()?;
        let mut open = self.open.lock();
        ensure!(!open.is_closed, "the run is ending");
        let socket = match &mut open.socket {
            Some(socket) => socket,
            none => {
                link::remove_abandoned();
                let jobs = self.jobs.clone();
                none.insert(Socket::serve(Arc::new(move |file, text| jobs.answer(file, text)), self.log.clone())?)
            }
        };
        let link = Link::create(&name.file, &socket.path())?;
        open.links.push(link);
        let steps = PostRenderer::new(decision.outcome.resource.clone(), decision.post_rendering.clone());
        self.jobs.by_file.lock().insert(name.file.clone(), Arc::new(Job { own, steps }));
        Ok(())
    }
}

impl Jobs {
    /// What to tell the user, and the answer to the link called `file`.
    fn answer(&self, file: &str, manifests: String) -> (Vec<Event>, Result<String, String>) {
        let Some(job) = self.by_file.lock().get(file).cloned() else {
            return (Vec::new(), Err("this post-renderer belongs to another run".to_owned()));
        };
        let rendered = match &job.own {
            Some(own) => own.run(&manifests, job.steps.secrets()),
            None => Ok(manifests),
        };
        let (mut events, patched) = match rendered {
            Ok(manifests) => job.steps.patch(&self.run, manifests),
            Err(error) => (Vec::new(), Err(job.steps.fail(&self.run, Failure::Other(format!("{error:#}"))))),
        };
        events.extend(self.run.take_events());
        (events, patched.map_err(|failure| failure.headline()))
    }
}
