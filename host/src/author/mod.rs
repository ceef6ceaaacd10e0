//! A pack author's loop: making a pack, building it, looking inside it and testing it.
//!
//! The command line drives. `inlay new` calls [`create`], which writes a teaching pack from the binary's templates.
//! `inlay build` finds the [`Sources`] in a folder, puts this binary's SDK beside them and runs their [`Language`]'s
//! toolchain. The result is loaded as a [`Subject`], which `inlay inspect` shows with [`inspect`] and on which
//! `inlay test` runs [`cases`]. A [`StepFile`] is a subject too, and a [`Target`] says which is meant.
//!
//! The first error ends a command, and a toolchain's own messages go straight to standard error. Each of the author's
//! files is replaced whole or not at all, and a component only by one that loads.

mod build;
pub mod cases;
pub mod inspect;
mod language;
mod publish;
mod replace;
mod scaffold;
mod step_file;
mod subject;
mod target;
mod templates;
mod toolchain;

pub use self::build::Sources;
pub use self::language::Language;
pub use self::publish::artifact_of;
use self::replace::replace_file;
pub use self::scaffold::create;
pub use self::step_file::StepFile;
pub use self::subject::Subject;
pub use self::target::Target;
pub use self::toolchain::BuildEnvironment;
