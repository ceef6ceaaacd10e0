//! inlay as Helm's post-renderer, by which steps reach a Release's objects and leave out a Chart's.
//!
//! The stack transform names a link to this binary as the post-renderer. Started through that link,
//! the binary hands the manifests to the plugin process that made it, which has the steps loaded.
//! So no setting is written to disk, and the outcomes join the same report.

mod job;
mod link;
mod own;
mod socket;
mod unseen;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, ensure};

use self::job::Job;
pub use self::link::POST_RENDERER_PREFIX;
use self::link::{Link, LinkName};
use self::own::OwnRenderer;
use self::socket::Socket;
pub use self::socket::relay;
use super::transform::StackTransform;
use crate::kubernetes::chart::RELEASE;
use crate::model::Resource;
use crate::model::value::{Data, Map, Value};
use crate::steps::{Line, Severity};

/// The post-renderers that one plugin process has set.
#[derive(Default)]
pub(super) struct PostRenderers(Mutex<Open>);

#[derive(Default)]
struct Open {
    socket: Option<Socket>,
    /// By the file name of its link.
    jobs: HashMap<String, Arc<Job>>,
    links: Vec<Link>,
    /// Nothing would remove a link that a late callback made.
    is_closed: bool,
}

impl PostRenderers {
    fn open(&self) -> MutexGuard<'_, Open> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the links and the socket, and names each Release whose objects no step has seen.
    pub(super) fn close(&self) -> Vec<Line> {
        let mut open = self.open();
        let was_open = std::mem::replace(&mut *open, Open { is_closed: true, ..Open::default() });
        was_open.jobs.values().filter_map(|job| job.unrendered()).collect()
    }
}

impl StackTransform {
    /// `props` with inlay as the post-renderer, if `parent` is a Release or a Chart that needs it.
    pub(super) fn with_post_renderer(
        self: &Arc<Self>,
        parent: &Resource,
        props: Option<Value>,
    ) -> anyhow::Result<Option<Value>> {
        let is_release = parent.type_token == RELEASE;
        if !is_release && !self.pipeline.omits_below(parent) {
            return Ok(props);
        }
        let key = if is_release { "postrender" } else { "postRenderer" };
        let own = parent.props.get(key).filter(|own| !own.is_null() && own.as_text() != Some(""));
        let mut steps = self.pipeline.steps_below(parent);
        steps.retain(|step| is_release || step.is_omit());
        // A Release cannot pass arguments to a post-renderer, but inlay can.
        if steps.is_empty() && own.and_then(Value::as_map).is_none() {
            return Ok(props);
        }
        if let Some(step) = steps.iter().find(|step| step.asks_for_namespace()) {
            ensure!(
                parent.props.get("namespace").is_some_and(|namespace| namespace.as_text() != Some("")),
                "step `{}` matches by namespace, and Helm does not tell a post-renderer the default one: \
                 give `{}` a `namespace`",
                step.name,
                parent.name
            );
        }
        if is_release {
            self.warn(unseen::check(parent, &steps)?);
        } else if own.is_some_and(|own| own.contains(&Value::is_unknown)) {
            // The provider renders nothing then.
            return Ok(props);
        }

        let renderer = if is_release {
            let fingerprints = steps.iter().map(|step| step.fingerprint());
            let inputs: Vec<_> =
                [parent.urn.as_str().into()].into_iter().chain(own.cloned()).chain(fingerprints).collect();
            let name = LinkName::of(&inputs.into());
            if !self.pipeline.deployment().preview {
                self.expect_call(&name, parent, own)?;
            } else if !steps.is_empty() {
                self.warn(crate::steps::not_previewed(parent));
            }
            name.path
        } else {
            // A Chart's inputs are not kept, and previews of one stack may run side by side.
            let name = LinkName::of(&format!("{} {}", std::process::id(), parent.urn).into());
            self.expect_call(&name, parent, own)?;
            Map::from_iter([("command".to_owned(), name.path)]).into()
        };
        let mut props = props.unwrap_or_else(|| parent.props.clone());
        if let Data::Map(entries) = props.data_mut() {
            let marks = own.filter(|_| !is_release).map(Value::marks_within).unwrap_or_default();
            let dependencies = crate::model::value::Marks { secret: false, ..marks };
            entries.insert(key.to_owned(), renderer.marked(&dependencies));
        }
        Ok(Some(props))
    }

    /// Makes the link, and answers when Helm starts it.
    fn expect_call(self: &Arc<Self>, name: &LinkName, parent: &Resource, own: Option<&Value>) -> anyhow::Result<()> {
        let unusable = || format!("cannot set the post-renderer of `{}`", parent.name);
        let own = own.map(OwnRenderer::read).transpose().with_context(unusable)?;
        let mut open = self.post_renderers.open();
        ensure!(!open.is_closed, "{}: the run is ending", unusable());
        let socket = match &mut open.socket {
            Some(socket) => socket,
            none => {
                link::remove_abandoned();
                none.insert(Socket::serve(self.clone()).with_context(unusable)?)
            }
        };
        let link = Link::create(&name.file, &socket.path()).with_context(unusable)?;
        open.links.push(link);
        open.jobs.insert(name.file.clone(), Arc::new(Job::new(parent.clone(), own)));
        Ok(())
    }

    /// What to tell the user, and the answer to the link called `file`.
    fn post_render(&self, file: &str, manifests: String) -> (Vec<Line>, Result<String, String>) {
        let Some(job) = self.post_renderers.open().jobs.get(file).cloned() else {
            return (Vec::new(), Err("this post-renderer belongs to another run".to_owned()));
        };
        let (mut lines, rendered) = job.render(self, manifests);
        let rendered = rendered.map_err(|error| {
            let headline = Line::new(Severity::Error, &format!("cannot patch the objects of `{}`", job.name())).text;
            let text = format!("{headline}: {error:#}");
            let (said, cause) = self.fail_with(headline, text);
            lines.extend(said);
            cause
        });
        (lines, rendered)
    }
}
