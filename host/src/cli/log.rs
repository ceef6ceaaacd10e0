//! The debug log, which `INLAY_LOG` switches on.
//!
//! It names steps, packs and types, and counts things. It never holds a value or a setting.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Writes inlay's own events to standard error. Those of libraries are left out, since they may quote what they carry.
pub(super) fn start() {
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(own_events)
        .init();
}
