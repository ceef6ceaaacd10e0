//! The link to this binary that Helm starts, and the name under which it enters a Release's inputs.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use super::socket;
use crate::model::value::{Secrets, Value};
use crate::sys::files::symlink;

/// How the file name of each link starts.
pub const POST_RENDERER_PREFIX: &str = "post-render-";
/// Where links lie, from the folder in which the engine starts every plugin.
const FOLDER: &str = ".inlay";

/// A name that changes whenever what the post-renderer does may change, and is the same on every machine.
pub(super) struct LinkName {
    /// The link's file name, which tells nothing of any secret.
    pub file: String,
    /// The path for Pulumi, with the marks of the inputs. It is unknown if any of them is.
    pub path: Value,
}

impl LinkName {
    pub(super) fn of(inputs: &Value) -> Self {
        let digest = |secrets| Sha256::digest(inputs.to_json(secrets).to_string());
        let file = format!("{POST_RENDERER_PREFIX}{}", hex::encode(&digest(Secrets::Redact)[..12]));
        let marks = inputs.marks_within();
        // Guesses could be checked against a digest of a secret, so that must be in no file name and no
        // message. It is spelled in separators, which lead to the same file and which Helm cleans away.
        let mut separators = String::new();
        if marks.secret {
            for byte in &digest(Secrets::Expose)[..8] {
                separators.extend((0..8).map(|bit| if byte >> bit & 1 == 1 { "./" } else { "/" }));
            }
        }
        let known = !inputs.contains(&Value::is_unknown);
        let path = if known { format!("{FOLDER}/{separators}{file}").into() } else { Value::unknown() };
        Self { file, path: path.marked(&marks) }
    }
}

/// The link beside `link` that leads to the socket of the process which made it.
pub(super) fn socket_pointer(link: &Path) -> PathBuf {
    link.with_extension("socket")
}

/// A link on disk. It is removed when this is dropped.
pub(super) struct Link(PathBuf);

impl Link {
    pub(super) fn create(file: &str, socket: &Path) -> anyhow::Result<Self> {
        let folder = Path::new(FOLDER);
        let path = folder.join(file);
        // Its secret settings may differ from this run's, so Helm must not be sent to the wrong one.
        let is_taken = std::fs::read_link(socket_pointer(&path)).is_ok_and(|it| it != socket && socket::is_served(&it));
        ensure!(!is_taken, "another update of this stack is running in the same folder");
        let create = || {
            std::fs::create_dir_all(folder)?;
            let ignore = folder.join(".gitignore");
            // A full disk leaves it empty.
            if !ignore.metadata().is_ok_and(|file| file.len() > 0) {
                std::fs::write(ignore, format!("/.gitignore\n/{POST_RENDERER_PREFIX}*\n"))?;
            }
            let link = Self(path);
            link.remove();
            symlink(socket, socket_pointer(&link.0))?;
            symlink(std::env::current_exe()?.canonicalize()?, &link.0)?;
            std::io::Result::Ok(link)
        };
        create().with_context(|| format!("cannot write to `{FOLDER}` in the program's folder"))
    }

    fn remove(&self) {
        for path in [&self.0, &socket_pointer(&self.0)] {
            let _ = std::fs::remove_file(path);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Removes the links and sockets of plugins that were killed.
pub(super) fn remove_abandoned() {
    let entries = std::fs::read_dir(FOLDER).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(POST_RENDERER_PREFIX));
    let abandoned = ours.filter_map(|entry| {
        let link = entry.path().with_extension("");
        let socket = std::fs::read_link(socket_pointer(&link)).ok()?;
        socket::is_abandoned(&socket).then_some((link, socket))
    });
    // Several links share a socket, so all are found before any is removed.
    for (link, socket) in abandoned.collect::<Vec<_>>() {
        Link(link).remove();
        socket::remove(&socket);
    }
}
