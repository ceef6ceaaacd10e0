//! The plugin process's end of the socket between it and the post-renderer.
//!
//! A request is the link's file name on a line, and then the manifests. An answer is JSON, so that
//! one which is cut short cannot pass for fewer objects.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::JoinHandle;

use crate::front::pulumi::engine::Log;
use crate::report::Event;
use crate::sys::files::private_temporary_folder;
use crate::sys::socket::{BlockingStream, Listener, Stream, is_socket};

const FOLDER_PREFIX: &str = "inlay-";
const FILE: &str = "socket";

/// From a link's file name and the manifests to what to tell the user, and the manifests for Helm or why there are none.
pub(super) type Handler = dyn Fn(&str, String) -> (Vec<Event>, Result<String, String>) + Send + Sync;

/// A socket in a folder that only this user can enter. It closes when this is dropped.
pub(super) struct Socket {
    folder: TempDir,
    server: JoinHandle<()>,
}

impl Socket {
    pub(super) fn serve(handler: Arc<Handler>, log: Log) -> anyhow::Result<Self> {
        let folder = private_temporary_folder(FOLDER_PREFIX).context("cannot make a folder in TMPDIR")?;
        let listener = Listener::bind(folder.path().join(FILE)).context("cannot open a socket in TMPDIR")?;
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                // A caller that gets no answer fails, and says so itself.
                tokio::spawn(answer(stream, handler.clone(), log.clone()));
            }
        });
        Ok(Self { folder, server })
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.path().join(FILE)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// Whether a plugin listens on `socket`.
pub(super) fn is_served(socket: &Path) -> bool {
    BlockingStream::connect(socket).is_ok()
}

/// Whether a plugin that was killed left `socket`. One that is missing may belong to a run in another container.
pub(super) fn is_abandoned(socket: &Path) -> bool {
    let folder = socket.parent().and_then(Path::file_name).unwrap_or_default();
    folder.to_string_lossy().starts_with(FOLDER_PREFIX)
        && socket.ends_with(FILE)
        && is_socket(socket)
        && BlockingStream::connect(socket).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

/// Removes `socket`, and its folder if that holds nothing else.
pub(super) fn remove(socket: &Path) {
    let _ = std::fs::remove_file(socket).map(|()| socket.parent().map(std::fs::remove_dir));
}

async fn answer(mut stream: Stream, handler: Arc<Handler>, log: Log) -> anyhow::Result<()> {
    let mut request = String::new();
    stream.read_to_string(&mut request).await?;
    let handled = tokio::task::spawn_blocking(move || {
        let (file, manifests) = request.split_once('\n').unwrap_or_default();
        handler(file, manifests.to_owned())
    });
    let (events, rendered) = handled.await?;
    log.tell(&events).await;
    Ok(stream.write_all(&serde_json::to_vec(&rendered)?).await?)
}
