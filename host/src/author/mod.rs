//! A pack author's loop: making a pack, building it, looking inside it and testing it.

mod build;
pub mod cases;
mod inspect;
mod recipe;
mod replace;
mod scaffold;
mod subject;
mod templates;

pub use self::build::Sources;
pub use self::recipe::Language;
use self::replace::replace_file;
pub use self::scaffold::create;
pub use self::subject::Subject;
