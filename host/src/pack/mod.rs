//! Packs on wasmtime. The engine is built once, a pack is compiled and linked once, and every call
//! gets a fresh instance.

mod bindings;
mod builtin;
mod cache;
mod engine;
mod failure;
mod guest;
mod sandbox;
mod settings;

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use sha2::{Digest, Sha256};
use wasmtime::component::Component;

pub use self::builtin::{built_in, built_in_names};
pub use self::engine::calls_at_once;
pub use self::failure::{Failed, Failure};
use self::guest::{Guest, Linked};
pub use self::sandbox::{Cancellation, Limits};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Call, Description, Effects};
use crate::model::value::Value;

/// The largest pack, in bytes. One that holds a Python interpreter has about 20 MB.
const MAX_PACK_BYTES: u64 = 128 << 20;
/// The longest answer to `describe`, in bytes.
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
/// The most transforms in a pack. A step may run them all, each with limits of its own.
const MAX_TRANSFORMS: usize = 256;

/// A pack's bytes, before anything in them has run.
pub struct PackFile {
    bytes: std::borrow::Cow<'static, [u8]>,
    digest: String,
}

impl PackFile {
    fn new(bytes: impl Into<std::borrow::Cow<'static, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self { digest: hex::encode(Sha256::digest(&bytes)), bytes }
    }

    /// Reads a `.wasm` file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_PACK_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| Diagnostic::unreadable(path, &error))? as u64 > MAX_PACK_BYTES {
            return Err(Diagnostic::new(format!("`{}` is larger than {} MiB", path.display(), MAX_PACK_BYTES >> 20)));
        }
        Ok(Self::new(bytes))
    }

    /// The SHA-256 of the bytes, in hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }
}

/// A pack that is ready to be called.
pub struct Pack {
    linked: Linked,
    description: Description,
    digest: String,
}

impl Pack {
    /// The SHA-256 of its file, in hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Compiles and links a pack, and asks it what it holds. `name` is for messages.
    pub fn load(name: &str, file: &PackFile, limits: Limits) -> Result<Self, Diagnostic> {
        let refuse = |cause: &dyn std::fmt::Display| Diagnostic::new(format!("`{name}` is not a usable pack: {cause}"));
        if !file.bytes.starts_with(b"\0asm") {
            return Err(refuse(&"it is not WebAssembly").hint("if it is kept in Git LFS, run `git lfs pull`"));
        }
        if file.bytes.starts_with(b"\0asm\x01\0\0\0") {
            return Err(refuse(&"it is a core module, not a component").hint("build it with `inlay build`"));
        }
        let engine = engine::shared().map_err(|error| Diagnostic::new(format!("cannot start wasmtime: {error:#}")))?;
        let component = cache::compile(engine, name, file).map_err(|error| refuse(&format_args!("{error:#}")))?;
        if let Some(import) = foreign_import(&component) {
            return Err(refuse(&format_args!("it imports `{import}`"))
                .hint("a pack may import only inlay's own interface: build it without WASI"));
        }
        let linked = Linked::new(&component).map_err(|error| refuse(&format_args!("{error:#}")))?;
        let json =
            Guest::describe(&linked, limits).map_err(|failure| refuse(&format_args!("in `describe`, {failure}")))?;
        let description = parse_description(&json).map_err(|cause| refuse(&format_args!("its description {cause}")))?;
        Ok(Self { linked, description, digest: file.digest.clone() })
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
        Guest::transform(&self.linked, call, settings, limits, cancellation)
    }
}

fn foreign_import(component: &Component) -> Option<String> {
    let imports = component.component_type();
    let mut names = imports.imports(component.engine()).map(|(name, _)| name);
    // The types that the world uses appear as imports without a package.
    names.find(|name| name.contains(':') && !name.starts_with("inlay:pack/")).map(str::to_owned)
}

fn parse_description(json: &str) -> Result<Description, String> {
    if json.len() > MAX_DESCRIPTION_BYTES {
        return Err(format!("is larger than {} MiB", MAX_DESCRIPTION_BYTES >> 20));
    }
    let description: Description = serde_json::from_str(json).map_err(|error| format!("is malformed: {error}"))?;
    if description.transforms.len() > MAX_TRANSFORMS {
        return Err(format!("lists more than {MAX_TRANSFORMS} transforms"));
    }
    settings::bound(&description).map_err(|excess| format!("has a schema for settings that {excess}"))?;
    let mut names = HashSet::new();
    match description.transforms.iter().find(|transform| !names.insert(&transform.name)) {
        Some(twice) => Err(format!("lists the transform `{}` twice", twice.name)),
        None if names.is_empty() => Err("lists no transform".to_owned()),
        None => Ok(description.clone()),
    }
}
