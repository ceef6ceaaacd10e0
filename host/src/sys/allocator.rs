//! Ending with an error and exit status 2 when memory runs out, where Rust would abort.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

const MESSAGE: &[u8] = b"error: out of memory\n  = hint: give inlay less input at a time, or raise `ulimit -v`\n";

/// mimalloc, which ends the process where that fails.
///
/// Parsers and compilers make many small blocks on several threads, which takes glibc's allocator up to a third of a run.
/// Huge pages are turned off, since they would add 10 MB or more to every process.
pub struct OrExit;

// SAFETY: each call goes to mimalloc unchanged, and nothing unwinds.
unsafe impl GlobalAlloc for OrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline]
fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit() } else { block }
}

/// Allocates nothing, takes no lock and runs no handler, since any of those could be what ran out.
#[cold]
fn exit() -> ! {
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    let _ = rustix::io::write(std::io::stderr(), MESSAGE);
    _exit(2)
}
