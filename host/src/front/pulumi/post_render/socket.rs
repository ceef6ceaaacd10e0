//! Both ends of the socket between the post-renderer and the plugin process.
//!
//! A request is the link's file name on a line, and then the manifests. An answer is JSON, so that
//! one which is cut short cannot pass for fewer objects.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::JoinHandle;

use super::link::socket_pointer;
use crate::front::pulumi::transform::StackTransform;
use crate::sys::files::private_temporary_folder;
use crate::sys::socket::{BlockingStream, Listener, Stream, is_socket};

const FOLDER_PREFIX: &str = "inlay-";
const FILE: &str = "socket";

/// A socket in a folder that only this user can enter. It closes when this is dropped.
pub(super) struct Socket {
    folder: TempDir,
    server: JoinHandle<()>,
}

impl Socket {
    pub(super) fn serve(transform: Arc<StackTransform>) -> anyhow::Result<Self> {
        let folder = private_temporary_folder(FOLDER_PREFIX).context("cannot make a folder in TMPDIR")?;
        let listener = Listener::bind(folder.path().join(FILE)).context("cannot open a socket in TMPDIR")?;
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                // A caller that gets no answer fails, and says so itself.
                tokio::spawn(answer(transform.clone(), stream));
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

async fn answer(transform: Arc<StackTransform>, mut stream: Stream) -> anyhow::Result<()> {
    let mut request = String::new();
    stream.read_to_string(&mut request).await?;
    let log = transform.log.clone();
    let render = move || {
        let (file, manifests) = request.split_once('\n').unwrap_or_default();
        transform.post_render(file, manifests.to_owned())
    };
    let (lines, rendered) = tokio::task::spawn_blocking(render).await?;
    log.say_all(lines).await;
    Ok(stream.write_all(&serde_json::to_vec(&rendered)?).await?)
}

/// Acts as the post-renderer `link`: passes standard input to the plugin process, and prints its answer.
pub fn relay(link: &Path) -> anyhow::Result<()> {
    let manifests = std::io::read_to_string(std::io::stdin()).context("cannot read the manifests")?;
    let mut stream = std::fs::read_link(socket_pointer(link))
        .and_then(BlockingStream::connect)
        .context("this post-renderer works only during the Pulumi run that made it")?;
    let mut ask = || {
        write!(stream, "{}\n{manifests}", link.file_name().unwrap_or_default().display())?;
        stream.shutdown(std::net::Shutdown::Write)?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        anyhow::Ok(serde_json::from_slice(&answer)?)
    };
    let answer: Result<String, String> = ask().ok().context("inlay's plugin ended before it answered")?;
    let mut stdout = std::io::stdout();
    stdout.write_all(answer.map_err(|cause| anyhow!("inlay: {cause}"))?.as_bytes())?;
    Ok(stdout.flush()?)
}
