//! Compiled packs, kept between runs.
//!
//! A pack's first run compiles it quickly, since that may be its only one. Its second run optimises it for all that follow.
//!
//! An entry is native code, so it is loaded only from a folder that nobody else can write to, and
//! only if its checksum holds. Whatever goes wrong here, the pack is simply compiled again.

use std::hash::{Hash, Hasher};
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3;

use super::engine::{self, Compiler};
use super::file::PackFile;
use crate::base::terminal::{printable, tell};
use crate::cache::{self, Shelf};
use crate::sys::files::only_this_user_can_write;

/// A pack of this many bytes takes seconds to compile. Those that hold an interpreter are larger.
const SLOW_BYTES: usize = 2 << 20;
const CHECKSUM_BYTES: usize = 16;
const REMINDER_INTERVAL: Duration = Duration::from_secs(10);

/// Why a pack is loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// For a run. One that finds the quick build of an earlier run makes the optimised build.
    Running,
    /// For its author, who is about to change it again. The quick build will do.
    Authoring,
}

/// The pack as native code: from the cache, or else compiled and put there.
pub(super) fn compile(label: &str, file: &PackFile, purpose: Purpose) -> wasmtime::Result<Component> {
    let folder = Shelf::Compiled.folder();
    let cached = |compiler| {
        let engine = engine::shared(compiler).ok()?;
        let (folder, name) = (folder.as_ref()?, entry_name(engine, file));
        let component = load(engine, folder, &name)?;
        tracing::debug!(pack = label, entry = ?folder.join(name), "cache hit");
        Some(component)
    };
    if let Some(optimised) = cached(Compiler::Optimising) {
        return Ok(optimised);
    }
    let anew = |compiler| compile_and_store(compiler, label, file, folder.as_deref());
    match cached(Compiler::Quick) {
        Some(quick) if purpose == Purpose::Authoring => Ok(quick),
        Some(_) => anew(Compiler::Optimising),
        // The quick compiler lacks some of WebAssembly's features, and some processors.
        None => anew(Compiler::Quick).or_else(|_| anew(Compiler::Optimising)),
    }
}

fn compile_and_store(
    compiler: Compiler,
    label: &str,
    file: &PackFile,
    folder: Option<&Path>,
) -> wasmtime::Result<Component> {
    let (engine, started) = (engine::shared(compiler)?, Instant::now());
    tracing::debug!(pack = label, ?compiler, has_cache = folder.is_some(), "cache miss");
    let component = with_progress(label, file, || Component::from_binary(engine, file.bytes()))?;
    tracing::debug!(pack = label, bytes = file.bytes().len(), elapsed = ?started.elapsed(), "compiled a pack");
    // A full or read-only disk costs only the next run's time.
    if let Some(Err(error)) = folder.map(|folder| store(&component, folder, &entry_name(engine, file))) {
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
///
/// It only has to show damage: whoever can write an entry can write its checksum too, of any kind.
fn checksum(name: &str, mut code: impl Read) -> std::io::Result<[u8; CHECKSUM_BYTES]> {
    let mut digest = Xxh3::new();
    digest.update(name.as_bytes());
    std::io::copy(&mut code, &mut digest)?;
    Ok(digest.digest128().to_le_bytes())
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
