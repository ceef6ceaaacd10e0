//! A list of steps as it is written, in a file or in a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fill::fill;
use super::origin::{KEY, Origin};
use super::recognise::recognise;
use super::{NoScope, Scope};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Location, nearest};
use crate::model::value::{Data, Value};
use crate::yaml::Document;

/// The keys that make a file of steps an object, so that it can be a KRM function's configuration too.
const OBJECT_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// A top-level key that has no place in a file of steps.
fn stray_key(file: &Value) -> Option<&String> {
    let is_object = file.get("apiVersion").is_some() && file.get(KEY).is_some();
    let belongs = |key: &str| key == KEY || key.starts_with("x-") || is_object && OBJECT_KEYS.contains(&key);
    file.as_map()?.keys().find(|key| !belongs(key))
}

fn unknown_key(key: &str) -> Diagnostic {
    Diagnostic::new(format!("unknown key `{key}`"))
        .hint("the steps go under `transforms:`; a key that only holds anchors starts with `x-`")
}

/// A list of steps, with what is needed to point at a mistake in it and to find its packs.
#[derive(Clone)]
pub struct StepSource {
    pub(super) steps: Value,
    /// What the paths of packs are relative to.
    pub(super) folder: PathBuf,
    pub(super) origin: Origin,
}

impl StepSource {
    /// The `transforms:` of a file that has other keys too, such as `Pulumi.yaml`. It may have none.
    pub fn in_document(document: &Arc<Document>, folder: &Path, scope: &dyn Scope) -> Result<Self, Diagnostic> {
        Self::within(document, folder, scope, &Budget::for_steps())
    }

    fn within(document: &Arc<Document>, folder: &Path, scope: &dyn Scope, budget: &Budget) -> Result<Self, Diagnostic> {
        let top = Origin::top_of(document);
        let mut keys = document.value().as_map().into_iter().flat_map(|entries| entries.keys());
        if let Some(slip) = keys.find(|key| *key != KEY && !key.starts_with("x-") && nearest(key, [KEY]).is_some()) {
            let unknown = Diagnostic::new(format!("unknown key `{slip}`")).suggest(slip, [KEY]);
            return Err(top.join(slip.as_str()).blame_key(unknown));
        }
        let origin = top.join(KEY);
        let written = document.as_written(KEY).unwrap_or_else(|| Data::Null.into());
        Ok(Self {
            steps: fill(&recognise(&written, &origin)?, scope, budget, &origin)?,
            folder: folder.to_owned(),
            origin,
        })
    }

    /// A file that holds `transforms:` and nothing else, such as `inlay.yaml`.
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(file, &NoScope, &Budget::for_steps())
    }

    pub(super) fn read_with(file: &Path, scope: &dyn Scope, budget: &Budget) -> Result<Self, Diagnostic> {
        let document = Arc::new(Document::read(file)?);
        budget.spend(document.length()).map_err(|error| error.at(Location::new(document.name(), 1, 1)))?;
        let source = Self::within(&document, file.parent().unwrap_or(file), scope, budget)?;
        if let Some(other) = stray_key(document.value()) {
            return Err(unknown_key(other).at(document.locate_key(&[other.as_str().into()])));
        }
        if document.value().get(KEY).is_none() {
            let hint = "list the steps under a top-level key `transforms:`";
            return Err(Diagnostic::new("the file has no `transforms:`").hint(hint).at(document.locate(&[])));
        }
        Ok(source)
    }

    /// The `functionConfig` of a KRM function, read as a file of steps in the working folder.
    pub fn of_function_config(config: &Value) -> Result<Self, Diagnostic> {
        let hint = "list the steps under its key `transforms:`, beside `metadata:`";
        let missing = || Diagnostic::new("the `functionConfig` has no `transforms:`").hint(hint);
        let written = Self::of_value(config.get(KEY).ok_or_else(missing)?, Path::new(""))?;
        if let Some(other) = stray_key(config) {
            return Err(unknown_key(other));
        }
        Ok(Self { steps: fill(&written.steps, &NoScope, &Budget::for_steps(), &written.origin)?, ..written })
    }

    /// Steps that come from no file, with packs relative to `folder`.
    pub fn of_value(steps: &Value, folder: &Path) -> Result<Self, Diagnostic> {
        let origin = Origin::without_file();
        Ok(Self { steps: recognise(steps, &origin)?, folder: folder.to_owned(), origin })
    }
}
