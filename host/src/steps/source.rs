//! A list of steps as it is written, in a file or in a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fill::fill;
use super::origin::{KEY, Origin};
use super::parameters::{self, Parameters};
use super::recognise::recognise;
use super::{NoScope, Scope};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Location, nearest};
use crate::model::Deployment;
use crate::model::value::{Data, Map, Value};
use crate::yaml::Document;

/// The keys that make a file of steps an object, so that it can be a KRM function's configuration too.
const OBJECT_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The top-level key that names the versions of inlay that may run a file's steps.
pub(super) const REQUIRES: &str = "requires";

/// Refuses a file that is for another version. That comes first, since such a file may have keys that are new.
pub(super) fn check_requires(document: &Document) -> Result<(), Diagnostic> {
    let Some(written) = document.as_written(REQUIRES) else { return Ok(()) };
    let refuse = |cause, hint| Err(Diagnostic::new(cause).hint(hint).at(document.locate(&[REQUIRES.into()])));
    let Some(range) = written.spelling().and_then(|text| semver::VersionReq::parse(&text).ok()) else {
        return refuse(
            "`requires` is not a range of versions".to_owned(),
            "write one such as `\">=0.2\"` or `\">=0.2, <2\"`",
        );
    };
    let own = env!("CARGO_PKG_VERSION");
    if own.parse().is_ok_and(|own| range.matches(&own)) {
        return Ok(());
    }
    refuse(format!("these steps need inlay `{range}`, and this is {own}"), "upgrade inlay, or use other steps")
}

/// A top-level key that has no place in a file of steps.
fn stray_key(file: &Value) -> Option<&String> {
    let is_object = file.get("apiVersion").is_some() && file.get(KEY).is_some();
    let belongs = |key: &str| {
        [KEY, parameters::KEY, REQUIRES].contains(&key)
            || key.starts_with("x-")
            || is_object && OBJECT_KEYS.contains(&key)
    };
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
        check_requires(document)?;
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
        let document = Arc::new(Document::read(file)?);
        check_requires(&document)?;
        if document.value().get(parameters::KEY).is_none() {
            return Self::of_file(&document, file, &NoScope, &Budget::for_steps());
        }
        let (none, deployment) = (Map::new().into(), Deployment::default());
        Self::of_file(&document, file, &Parameters::of(&document, &none, &deployment)?, &Budget::for_steps())
    }

    pub(super) fn of_file(
        document: &Arc<Document>,
        file: &Path,
        scope: &dyn Scope,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        budget.spend(document.length()).map_err(|error| error.at(Location::new(document.name(), 1, 1)))?;
        let source = Self::within(document, file.parent().unwrap_or(file), scope, budget)?;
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
        if let Some(key) = [parameters::KEY, REQUIRES].into_iter().find(|key| config.get(key).is_some()) {
            let hint = "put the steps in a file of their own, and name that in `uses`";
            return Err(Diagnostic::new(format!("a `functionConfig` cannot have `{key}`")).hint(hint));
        }
        Ok(Self { steps: fill(&written.steps, &NoScope, &Budget::for_steps(), &written.origin)?, ..written })
    }

    /// Steps that come from no file, with packs relative to `folder`.
    pub fn of_value(steps: &Value, folder: &Path) -> Result<Self, Diagnostic> {
        let origin = Origin::without_file();
        Ok(Self { steps: recognise(steps, &origin)?, folder: folder.to_owned(), origin })
    }
}
