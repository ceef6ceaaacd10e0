//! A pack that is ready to be called, and the process's table of those.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use wasmtime::component::Component;

use super::cache::{self, Purpose};
use super::cancellation::Cancellation;
use super::description;
use super::failure::Failed;
use super::file::PackFile;
use super::linked::Linked;
use super::sandbox::Limits;
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Call, Description, Effects};
use crate::model::value::Value;

/// The version of the package in `wit/`.
const CONTRACT: [u64; 3] = [0, 1, 1];

/// The place of one pack. It is locked while the pack loads, and stays empty if that fails.
type Slot = Mutex<Option<Arc<Pack>>>;

/// By digest. The table is locked only to find a slot, so different packs load side by side.
static LOADED: Mutex<BTreeMap<String, Arc<Slot>>> = Mutex::new(BTreeMap::new());

/// A pack that is ready to be called.
pub struct Pack {
    linked: Linked,
    description: Description,
    /// Limits that `describe` is known to stay within.
    described_within: Limits,
    digest: String,
}

impl Pack {
    /// Compiles and links a pack and asks it what it holds, unless this process has done so. `name` is for messages.
    ///
    /// A pack whose `describe` exceeds `limits` is refused, even if it was loaded before under wider ones.
    ///
    /// This must not be called on a thread of rayon's pool: it may wait for a compilation that needs those threads.
    pub fn load(name: &str, file: &PackFile, limits: Limits) -> Result<Arc<Self>, Diagnostic> {
        Self::load_for(Purpose::Running, name, file, limits)
    }

    /// The same for a pack that is being written, and is not worth optimising.
    pub fn load_for_author(name: &str, file: &PackFile) -> Result<Arc<Self>, Diagnostic> {
        Self::load_for(Purpose::Authoring, name, file, Limits::default())
    }

    fn load_for(purpose: Purpose, name: &str, file: &PackFile, limits: Limits) -> Result<Arc<Self>, Diagnostic> {
        let slot = LOADED.lock().entry(file.digest().to_owned()).or_default().clone();
        let mut slot = slot.lock();
        let Some(pack) = slot.clone() else {
            let pack = Arc::new(Self::load_anew(purpose, name, file, limits)?);
            *slot = Some(pack.clone());
            return Ok(pack);
        };
        drop(slot);
        if limits.time < pack.described_within.time || limits.memory < pack.described_within.memory {
            describe(name, &pack.linked, limits)?;
        }
        Ok(pack)
    }

    fn load_anew(purpose: Purpose, name: &str, file: &PackFile, limits: Limits) -> Result<Self, Diagnostic> {
        let started = Instant::now();
        let linked = compile_and_link(purpose, name, file)?;
        let json = describe(name, &linked, limits)?;
        let description =
            description::parse(&json).map_err(|cause| unusable(name, format_args!("its description {cause}")))?;
        tracing::debug!(pack = name, digest = file.digest(), elapsed = ?started.elapsed(), "loaded a pack");
        Ok(Self { linked, description, described_within: limits, digest: file.digest().to_owned() })
    }

    /// The SHA-256 of its file, in hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// What the pack says that it holds.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Runs the transform that `call` is for, in a fresh instance. This blocks for up to the time limit.
    pub fn transform(
        &self,
        call: Call,
        settings: &Value,
        limits: Limits,
        cancellation: &Cancellation,
    ) -> Result<Effects, Failed> {
        self.linked.transform(call, settings, limits, cancellation)
    }
}

fn compile_and_link(purpose: Purpose, name: &str, file: &PackFile) -> Result<Linked, Diagnostic> {
    if !file.bytes().starts_with(b"\0asm") {
        return Err(unusable(name, "it is not WebAssembly").hint("if it is kept in Git LFS, run `git lfs pull`"));
    }
    if file.bytes().starts_with(b"\0asm\x01\0\0\0") {
        return Err(unusable(name, "it is a core module, not a component").hint("build it with `inlay build`"));
    }
    let component = cache::compile(name, file, purpose).map_err(|error| unusable(name, format_args!("{error:#}")))?;
    if let Some(import) = foreign_import(&component) {
        let hint = "a pack may import only inlay's own interface: build it without WASI";
        return Err(unusable(name, format_args!("it imports `{import}`")).hint(hint));
    }
    // A pack that was built for a later contract links, unless it uses something new.
    Linked::new(&component).map_err(|error| match later_contract(&component) {
        Some(version) => {
            unusable(name, format_args!("it needs `inlay:pack@{version}`, which is newer than this inlay: {error:#}"))
                .hint("upgrade inlay")
        }
        None => unusable(name, format_args!("{error:#}")),
    })
}

fn describe(name: &str, linked: &Linked, limits: Limits) -> Result<String, Diagnostic> {
    linked.describe(limits).map_err(|failure| unusable(name, format_args!("in `describe`, {failure}")))
}

fn unusable(name: &str, cause: impl Display) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is not a usable pack: {cause}"))
}

fn foreign_import(component: &Component) -> Option<String> {
    let imports = component.component_type();
    let mut names = imports.imports(component.engine()).map(|(name, _)| name);
    // The types that the world uses appear as imports without a package.
    names.find(|name| name.contains(':') && !name.starts_with("inlay:pack/")).map(str::to_owned)
}

/// The version of inlay's interface that `component` imports, if it is later than [`CONTRACT`].
fn later_contract(component: &Component) -> Option<String> {
    let imports = component.component_type();
    let mut versions = imports.imports(component.engine()).filter_map(|(name, _)| Some(name.split_once('@')?.1));
    let is_later =
        |version: &&str| version.split(['.', '-', '+']).map_while(|part| part.parse::<u64>().ok()).gt(CONTRACT);
    versions.find(is_later).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_contracts_version_is_the_one_in_wit() {
        let [major, minor, patch] = super::CONTRACT;
        assert!(include_str!("../../wit/pack.wit").contains(&format!("package inlay:pack@{major}.{minor}.{patch};")));
    }
}
