//! The language host that really runs the program.

use std::path::Path;

use anyhow::{Context, bail};
use tokio::sync::Mutex;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Channel;
use tower::ServiceExt;

use crate::project::Project;
use crate::pulumi::engine::without_directives;
use crate::pulumi::plugin::{self, Started};

/// It is started on the first call that it must answer.
pub struct WrappedHost {
    arguments: Vec<String>,
    started: Mutex<Option<(String, Started)>>,
}

impl WrappedHost {
    /// The host will get the same `arguments` as inlay did.
    pub fn new(arguments: Vec<String>) -> Self {
        Self { arguments, started: Mutex::new(None) }
    }

    /// The host's language, and the connection to it.
    pub async fn connect(&self) -> Result<(String, Channel), Status> {
        let mut started = self.started.lock().await;
        let (language, host) = match &*started {
            Some(started) => started,
            None => {
                let refuse = |error| Status::failed_precondition(without_directives(&format!("inlay: {error:#}")));
                started.insert(self.start().await.map_err(refuse)?)
            }
        };
        Ok((language.clone(), host.channel.clone()))
    }

    /// Several calls carry no runtime options, so the language is read from the project around the working folder.
    async fn start(&self) -> anyhow::Result<(String, Started)> {
        let folder = std::env::current_dir()?;
        let project = folder.ancestors().find_map(Project::file_in).as_deref().map(Project::read).transpose()?;
        let language = project.as_ref().map_or(Ok(Project::DEFAULT_LANGUAGE), Project::language)?;
        let program = plugin::find("language", language).with_context(|| {
            format!("cannot find `pulumi-language-{language}` on PATH, beside `pulumi` or among the installed plugins")
        })?;
        if same_file(&program, &std::env::current_exe()?) {
            bail!("`options.language` must name a language other than inlay");
        }
        Ok((language.to_owned(), Started::start(&program, &self.arguments).await?))
    }

    /// Passes a call on, and streams the answer back.
    pub async fn forward(&self, request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        let (language, channel) = self.connect().await?;
        let gone =
            |error| Status::unavailable(format!("inlay: `pulumi-language-{language}` stopped answering: {error}"));
        channel.oneshot(request).await.map_err(gone)
    }

    /// Whether the host has been started, or is starting.
    pub fn is_started(&self) -> bool {
        self.started.try_lock().map_or(true, |started| started.is_some())
    }

    /// Ends the host, if it was started.
    pub async fn stop(&self) {
        // If it is still starting, it dies with the call that waits for it.
        let started = self.started.try_lock().ok().and_then(|mut started| started.take());
        if let Some((_, host)) = started {
            host.stop().await;
        }
    }
}

fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
