//! The objects in the files and folders that a step names.

use std::ops::Range;
use std::path::{Path as FilePath, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Path, Segment, Value};
use crate::yaml::{self, Dialect, Document, stream};

const ENDINGS: [&str; 3] = ["yaml", "yml", "json"];
/// What all the files of one step may hold.
const MAX_BYTES: usize = 64 << 20;

/// One object, and where it is written.
pub(super) struct Written {
    pub value: Value,
    /// The file's name and text, and the bytes of the object's document.
    file: Arc<(String, String)>,
    document: Range<usize>,
    /// Its place in that document, which may be a List.
    path: Path,
}

impl Written {
    pub(super) fn text(&self, keys: &[&str]) -> &str {
        self.value.under(keys).and_then(Value::as_text).unwrap_or_default()
    }

    /// Where the value at `path` is written, or else the bytes `part` of the text there.
    pub(super) fn locate(&self, path: &[Segment], part: Option<&Range<usize>>) -> Option<Location> {
        let (name, text) = &*self.file;
        let lines_before = text[..self.document.start].matches('\n').count();
        let own_text = text[self.document.clone()].to_owned();
        let document = Document::parse_part(name, lines_before, own_text, Dialect::Kubernetes).ok()?;
        let path = [&self.path, path].concat();
        Some(part.map_or_else(|| document.locate_key(&path), |part| document.locate_in_text(&path, part)))
    }
}

/// The objects in `paths`, in order. A folder stands for the YAML and JSON files below it, but for hidden ones.
pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Written>, Diagnostic> {
    let (mut objects, mut bytes) = (Vec::new(), 0);
    for path in paths {
        for file in files_in(path)? {
            let text = yaml::read_text(&file)?;
            bytes += text.len();
            if bytes > MAX_BYTES {
                let large = Diagnostic::new(format!("the files of `policies` hold more than {} MiB", MAX_BYTES >> 20));
                return Err(large.hint("name only the folders that hold policies"));
            }
            add_objects(Arc::new((file.display().to_string(), text)), &mut objects)?;
        }
    }
    Ok(objects)
}

/// The file `path`, or those that are read of the folder `path`.
pub fn files_in(path: &FilePath) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = Vec::new();
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|it| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')) {
        let entry = entry.map_err(|error| {
            let place = error.path().unwrap_or(path).to_owned();
            Diagnostic::unreadable(&place, &error.into_io_error().unwrap_or(std::io::Error::other("its links loop")))
        })?;
        let is_manifest = entry.path().extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known));
        if !entry.file_type().is_dir() && (is_manifest || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn add_objects(file: Arc<(String, String)>, objects: &mut Vec<Written>) -> Result<(), Diagnostic> {
    let mut start = 0;
    for chunk in stream::split(&file.0, &file.1) {
        let document = start..start + chunk.text().len();
        start = document.end;
        let mut pending = Vec::from_iter(chunk.parse()?.value().map(|value| (Path::default(), value.clone())));
        while let Some((path, value)) = pending.pop() {
            if let Some(items) = value.get("items").and_then(Value::as_list) {
                let placed = items.iter().enumerate().map(|(index, it)| (path.join("items").join(index), it.clone()));
                pending.extend(placed.rev());
            } else if value.get("kind").is_some() {
                objects.push(Written { value, file: file.clone(), document: document.clone(), path });
            }
        }
    }
    Ok(())
}
