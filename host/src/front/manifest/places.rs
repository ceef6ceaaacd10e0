//! From a path in an object to the line that a reviewer should look at.
//!
//! A run keeps only where each object starts, so the documents that have findings are read once more.

use std::collections::HashMap;

use crate::base::diagnostic::Location;
use crate::kubernetes::paths_of_objects;
use crate::kubernetes::stream::Input;
use crate::model::value::Path;
use crate::yaml::stream::{Chunk, Parsed, split};

/// What Helm writes above each document, before the name of its template.
const SOURCE_COMMENT: &str = "# Source: ";

/// Places in some inputs. It is quick if they are asked for in order.
pub struct Places<'a> {
    /// For each input, its documents with their first lines.
    documents: HashMap<&'a str, Vec<(usize, Chunk<'a>)>>,
    /// The file that stands for what has come through a pipe from no template.
    fallback: String,
    open: Option<Open<'a>>,
}

/// The document that was last asked about.
struct Open<'a> {
    id: (String, usize),
    parsed: Parsed<'a>,
    /// By their lines and columns.
    objects: HashMap<(usize, usize), Path>,
}

impl<'a> Places<'a> {
    /// Those in `inputs`, which the steps in the file `fallback` have judged.
    pub fn new(inputs: &'a [Input], fallback: &str) -> Self {
        let mut documents = HashMap::new();
        for Input { name, text } in inputs {
            let (mut line, mut numbered) = (1, Vec::new());
            for chunk in split(name, text) {
                let lines = chunk.text().matches('\n').count();
                numbered.push((line, chunk));
                line += lines;
            }
            documents.insert(name.as_str(), numbered);
        }
        Self { documents, fallback: fallback.to_owned(), open: None }
    }

    /// Where `path` is written in the object that starts at `start`, or else the nearest place that holds it.
    pub fn locate(&mut self, start: &Location, path: &Path) -> Location {
        self.find(start, path).unwrap_or_else(|| start.clone())
    }

    fn find(&mut self, start: &Location, path: &Path) -> Option<Location> {
        let documents = self.documents.get(start.file.as_str())?;
        let index = documents.partition_point(|(line, _)| *line <= start.line).checked_sub(1)?;
        let (chunk, id) = (&documents[index].1, (start.file.clone(), index));
        // A template's lines are not those of its output, so only the file can be told.
        if start.file == Input::PIPE {
            let mut comments = chunk.text().lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
            let template = comments.find_map(|line| line.strip_prefix(SOURCE_COMMENT));
            return Some(Location::new(template.map_or(self.fallback.as_str(), str::trim), 1, 1));
        }
        if self.open.as_ref().is_none_or(|open| open.id != id) {
            let parsed = chunk.parse().ok()?;
            let start_of = |path: Path| {
                let Location { line, column, .. } = parsed.locate(&path);
                ((line, column), path)
            };
            let objects = paths_of_objects(parsed.value()?).into_iter().map(start_of).collect();
            self.open = Some(Open { id, parsed, objects });
        }
        let Open { parsed, objects, .. } = self.open.as_ref()?;
        let object = objects.get(&(start.line, start.column))?;
        Some(parsed.locate_key(&[&object[..], &path[..]].concat()))
    }
}
