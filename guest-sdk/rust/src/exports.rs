//! The component's exports: how the host's calls reach the author's pack.

#![allow(unsafe_code, reason = "generated exports, and the link to the `pack!` macro")]

use crate::host::component::{self, Guest, Output, Target, Value, fail};
use crate::pack::Pack;

unsafe extern "Rust" {
    safe fn __inlay_pack() -> Pack;
}

/// The standard library has an earlier release of this allocator, which starts by growing the memory.
#[cfg(feature = "initial-heap")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// The author's pack, with panics routed to the user.
fn pack() -> Pack {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line()));
        let message = panic.payload_as_str().unwrap_or("no message");
        fail(&format!("panicked{}: {message}", place.unwrap_or_default()));
    }));
    __inlay_pack()
}

struct Exports;

impl Guest for Exports {
    fn describe() -> String {
        pack().describe().to_string()
    }

    fn transform(name: String, target: Target, settings: Value) -> Result<Vec<Output>, String> {
        pack().run(&name, target, settings)
    }
}

component::export!(Exports with_types_in component);
