//! The files of a chart and of its subcharts, from a folder or an archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::model::value::Value;
use crate::yaml::{Dialect, Document};

/// What a chart and its subcharts may unpack to. Helm has the same limit.
pub(super) const MAX_CHART_BYTES: u64 = 100 << 20;
const MAX_SUBCHART_DEPTH: usize = 16;
/// What a file costs beside its content, as in an archive.
const BYTES_PER_FILE: u64 = 512;

type Files = BTreeMap<String, Vec<u8>>;

/// A chart. A folder's `.helmignore` is not heeded, so there may be more files than Helm reads.
#[derive(Default)]
pub struct ChartFiles {
    /// Its own files by their paths, such as `templates/job.yaml`. Those of its subcharts are not among them.
    pub files: Files,
    /// The charts in its `charts/`, whether packed or not.
    pub subcharts: Vec<ChartFiles>,
}

impl ChartFiles {
    /// Reads the folder or the archive at `path`. The error does not name the path, which may be a secret.
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut reader = Reader { bytes_left: MAX_CHART_BYTES };
        let files =
            if path.is_dir() { reader.folder(path) } else { File::open(path).and_then(|it| reader.archive(it)) };
        let chart = files.and_then(|files| reader.chart(files, 0));
        chart.map_err(|error| format!("its chart cannot be read: {error}"))
    }

    /// This chart and all that are below it.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.subcharts.iter().flat_map(Self::all)).collect()
    }

    /// One of its own files as YAML, if it is there and well formed.
    pub fn document(&self, path: &str) -> Option<Value> {
        let text = String::from_utf8_lossy(self.files.get(path)?);
        let document = Document::parse(path, text.trim_start_matches('\u{feff}').to_owned(), Dialect::Kubernetes);
        Some(document.ok()?.value().clone())
    }

    /// The name in its `Chart.yaml`.
    pub fn name(&self) -> Option<String> {
        Some(self.document("Chart.yaml")?.get("name")?.as_text()?.to_owned())
    }

    /// The entries of its `dependencies`, which an old chart keeps in a file of their own.
    pub fn dependencies(&self) -> Vec<Value> {
        let mut dependencies = Vec::new();
        for document in ["Chart.yaml", "requirements.yaml"].iter().filter_map(|path| self.document(path)) {
            dependencies.extend(document.get("dependencies").into_iter().flat_map(Value::members).cloned());
        }
        dependencies
    }

    /// Whether a dependency is not in `charts/` yet. Rendering the chart may put it there.
    pub fn lacks_dependencies(&self) -> bool {
        let present: Vec<_> = self.subcharts.iter().filter_map(Self::name).collect();
        self.dependencies().iter().any(|dependency| {
            let name = dependency.get("name").and_then(Value::as_text);
            !present.iter().any(|present| Some(present.as_str()) == name)
        })
    }
}

struct Reader {
    bytes_left: u64,
}

impl Reader {
    fn folder(&mut self, folder: &Path) -> io::Result<Files> {
        let mut files = Files::new();
        let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
            let entry = entry.map_err(|error| error.into_io_error().unwrap_or(io::Error::other("its links loop")))?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
                files.insert(parts.join("/"), self.content(File::open(entry.path())?)?);
            }
        }
        Ok(files)
    }

    /// An archive holds one folder, whose name Helm ignores. It takes either slash as a separator.
    fn archive(&mut self, packed: impl Read) -> io::Result<Files> {
        // Unpacking it first bounds its headers too.
        let unpacked = self.content(MultiGzDecoder::new(packed))?;
        let mut files = Files::new();
        for entry in tar::Archive::new(unpacked.as_slice()).entries()? {
            let entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
            let parts: Vec<_> = path.split('/').skip(1).filter(|part| !["", "."].contains(part)).collect();
            let kind = entry.header().entry_type();
            if kind.is_gnu_sparse() || parts.contains(&"..") {
                return Err(io::Error::other("its archive holds a sparse file, or a path with `..`"));
            }
            if !kind.is_dir() && !parts.is_empty() {
                let mut content = Vec::new();
                { entry }.read_to_end(&mut content)?;
                // Helm would render both templates of one name.
                files.entry(parts.join("/")).or_default().extend(content);
            }
        }
        Ok(files)
    }

    fn content(&mut self, source: impl Read) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        source.take(self.bytes_left).read_to_end(&mut content)?;
        let left = self.bytes_left.checked_sub(content.len() as u64 + BYTES_PER_FILE);
        self.bytes_left = left.ok_or_else(|| io::Error::other(format!("it is over {} MiB", MAX_CHART_BYTES >> 20)))?;
        Ok(content)
    }

    fn chart(&mut self, files: Files, depth: usize) -> io::Result<ChartFiles> {
        if depth > MAX_SUBCHART_DEPTH {
            return Err(io::Error::other(format!("its subcharts are nested more than {MAX_SUBCHART_DEPTH} deep")));
        }
        let mut chart = ChartFiles::default();
        let mut below = BTreeMap::<String, Files>::new();
        for (path, content) in files {
            let Some(inner) = path.strip_prefix("charts/") else {
                chart.files.insert(path, content);
                continue;
            };
            if inner.starts_with(['_', '.']) {
                continue;
            }
            if let Some((folder, path)) = inner.split_once('/') {
                below.entry(folder.to_owned()).or_default().insert(path.to_owned(), content);
            } else if inner.ends_with(".tgz") {
                below.insert(inner.to_owned(), self.archive(content.as_slice())?);
            }
        }
        for files in below.into_values() {
            chart.subcharts.push(self.chart(files, depth + 1)?);
        }
        Ok(chart)
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn packed(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (path, content) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            builder.append_data(&mut header, path, *content).unwrap();
        }
        builder.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn subcharts_are_found_packed_or_not() {
        let inner = packed(&[("b/Chart.yaml", b"name: b"), ("b/charts/c/Chart.yaml", b"name: c")]);
        let files: [(&str, &[u8]); 3] = [
            ("a/Chart.yaml", b"name: a\ndependencies: [{name: b}]"),
            ("a/charts/b-1.tgz", &inner),
            ("a/charts/_off/Chart.yaml", b"name: off"),
        ];
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.tgz"), packed(&files)).unwrap();
        std::fs::create_dir_all(folder.path().join("a/charts/_off")).unwrap();
        for (path, content) in files {
            std::fs::write(folder.path().join(path), content).unwrap();
        }
        for form in ["a", "a.tgz"] {
            let chart = ChartFiles::read(&folder.path().join(form)).unwrap();
            assert_eq!(chart.all().iter().filter_map(|it| it.name()).collect::<Vec<_>>(), ["a", "b", "c"]);
            assert!(!chart.lacks_dependencies() && chart.files.len() == 1);
        }
    }

    #[test]
    fn an_archive_may_not_unpack_past_the_limit() {
        let archive = packed(&[("a/large", &[0; 8_000])]);
        assert!(Reader { bytes_left: 12_000 }.archive(archive.as_slice()).is_ok());
        let error = Reader { bytes_left: 8_000 }.archive(archive.as_slice()).unwrap_err();
        assert_eq!(error.to_string(), "it is over 100 MiB");
        assert!(Reader { bytes_left: 8_000 }.archive(&b"no archive"[..]).is_err());
    }
}
