//! All that is specific to an operating system. Linux and macOS are supported.
//!
//! No other folder names a system call, a signal, a file mode or a path such as `/proc`. Each file here is one topic,
//! and knows nothing of packs or resources. Errors are plain [`std::io::Error`]s, to which the caller adds what it was
//! doing. Where only Linux offers something, the function says what happens elsewhere.

pub mod allocator;
pub mod clock;
pub mod descendants;
pub mod files;
pub mod limits;
pub mod memory_file;
pub mod process;
pub mod signals;
pub mod socket;
pub mod streams;
pub mod whole_file;
