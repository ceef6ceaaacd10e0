//! The objects of a ConfigFile or a ConfigGroup.

use super::Evaluator;
use crate::diagnostic::Diagnostic;
use crate::manifest;
use crate::value::{Data, Value};

impl Evaluator<'_> {
    /// The objects in `file`, `files`, `yaml` and `objs`, in that order.
    pub(super) fn manifests(&self, props: &Value) -> Result<Vec<Value>, Diagnostic> {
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
                objects.extend(manifest::objects_in(&file, &self.read_file(&file, written.is_secret())?)?);
            }
        }
        if let Some(yaml) = props.get("yaml") {
            let mut found = manifest::objects_in("`yaml`", yaml.as_text().unwrap_or_default())?;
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

/// The secret could be anywhere in a text that holds one, so all that does not name the object is hidden.
fn hide_content(object: &mut Value) {
    if let Data::Map(entries) = object.data_mut() {
        let content = entries.iter_mut().filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata"));
        content.for_each(|(_, value)| *value = value.clone().into_secret());
    }
}
