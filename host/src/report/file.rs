//! The file that `INLAY_REPORT` names.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::{Failure, Report};
use crate::sys::files::{folder_of, is_device_path};
use crate::sys::whole_file::{self, Access};

/// How often, and how many times, to try for the lock on the report's folder.
const LOCK_ATTEMPTS: (Duration, usize) = (Duration::from_millis(20), 500);

/// Where a run is to write its report.
pub(super) struct ReportFile {
    pub path: PathBuf,
    /// The id of the run, if other processes report on it too.
    pub run: Option<String>,
}

impl ReportFile {
    /// Fails if a report could not be written now.
    pub(super) fn probe(&self) -> Result<(), Failure> {
        let probed = match Place::of(&self.path) {
            Place::Own => tempfile::tempfile_in(folder_of(&self.path)).map(drop),
            Place::Linked => File::options().append(true).create(true).open(&self.path).map(drop),
            Place::Stream => Ok(()),
        };
        probed.map_err(|error| self.unwritable(&error))
    }

    pub(super) fn write(&self, report: &mut Report) -> Result<(), Failure> {
        report.run.clone_from(&self.run);
        write(&self.path, report).map_err(|error| self.unwritable(&error))
    }

    fn unwritable(&self, error: &io::Error) -> Failure {
        Failure::Other(format!("cannot write the report `{}`: {error}", self.path.display()))
    }
}

/// What stands at a report's path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// A file or nothing, which is replaced whole.
    Own,
    /// A link to a file. That keeps its owner and its mode, and its folder may be closed to us.
    Linked,
    /// A device or a pipe, such as `/dev/stderr`.
    Stream,
}

impl Place {
    fn of(file: &Path) -> Self {
        let is_device = is_device_path(file);
        match file.symlink_metadata() {
            Ok(found) if found.is_symlink() && !is_device && (file.is_file() || !file.exists()) => Self::Linked,
            Ok(found) if !found.is_file() => Self::Stream,
            _ => Self::Own,
        }
    }
}

pub(super) fn remove(file: &Path) {
    // Whatever stops this stops `write` too, which says so.
    let _ = match Place::of(file) {
        Place::Own => std::fs::remove_file(file),
        Place::Linked => File::create(file).map(drop),
        Place::Stream => Ok(()),
    };
}

/// Writes `report`. If the file holds one on the same run, from another way in, the two are joined.
fn write(file: &Path, report: &Report) -> io::Result<()> {
    let (Some(run), Place::Own | Place::Linked) = (&report.run, Place::of(file)) else {
        return put(file, |fresh| report.write(fresh));
    };
    let _lock = lock(folder_of(file))?;
    let earlier = std::fs::read_to_string(file).ok().filter(|text| text.contains(&format!("\n  \"run\": \"{run}\"")));
    let Some(earlier) = earlier else { return put(file, |fresh| report.write(fresh)) };
    let joined = join(serde_json::from_str(&earlier)?, serde_json::from_str(&report.to_json())?);
    put(file, |fresh| writeln!(fresh, "{joined:#}"))
}

fn put(file: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if Place::of(file) == Place::Own {
        return whole_file::write(file, Access::Private, fill);
    }
    let written = File::create(file).map(BufWriter::new).and_then(|mut it| fill(&mut it).and_then(|()| it.flush()));
    written.inspect_err(|_| remove(file))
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

/// The reports on one run, as one.
pub fn joined<'a>(reports: impl Iterator<Item = &'a Report>) -> serde_json::Result<Json> {
    let all = reports.map(|report| serde_json::from_str(&report.to_json())).collect::<Result<Vec<_>, _>>()?;
    Ok(all.into_iter().reduce(join).unwrap_or_default())
}

/// Lists are put end to end, and a resource that both reports have becomes one entry.
fn join(mut earlier: Json, mut later: Json) -> Json {
    let changed = later["changes"].as_array().is_some_and(|changes| !changes.is_empty());
    for (key, value) in later.as_object_mut().map(std::mem::take).unwrap_or_default() {
        match (&mut earlier[&key], value) {
            (Json::Array(all), Json::Array(more)) if key == "resources" => {
                join_resources(all, more);
            }
            (Json::Array(all), Json::Array(more)) => all.extend(more),
            (kept, value) if changed || kept.is_null() => *kept = value,
            _ => {}
        }
    }
    earlier
}

fn join_resources(all: &mut Vec<Json>, more: Vec<Json>) {
    let mut joined = by_urn(std::mem::take(all));
    for (key, resource) in by_urn(more) {
        let entry = joined.entry(key).or_default();
        *entry = if entry.is_null() { resource } else { join(entry.take(), resource) };
    }
    all.extend(joined.into_values());
}

/// URNs that differ only in a secret read the same, so each comes with the number of its turn.
fn by_urn(resources: Vec<Json>) -> IndexMap<(String, usize), Json> {
    let (mut keyed, mut turns) = (IndexMap::new(), HashMap::new());
    for resource in resources {
        let urn = resource["urn"].to_string();
        let turn = turns.entry(urn.clone()).or_insert(0);
        *turn += 1;
        keyed.insert((urn, *turn), resource);
    }
    keyed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn resources_whose_urns_read_the_same_stay_apart() {
        let report = |notes: [&[&str]; 2]| json!({"resources": notes.map(|notes| json!({"urn": "[secret]", "changes": [], "notes": notes}))});
        assert_eq!(join(report([&["a"], &["b"]]), report([&["c"], &["d"]])), report([&["a", "c"], &["b", "d"]]));
    }
}
