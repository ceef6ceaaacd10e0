//! Macros in place of the standard ones, which print nothing in a pack: `use inlay_sdk::print::println;`.

pub use crate::{__println as eprintln, __println as println};

/// Shows the user a line, as [`log`](crate::log) does.
#[doc(hidden)]
#[macro_export]
macro_rules! __println {
    () => { $crate::log("") };
    ($($argument:tt)+) => { $crate::log(format_args!($($argument)+)) };
}
