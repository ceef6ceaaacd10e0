//! The component's imports and exports.

#![allow(unsafe_code, missing_docs, reason = "generated bindings, and the link to the `pack!` macro")]

wit_bindgen::generate!({ path: "wit", world: "pack" });

pub use self::inlay::pack::host::{Kind, fail, log};

unsafe extern "Rust" {
    safe fn __inlay_pack() -> crate::Pack;
}

/// The author's pack, with panics routed to the user.
fn pack() -> crate::Pack {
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

export!(Exports);
