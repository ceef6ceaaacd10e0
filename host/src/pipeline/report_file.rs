//! The file that `INLAY_REPORT` names.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value as Json;

use super::Report;
use crate::whole_file::{self, folder_of};

/// How many links in a row are followed.
const MAX_LINKS: usize = 40;
/// How often, and how many times, to try for the lock on the report's folder.
const LOCK_ATTEMPTS: (Duration, usize) = (Duration::from_millis(20), 500);

/// Removes an earlier run's report, which would pass for this one's if this one is killed.
pub(super) fn remove(file: &Path) {
    // Whatever stops this stops `write` too, which says so.
    let _ = replaceable(file).map(std::fs::remove_file);
}

/// Whether the folder of `file` takes a new file now.
pub(super) fn probe(file: &Path) -> io::Result<()> {
    replaceable(file).map_or(Ok(()), |file| tempfile::tempfile_in(folder_of(&file)).map(drop))
}

/// Replaces `file` whole. If it holds a report on the same run, from another way in, the two are joined.
pub(super) fn write(file: &Path, report: &Report) -> io::Result<()> {
    let Some(file) = replaceable(file) else {
        let mut device = BufWriter::new(File::create(file)?);
        return report.write(&mut device).and_then(|()| device.flush());
    };
    let Some(run) = &report.run else { return whole_file::write(&file, |fresh| report.write(fresh)) };
    let _lock = lock(folder_of(&file))?;
    let earlier = std::fs::read_to_string(&file).ok().filter(|text| text.contains(&format!("\n  \"run\": \"{run}\"")));
    let Some(earlier) = earlier else { return whole_file::write(&file, |fresh| report.write(fresh)) };
    let joined = join(serde_json::from_str(&earlier)?, serde_json::from_str(&report.to_json())?);
    whole_file::write(&file, |fresh| writeln!(fresh, "{joined:#}"))
}

/// Where `file` leads, unless that is a device or a pipe, such as `/dev/stderr`, which is only written to.
fn replaceable(file: &Path) -> Option<PathBuf> {
    let mut file = file.to_owned();
    for _ in 0..MAX_LINKS {
        match file.symlink_metadata() {
            Ok(found) if found.is_symlink() && !file.starts_with("/dev") && !file.starts_with("/proc") => {
                file = folder_of(&file).join(file.read_link().ok()?);
            }
            Ok(found) if !found.is_file() => return None,
            _ => return Some(file),
        }
    }
    None
}

/// Where a folder cannot be locked, the worst is that one of two reports is lost. The wait has an
/// end, since the holder may be waiting for this run, as in `flock . pulumi up`.
fn lock(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    let (pause, attempts) = LOCK_ATTEMPTS;
    for _ in 0..attempts {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            _ => break,
        }
    }
    Ok(folder)
}

/// Lists are put end to end, and a resource that both reports have becomes one entry.
fn join(mut earlier: Json, mut later: Json) -> Json {
    let changed = later["changes"].as_array().is_some_and(|changes| !changes.is_empty());
    for (key, value) in later.as_object_mut().map(std::mem::take).unwrap_or_default() {
        match (&mut earlier[&key], value) {
            (Json::Array(all), Json::Array(more)) if key == "resources" => {
                let mut by_urn: indexmap::IndexMap<_, _> =
                    all.drain(..).map(|it| (it["urn"].to_string(), it)).collect();
                for resource in more {
                    let entry = by_urn.entry(resource["urn"].to_string()).or_default();
                    *entry = if entry.is_null() { resource } else { join(entry.take(), resource) };
                }
                all.extend(by_urn.into_values());
            }
            (Json::Array(all), Json::Array(more)) => all.extend(more),
            (kept, value) if changed || kept.is_null() => *kept = value,
            _ => {}
        }
    }
    earlier
}
