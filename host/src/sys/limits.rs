//! The limits that `ulimit` sets on the process.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};

/// The bytes of address space that `ulimit -v` leaves the process, if it sets a limit.
pub fn address_space_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| getrlimit(Resource::As).current);
    *LIMIT
}
