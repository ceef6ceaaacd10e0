//! The interface in `wit/`: real imports in a component, and the host's own code under `cargo test`.

#[cfg(target_arch = "wasm32")]
pub(crate) mod component;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod native;

use std::cell::RefCell;
use std::rc::Rc;

#[cfg(target_arch = "wasm32")]
use component as backend;
#[cfg(not(target_arch = "wasm32"))]
use native as backend;

pub(crate) use backend::{Output, Target, Value};

use crate::kind::Kind;

/// A value of the host's that can be cloned. The host lets go of it when the last clone is dropped.
pub(crate) type Handle = Rc<Value>;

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

/// What `value` is. Each backend has its own type for the answer, which is no part of the SDK's API.
pub(crate) fn kind(value: &Value) -> Kind {
    match value.kind() {
        backend::Kind::Absent => Kind::Absent,
        backend::Kind::Null => Kind::Null,
        backend::Kind::Boolean => Kind::Boolean,
        backend::Kind::Number => Kind::Number,
        backend::Kind::Text => Kind::Text,
        backend::Kind::Sequence => Kind::Sequence,
        backend::Kind::Mapping => Kind::Mapping,
        backend::Kind::Opaque => Kind::Opaque,
        backend::Kind::Unknown => Kind::Unknown,
        backend::Kind::Withheld => Kind::Withheld,
    }
}

/// Shows the user a line, for debugging.
pub fn log(message: impl std::fmt::Display) {
    backend::log(&message.to_string());
}

/// Ends the call as failed.
pub(crate) fn fail(error: &anyhow::Error) -> ! {
    backend::fail(&format!("{error:#}"));
    unreachable!("the host ends the call")
}
