//! The language host that really runs the program.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, bail};
use tokio::sync::OnceCell;
use tonic::Status;
use tonic::body::Body;
use tower::ServiceExt;

use crate::front::pulumi::Plugins;
use crate::front::pulumi::engine::without_directives;
use crate::front::pulumi::started::Started;
use crate::project::{Project, YAML, nearest_language};
use crate::sys::descendants;

/// It is started on the first call that it must answer.
pub struct WrappedHost {
    arguments: Vec<String>,
    plugins: Plugins,
    is_wanted: AtomicBool,
    /// Its language, and the process.
    started: OnceCell<(String, Started)>,
    /// The calls that are under way, were given up by the engine, or were cut off.
    unanswered: AtomicUsize,
}

impl WrappedHost {
    /// The host will get the same `arguments` as inlay did.
    pub fn new(arguments: Vec<String>, plugins: Plugins) -> Self {
        Self { arguments, plugins, is_wanted: false.into(), started: OnceCell::new(), unanswered: 0.into() }
    }

    /// The host's language.
    pub async fn language(&self) -> Result<String, Status> {
        Ok(self.started().await?.0.clone())
    }

    async fn started(&self) -> Result<&(String, Started), Status> {
        self.is_wanted.store(true, Ordering::Relaxed);
        let refuse = |error| Status::failed_precondition(without_directives(&format!("inlay: {error:#}")));
        self.started.get_or_try_init(|| self.start()).await.map_err(refuse)
    }

    /// Several calls carry no runtime options, so the language is read from the project around the working folder.
    async fn start(&self) -> anyhow::Result<(String, Started)> {
        let folder = std::env::current_dir()?;
        let project = folder.ancestors().find_map(Project::file_in).as_deref().map(Project::read).transpose()?;
        let language = project.as_ref().map_or(Ok(YAML), Project::language)?;
        let program = self.plugins.find("language", language, None).with_context(|| {
            let places = "on PATH, beside `pulumi` or among the installed plugins";
            let hint = nearest_language(language).map(|near| format!("; did you mean `language: {near}`?"));
            format!("cannot find `pulumi-language-{language}` {places}{}", hint.unwrap_or_default())
        })?;
        if same_file(&program, &std::env::current_exe()?) {
            bail!("`options.language` must name a language other than inlay");
        }
        Ok((language.to_owned(), Started::start(&program, &self.arguments).await?))
    }

    /// Passes a call on, and streams the answer back.
    pub async fn forward(&self, request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        let (language, host) = self.started().await?;
        self.unanswered.fetch_add(1, Ordering::Relaxed);
        let error = match host.channel.clone().oneshot(request).await {
            Ok(response) => {
                self.unanswered.fetch_sub(1, Ordering::Relaxed);
                return Ok(response);
            }
            Err(error) => anyhow::Error::from(error),
        };
        let what = match host.exit_status().await {
            Some(status) => format!("ended before it answered ({status})"),
            None => format!("stopped answering: {error:#}"),
        };
        Err(Status::unavailable(format!("inlay: `pulumi-language-{language}` {what}")))
    }

    /// Whether the host has been started, or is starting.
    pub fn is_started(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }

    /// Whether a program or a plugin that it started may still be running.
    pub fn left_work_unfinished(&self) -> bool {
        self.unanswered.load(Ordering::Relaxed) > 0
    }

    /// Ends the host, once the plugin has stopped serving. One that is still starting dies with its call.
    pub async fn stop(&self) {
        let Some((_, host)) = self.started.get() else { return };
        // It has had the group's SIGINT, and a second would cut short the time that its program has to end.
        if !descendants::have_own_group() {
            host.interrupt().await;
        }
        host.wait_or_kill().await;
    }
}

fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
