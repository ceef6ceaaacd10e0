//! The signals that this process receives.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

/// Makes a write beyond `ulimit -f` fail as one to a full disk does. By default its signal ends the process.
pub fn survive_file_size_limit() {
    // A handler, since children would inherit an order to ignore the signal.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

/// Listens for SIGINT, which from now on does not end the process.
pub fn interrupts() -> io::Result<Signal> {
    signal(SignalKind::interrupt())
}

/// Listens for SIGTERM, which from now on does not end the process.
pub fn terminations() -> io::Result<Signal> {
    signal(SignalKind::terminate())
}
