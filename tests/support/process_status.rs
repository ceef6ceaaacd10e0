//! What Linux says of a process, by its id. Of one that has ended it says nothing.

/// The id of its parent.
pub fn parent(id: u32) -> Option<u32> {
    field(id, "PPid:")?.try_into().ok()
}

/// The most bytes that it has had resident.
pub fn peak_memory(id: u32) -> Option<usize> {
    Some(field(id, "VmHWM:")? << 10)
}

/// The bytes that it has resident, less the pages of files, which processes share and the system can drop.
pub fn own_memory(id: u32) -> Option<usize> {
    Some(field(id, "RssAnon:")? << 10)
}

fn field(id: u32, key: &str) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(key))?.trim().trim_end_matches(" kB").parse().ok()
}
