//! The file that `INLAY_REPORT` names.

use std::io::{self, Write};
use std::path::Path;

use serde_json::Value as Json;

use super::Report;

/// Replaces `file` whole. If it holds a report on the same `run`, from another way in, the two are joined.
pub(super) fn write(file: &Path, report: &Report, run: Option<&str>) -> io::Result<()> {
    // A device or a pipe, such as `/dev/stderr`, is written to and never replaced.
    if file.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(file, report.to_json());
    }
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let lock = std::fs::File::open(folder)?;
    // Where a folder cannot be locked, the worst is that one of two reports is lost.
    let _ = lock.lock();
    let mut json = serde_json::to_value(report)?;
    if let Some(run) = run {
        let earlier = std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice::<Json>(&bytes).ok());
        json["run"] = run.into();
        if let Some(earlier) = earlier.filter(|earlier| earlier["run"] == run) {
            json = join(earlier, json);
        }
    }
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    fresh.write_all(format!("{json:#}\n").as_bytes())?;
    fresh.persist(file)?;
    Ok(())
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
