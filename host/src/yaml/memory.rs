//! Refusing what would not fit under `ulimit -v`, while there is still memory to say where it is.

use super::fault::Fault;
use crate::sys::limits::address_space_limit;

/// The address space that one value takes on its way through a run, with the copies that are made of it.
const SPACE_PER_VALUE: u64 = 1024;
/// The same for one byte of input.
const SPACE_PER_BYTE: u64 = 4;

fn address_space() -> u64 {
    address_space_limit().unwrap_or(u64::MAX)
}

/// The largest input that there is room for. A buffer grows to the next power of two, so this is one.
pub(super) fn most_input_bytes() -> u64 {
    1 << (address_space() / SPACE_PER_BYTE).max(1 << 20).ilog2()
}

/// Whether a document that has this many `values` so far has room for another, which starts at `position`.
pub(super) fn check_room(values: usize, position: usize) -> Result<(), Fault> {
    if (values as u64) < address_space() / SPACE_PER_VALUE {
        return Ok(());
    }
    Err(Fault::new(position, "this document has more values than fit in the memory limit")
        .hint("split it into several documents, or raise `ulimit -v`"))
}
