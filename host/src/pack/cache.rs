//! Compiled packs, kept between runs.
//!
//! An entry is native code, so it is loaded only from a folder that nobody else can write to, and
//! only if its checksum holds. Whatever goes wrong here, the pack is simply compiled again.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::PackFile;
use crate::base::terminal::{printable, tell};
use crate::sys::files::{create_private_folder, only_this_user_can_write};
use crate::sys::whole_file::{self, Access};

/// A pack of this many bytes takes seconds to compile. Those that hold an interpreter are larger.
const SLOW_BYTES: usize = 2 << 20;
const CHECKSUM_BYTES: usize = 32;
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
    create_private_folder(&folder).ok()?;
    only_this_user_can_write(&std::fs::metadata(&folder).ok()?).then_some(folder)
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
    let mut file = File::open(&path).ok()?;
    let code_bytes = file.metadata().ok().filter(only_this_user_can_write)?.len().checked_sub(CHECKSUM_BYTES as u64)?;
    let computed = checksum(name, BufReader::with_capacity(64 << 10, (&file).take(code_bytes))).ok()?;
    let mut recorded = [0; CHECKSUM_BYTES];
    file.read_exact(&mut recorded).ok()?;
    if computed != recorded {
        return None;
    }
    // SAFETY: only this user can have written these bytes, and they are whole, so they came from `store`, which
    // replaces an entry and never changes one. The second way is for a file system that runs no code.
    unsafe {
        let copied = || Component::deserialize(engine, std::fs::read(&path).ok()?).ok();
        Component::deserialize_file(engine, &path).ok().or_else(copied)
    }
}

fn store(component: &Component, folder: &Path, name: &str) -> anyhow::Result<()> {
    let code = component.serialize()?;
    let fill = |entry: &mut dyn Write| entry.write_all(&code).and_then(|()| entry.write_all(&checksum(name, &*code)?));
    Ok(whole_file::write(&folder.join(name), Access::Private, fill)?)
}
