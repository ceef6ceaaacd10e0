//! Output-aware values, the paths into them and the edits to them.
//!
//! At any depth a [`Value`] may be unknown, be secret and carry dependencies. A mark on a container
//! holds for everything inside it. Values are immutable and share structure, so "untouched" is a
//! pointer comparison ([`Value::is`]) and a way in can write an untouched value back as it came.
//!
//! `limits`, `marks`, `path` and `pattern` know nothing of values. `data` defines [`Value`], and `compare`,
//! `json` and `diff` read one. `select` finds the places that a pattern names, `edit` lists what can be done at
//! them, and `editor` does it, with `overwrite` and `removed` seeing to it that no mark is lost. `filter` and
//! `lookup` keep many edits from each going through one long list, by way of `item_index`, and `key_order` does the
//! same for a large map. What they know is kept `by_path`. `merge` breaks a merge down into simple changes, by the
//! keys that `merge_key` describes, and `in_a_row` looks for items that a list may hold already.
//!
//! A path can step into a file that is held as text: `embedded` finds places there, and `file_editor` edits them.
//!
//! The caller drives. It parses a [`Pattern`], asks an [`Editor`] for the [`Selection`], applies an [`Edit`] to
//! that, and after the last edit calls [`Editor::finish`]. An edit with nothing to act on leaves a [`Remark`].
//! One that does not fit is an [`EditError`], which tells nothing of a secret. It may leave the editor's copy
//! half edited, but the value that the editor started from never changes.

mod by_path;
mod compare;
mod data;
mod diff;
mod edit;
mod editor;
mod embedded;
mod file_editor;
mod filter;
mod followed;
mod in_a_row;
mod item_index;
mod json;
mod key_order;
mod limits;
mod lookup;
mod marks;
mod merge;
mod merge_key;
mod overwrite;
mod path;
mod pattern;
mod removed;
mod select;

pub use compare::Truth;
pub use data::{Data, Map, Opaque, Source, Value};
pub use diff::{Change, diff, shared_ends};
pub use edit::{Edit, EditError, End, Expense, Influence, Remark, Winner};
pub use editor::Editor;
pub use embedded::{EmbeddedFiles, Found, NoEmbeddedFiles, Search, split_at_file};
pub use file_editor::{EditedFile, FileEditor};
pub use followed::Followed;
pub use json::{BRIEF_CHARACTERS, CUT, OPAQUE_MARKER, SECRET_MARKER, Secrets, UNKNOWN_MARKER};
pub use limits::{MAX_DEPTH, MAX_PATHS_BYTES};
pub use marks::Marks;
pub use merge_key::{Alternatives, KeyField, MergeKey, MergeKeys};
pub use path::{Path, Segment};
pub use pattern::{Anchor, Format, Pattern, PatternError, Selector};
pub use select::{Place, Reach, Selection};
pub use serde_json::Number;
