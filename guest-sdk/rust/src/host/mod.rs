//! The interface in `wit/`: real imports in a component, and the host's own code under `cargo test`.

#[cfg(target_arch = "wasm32")]
mod component;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod native;

use std::cell::RefCell;
use std::rc::Rc;

#[cfg(target_arch = "wasm32")]
use component as backend;
#[cfg(not(target_arch = "wasm32"))]
use native as backend;

pub use backend::Kind;
pub(crate) use backend::{Output, Target, Value};

thread_local! {
    /// The target of the call under way, so that `Outputs::new` needs no argument.
    static TARGET: RefCell<Option<Rc<Target>>> = const { RefCell::new(None) };
}

pub(crate) fn enter(target: Target) {
    TARGET.set(Some(Rc::new(target)));
}

pub(crate) fn target() -> Rc<Target> {
    TARGET.with_borrow(Clone::clone).expect("resources and outputs exist only while a transform runs")
}

/// Shows the user a line, for debugging.
pub fn log(message: impl std::fmt::Display) {
    backend::log(&message.to_string());
}

/// Ends the call as failed.
pub(crate) fn fail(error: &crate::Error) -> ! {
    backend::fail(&format!("{error:#}"));
    unreachable!("the host ends the call")
}
