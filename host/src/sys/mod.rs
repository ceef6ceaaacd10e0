//! All that is specific to an operating system.

pub mod allocator;
pub mod descendants;
pub mod whole_file;
