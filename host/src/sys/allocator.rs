//! Ending with an error and exit status 2 when memory runs out, where Rust would abort.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

#[cfg(not(target_os = "linux"))]
use std::alloc::System as Inner;
use std::alloc::{GlobalAlloc, Layout};

// Parsers and compilers make many small blocks on several threads, which takes glibc's allocator up to a third of a run.
#[cfg(target_os = "linux")]
use mimalloc::MiMalloc as Inner;

const MESSAGE: &[u8] = b"error: out of memory\n  = hint: give inlay less input at a time, or raise `ulimit -v`\n";

/// An allocator that ends the process where the inner one fails.
pub struct OrExit;

// SAFETY: each call goes to the inner allocator unchanged, and nothing unwinds.
unsafe impl GlobalAlloc for OrExit {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { Inner.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { Inner.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { Inner.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { Inner.dealloc(block, layout) }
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
