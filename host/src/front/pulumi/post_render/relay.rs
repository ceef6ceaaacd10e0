//! The binary as Helm starts it.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, anyhow};

use super::link::socket_pointer;
use crate::sys::socket::BlockingStream;

/// Acts as the post-renderer `link`: passes standard input to the plugin process, and prints its answer.
pub fn relay(link: &Path) -> anyhow::Result<()> {
    let manifests = std::io::read_to_string(std::io::stdin()).context("cannot read the manifests")?;
    let stream = std::fs::read_link(socket_pointer(link))
        .and_then(BlockingStream::connect)
        .context("this post-renderer works only during the Pulumi run that made it")?;
    let answer = ask(stream, link, &manifests).ok().context("inlay's plugin ended before it answered")?;
    let mut stdout = std::io::stdout();
    stdout.write_all(answer.map_err(|cause| anyhow!("inlay: {cause}"))?.as_bytes())?;
    Ok(stdout.flush()?)
}

fn ask(mut stream: BlockingStream, link: &Path, manifests: &str) -> anyhow::Result<Result<String, String>> {
    write!(stream, "{}\n{manifests}", link.file_name().unwrap_or_default().display())?;
    stream.shutdown(std::net::Shutdown::Write)?;
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer)?;
    Ok(serde_json::from_slice(&answer)?)
}
