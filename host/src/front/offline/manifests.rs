//! The objects of a ConfigFile or a ConfigGroup.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::files::read_file;
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::mark_all_but_name;
use crate::kubernetes::{objects_in, objects_of};
use crate::model::Resource;
use crate::model::value::{Marks, Value};

/// Reads the manifests of a program, which may name a file many times over.
pub(super) struct ManifestReader {
    folder: PathBuf,
    budget: Budget,
    /// The digests of the texts so far.
    seen: HashSet<[u8; 32]>,
}

impl ManifestReader {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), budget: Budget::for_manifests(), seen: HashSet::new() }
    }

    /// The objects in `file`, `files`, `yaml` and `objs`, in that order.
    pub(super) fn read(&mut self, props: &Value) -> Result<Vec<Resource>, Diagnostic> {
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
                let text = read_file(&self.folder, &file, written.is_secret())?;
                objects.extend(self.objects_in(&file, &text)?);
            }
        }
        if let Some(yaml) = props.get("yaml") {
            let mut found = self.objects_in("`yaml`", yaml.as_text().unwrap_or_default())?;
            if yaml.is_secret() {
                found.iter_mut().for_each(|object| mark_all_but_name(&mut object.props, &Marks::SECRET));
            }
            objects.extend(found);
        }
        for object in props.get("objs").into_iter().flat_map(Value::members) {
            objects.extend(objects_of(object)?);
        }
        Ok(objects)
    }

    fn files(&self, name: &str, is_glob: bool) -> Result<Vec<String>, Diagnostic> {
        if !is_glob || !name.contains(['*', '?', '[']) {
            return Ok(vec![name.to_owned()]);
        }
        let folder = self.folder.join(".").canonicalize().unwrap_or_default();
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(name);
        let matches = glob::glob(&pattern.to_string_lossy());
        let matches = matches.map_err(|error| Diagnostic::new(format!("`{name}` is not a glob: {}", error.msg)))?;
        Ok(matches.flatten().map(|file| file.strip_prefix(&folder).unwrap_or(&file).display().to_string()).collect())
    }

    fn objects_in(&mut self, name: &str, text: &str) -> Result<Vec<Resource>, Diagnostic> {
        if self.seen.insert(Sha256::digest(text).into()) {
            self.budget.allow_for(text.len());
        }
        self.budget.spend(text.len())?;
        let objects = objects_in(name, text)?;
        objects.iter().try_for_each(|object| self.budget.spend_on(&object.props))?;
        Ok(objects)
    }
}
