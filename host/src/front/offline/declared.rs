//! Where a program declares each of its resources.

use std::collections::HashMap;
use std::sync::Arc;

use super::record;
use crate::base::diagnostic::Location;
use crate::model::value::Path;
use crate::yaml::Document;

/// The places of a program's resources, by their URNs.
pub struct Declared {
    document: Arc<Document>,
    /// With each, whether its properties are written there. Those of a chart's objects are not.
    places: HashMap<String, (Path, bool)>,
}

impl Declared {
    pub(super) fn in_document(document: &Arc<Document>) -> Self {
        Self { document: document.clone(), places: HashMap::new() }
    }

    pub(super) fn add(&mut self, urn: &str, path: &Path, is_written: bool) {
        self.places.insert(urn.to_owned(), (path.clone(), is_written));
    }

    /// The place that is nearest to `path` in the properties of the resource that has this URN.
    pub fn locate(&self, urn: &str, path: &Path) -> Location {
        let Some((declaration, is_written)) = self.places.get(urn) else { return self.document.locate(&[]) };
        let declared = self.document.value().at(declaration).filter(|_| *is_written);
        let Some(declared) = declared else { return self.document.locate_key(declaration) };
        let mut place = Path([&declaration.join(record::key(declared, "properties"))[..], &path[..]].concat());
        while self.document.value().at(&place).is_none() || place.len() == declaration.len() + 1 {
            place.0.pop();
        }
        self.document.locate_key(&place)
    }
}
