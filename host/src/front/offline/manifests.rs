//! The objects of a ConfigFile or a ConfigGroup.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::Evaluator;
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::front::manifest;
use crate::model::value::{Data, Value};

impl Evaluator<'_> {
    /// The objects in `file`, `files`, `yaml` and `objs`, in that order.
    pub(super) fn manifests(&mut self, props: &Value) -> Result<Vec<Value>, Diagnostic> {
        let mut objects = Vec::new();
        let patterns = props.get("files").into_iter().flat_map(Value::members);
        for (written, is_glob) in
            props.get("file").map(|file| (file, false)).into_iter().chain(patterns.map(|it| (it, true)))
        {
            let name = written.as_text().ok_or_else(|| Diagnostic::new("a file's name must be text"))?;
            if name.contains("://") {
                return Err(Diagnostic::new("a URL cannot be read offline").hint("download the file into the project"));
            }
            for file in self.files(name, is_glob)? {
                let text = self.read_file(&file, written.is_secret())?;
                objects.extend(self.manifest_reader.objects_in(&file, &text)?);
            }
        }
        if let Some(yaml) = props.get("yaml") {
            let mut found = self.manifest_reader.objects_in("`yaml`", yaml.as_text().unwrap_or_default())?;
            found.iter_mut().filter(|_| yaml.is_secret()).for_each(hide_content);
            objects.extend(found);
        }
        for object in props.get("objs").into_iter().flat_map(Value::members) {
            objects.extend(manifest::objects_of(object)?);
        }
        Ok(objects)
    }

    fn files(&self, name: &str, is_glob: bool) -> Result<Vec<String>, Diagnostic> {
        if !is_glob || !name.contains(['*', '?', '[']) {
            return Ok(vec![name.to_owned()]);
        }
        let folder = self.folder.join(".").canonicalize().unwrap_or_default();
        let pattern = std::path::Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(name);
        let matches = glob::glob(&pattern.to_string_lossy());
        let matches = matches.map_err(|error| Diagnostic::new(format!("`{name}` is not a glob: {}", error.msg)))?;
        Ok(matches.flatten().map(|file| file.strip_prefix(&folder).unwrap_or(&file).display().to_string()).collect())
    }
}

/// Reads the manifests of a program, which may name a file many times over.
pub(super) struct ManifestReader {
    budget: Budget,
    /// The digests of the texts so far.
    seen: HashSet<[u8; 32]>,
}

impl ManifestReader {
    pub(super) fn new() -> Self {
        Self { budget: Budget::for_manifests(), seen: HashSet::new() }
    }

    fn objects_in(&mut self, name: &str, text: &str) -> Result<Vec<Value>, Diagnostic> {
        if self.seen.insert(Sha256::digest(text).into()) {
            self.budget.allow_for(text.len());
        }
        self.budget.spend(text.len())?;
        let objects = manifest::objects_in(name, text)?;
        objects.iter().try_for_each(|object| self.budget.spend_on(object))?;
        Ok(objects)
    }
}

/// The secret could be anywhere in a text that holds one, so all that does not name the object is hidden.
fn hide_content(object: &mut Value) {
    if let Data::Map(entries) = object.data_mut() {
        let content = entries.iter_mut().filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata"));
        content.for_each(|(_, value)| *value = value.clone().into_secret());
    }
}
