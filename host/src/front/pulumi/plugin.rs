//! The life of inlay's own plugin processes.
//!
//! The engine starts each plugin as the leader of a process group. To end it, it sends that group SIGINT,
//! and SIGKILL only if the leader is still there five seconds later.

use std::io::Write;
use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;

use super::wire::proto::PluginInfo;
use crate::base::terminal;
use crate::report::{Event, Line, Summary};
use crate::sys::{descendants, process, signals};

/// The `error` of a report on a run that the plugin did not see to its end.
pub const ENDED_EARLY: &str = "the run ended early";

/// What each of inlay's plugins says of itself.
pub fn info() -> PluginInfo {
    PluginInfo { version: env!("CARGO_PKG_VERSION").to_owned() }
}

/// Listens on a free loopback port.
pub async fn listen() -> anyhow::Result<(u16, TcpIncoming)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on loopback")?;
    Ok((listener.local_addr()?.port(), TcpIncoming::from(listener).with_nodelay(Some(true))))
}

/// Why a plugin stops serving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// By a signal.
    Asked,
    /// The engine is gone, so nobody else will end the group.
    Orphaned,
}

/// Tells the engine the port, and runs `server` until the plugin is to end. By then its group has had one SIGINT.
pub async fn serve(
    port: u16,
    server: impl Future<Output = Result<(), tonic::transport::Error>>,
) -> anyhow::Result<Ending> {
    let (mut interrupt, mut terminate) = (signals::interrupts()?, signals::terminations()?);
    // An engine that died before this was asked has closed the pipe, so the next line fails.
    let parent = process::parent_id();
    writeln!(std::io::stdout(), "{port}").context("cannot tell the engine the port")?;
    let orphaned = async {
        while process::parent_id() == parent {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    let ending = tokio::select! {
        _ = interrupt.recv() => return Ok(Ending::Asked),
        _ = terminate.recv() => Ok(Ending::Asked),
        () = orphaned => Ok(Ending::Orphaned),
        served = server => served.map(|()| Ending::Asked).context("the gRPC server failed"),
    };
    descendants::interrupt();
    ending
}

/// Tells of a report that could not be written, once the engine no longer listens.
pub fn tell_failures(summary: Option<Summary>) {
    for event in summary.iter().flat_map(|summary| &summary.events).filter(|event| matches!(event, Event::Failed(_))) {
        terminal::tell(&format!("inlay: {}", Line::of(event).text));
    }
}
