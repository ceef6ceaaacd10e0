//! Compiled packs, kept between runs.
//!
//! An entry is native code, so it is loaded only from a folder that nobody else can write to, and
//! only if its checksum holds. Whatever goes wrong here, the pack is simply compiled again.

use std::hash::{Hash, Hasher};
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::file::PackFile;
use crate::base::terminal::{printable, tell};
use crate::cache::{self, Shelf};
use crate::sys::files::only_this_user_can_write;

/// A pack of this many bytes takes seconds to compile. Those that hold an interpreter are larger.
const SLOW_BYTES: usize = 2 << 20;
const CHECKSUM_BYTES: usize = 32;
const REMINDER_INTERVAL: Duration = Duration::from_secs(10);

/// The pack as native code: from the cache, or else compiled and put there.
pub(super) fn compile(engine: &Engine, label: &str, file: &PackFile) -> wasmtime::Result<Component> {
    let Some(folder) = Shelf::Compiled.folder() else {
        tracing::debug!("no cache that only this user can write to");
        return compile_anew(engine, label, file);
    };
    let name = entry_name(engine, file);
    if let Some(component) = load(engine, &folder, &name) {
        tracing::debug!(pack = label, entry = ?folder.join(&name), "cache hit");
        return Ok(component);
    }
    tracing::debug!(pack = label, entry = ?folder.join(&name), "cache miss");
    let component = compile_anew(engine, label, file)?;
    // A full or read-only disk costs only the next run's time.
    if let Err(error) = store(&component, &folder, &name) {
        tracing::debug!(pack = label, %error, "cannot write to the cache");
    }
    Ok(component)
}

/// Native code fits only an engine of the same version and settings, so those are part of the name.
fn entry_name(engine: &Engine, file: &PackFile) -> String {
    let mut settings = std::hash::DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    format!("{}-{:016x}", file.digest(), settings.finish())
}

fn compile_anew(engine: &Engine, label: &str, file: &PackFile) -> wasmtime::Result<Component> {
    let started = Instant::now();
    let component = with_progress(label, file, || Component::from_binary(engine, file.bytes()))?;
    tracing::debug!(pack = label, bytes = file.bytes().len(), elapsed = ?started.elapsed(), "compiled a pack");
    Ok(component)
}

/// Says that a large pack is being compiled, and at intervals that this goes on.
fn with_progress<T>(label: &str, file: &PackFile, compile: impl FnOnce() -> T) -> T {
    if file.bytes().len() < SLOW_BYTES {
        return compile();
    }
    let label = printable(label);
    let size = bytesize::ByteSize(file.bytes().len() as u64);
    let start = Instant::now();
    tell(&format!("Compiling `{label}` ({size}) for this machine; later runs use the cache"));
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(REMINDER_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                tell(&format!("Still compiling `{label}` ({}s)", start.elapsed().as_secs()));
            }
        });
        // Dropping the sender ends the reminders, even if `compile` panics.
        let _working = working;
        compile()
    })
}

/// Covers the name too, so that one pack's entry cannot stand in for another's.
fn checksum(name: &str, mut code: impl Read) -> std::io::Result<[u8; CHECKSUM_BYTES]> {
    let mut digest = Sha256::new_with_prefix(name);
    std::io::copy(&mut code, &mut digest)?;
    Ok(digest.finalize().into())
}

/// An entry is mapped, so that only what a pack uses of it takes memory.
#[allow(unsafe_code)]
fn load(engine: &Engine, folder: &Path, name: &str) -> Option<Component> {
    let path = folder.join(name);
    let mut file = cache::open(&path)?;
    let metadata = file.metadata().ok()?;
    if !only_this_user_can_write(&metadata) {
        return None;
    }
    let code_bytes = metadata.len().checked_sub(CHECKSUM_BYTES as u64)?;
    let computed = checksum(name, BufReader::with_capacity(64 << 10, (&file).take(code_bytes))).ok()?;
    let mut recorded = [0; CHECKSUM_BYTES];
    file.read_exact(&mut recorded).ok()?;
    if computed != recorded {
        return None;
    }
    // SAFETY: only this user can have written these bytes, and they are whole, so they came from `store`, which
    // replaces an entry and never changes one.
    unsafe {
        match Component::deserialize_file(engine, &path) {
            Ok(component) => Some(component),
            // A file system that runs no code refuses the mapping, but a copy in memory can run.
            Err(_) => Component::deserialize(engine, std::fs::read(&path).ok()?).ok(),
        }
    }
}

/// An entry is the native code and then its checksum.
fn store(component: &Component, folder: &Path, name: &str) -> anyhow::Result<()> {
    let code = component.serialize()?;
    cache::store(&folder.join(name), |entry| {
        entry.write_all(&code)?;
        entry.write_all(&checksum(name, code.as_slice())?)
    })?;
    Ok(())
}
