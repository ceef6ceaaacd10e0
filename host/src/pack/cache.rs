//! Compiled packs, kept between runs.
//!
//! An entry is native code, so it is loaded only from a folder that nobody else can write to, and
//! only if its checksum holds. Whatever goes wrong here, the pack is simply compiled again.

use std::fs::DirBuilder;
use std::hash::{Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::PackFile;
use crate::terminal::{printable, tell};

/// A pack of this many bytes takes seconds to compile. Those that hold an interpreter are larger.
const SLOW_BYTES: usize = 2 << 20;
const REMINDER_INTERVAL: Duration = Duration::from_secs(10);

/// The pack as native code: from the cache, or else compiled and put there.
pub(super) fn compile(engine: &Engine, label: &str, file: &PackFile) -> wasmtime::Result<Component> {
    let mut settings = std::hash::DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let name = format!("{}-{:016x}", file.digest, settings.finish());
    let folder = private_folder();
    if let Some(component) = folder.as_ref().and_then(|folder| load(engine, folder, &name)) {
        return Ok(component);
    }
    let component = with_progress(label, file, || Component::from_binary(engine, &file.bytes))?;
    if let Some(folder) = &folder {
        // A full or read-only disk costs only the next run's time.
        let _ = store(&component, folder, &name);
    }
    Ok(component)
}

/// Says that a large pack is being compiled, and at intervals that this goes on.
fn with_progress<T>(label: &str, file: &PackFile, compile: impl FnOnce() -> T) -> T {
    if file.bytes.len() < SLOW_BYTES {
        return compile();
    }
    let (label, size, start) = (printable(label), bytesize::ByteSize(file.bytes.len() as u64), Instant::now());
    tell(&format!("Compiling `{label}` ({size}) for this machine; later runs use the cache"));
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(REMINDER_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                tell(&format!("Still compiling `{label}` ({}s)", start.elapsed().as_secs()));
            }
        });
        let _working = working;
        compile()
    })
}

fn private_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = variable("INLAY_CACHE_DIR").or_else(|| Some(user_cache()?.join("inlay")))?.join("compiled");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    is_ours(&std::fs::metadata(&folder).ok()?).then_some(folder)
}

fn is_ours(metadata: &std::fs::Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// Covers the name too, so that one pack's entry cannot stand in for another's.
fn checksum(name: &str, code: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(name).chain_update(code).finalize().into()
}

#[allow(unsafe_code)]
fn load(engine: &Engine, folder: &Path, name: &str) -> Option<Component> {
    let mut file =
        std::fs::File::open(folder.join(name)).ok().filter(|file| file.metadata().is_ok_and(|it| is_ours(&it)))?;
    let mut entry = Vec::new();
    std::io::Read::read_to_end(&mut file, &mut entry).ok()?;
    let (code, recorded) = entry.split_last_chunk()?;
    if checksum(name, code) != *recorded {
        return None;
    }
    // SAFETY: only this user can have written these bytes, and they are whole, so they came from `store`.
    unsafe { Component::deserialize(engine, code) }.ok()
}

fn store(component: &Component, folder: &Path, name: &str) -> anyhow::Result<()> {
    let code = component.serialize()?;
    let fill = |entry: &mut dyn Write| entry.write_all(&code).and_then(|()| entry.write_all(&checksum(name, &code)));
    Ok(crate::whole_file::write(&folder.join(name), fill)?)
}
