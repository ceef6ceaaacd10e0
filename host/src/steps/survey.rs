//! What a file of steps names, in any stack and whatever its parameters are: other files, and things in registries.
//!
//! Loading cannot tell, since it passes over a step that an unknown hides. So this reads the text, and follows it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::TRANSFORMS_TYPE;
use super::home::Home;
use super::origin::{KEY, Origin};
use super::uses::{IMAGES, PackName, RELATIVE, Uses};
use crate::admission::files_in;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path as ValuePath, Value};
use crate::registry::{self, Artifact, Digest, Key, Reference, without_detours};
use crate::yaml::{Dialect, Document, read_text_as};

/// The most files of steps that are followed.
const MAX_FILES: usize = 1000;

/// Gives the digest to follow a reference to, or nothing to leave it.
type Resolve<'a> = dyn FnMut(&Reference) -> Result<Option<Digest>, Diagnostic> + 'a;

/// What has been found so far.
pub struct Survey<'a> {
    /// The local files that steps use: packs, files of steps, policies and keys.
    pub files: Vec<PathBuf>,
    /// Whether a step may pin images.
    pub pins_images: bool,
    /// Says where a `${...}` stands in the name of a file, if one does.
    pub open_name: Option<Diagnostic>,
    resolve: &'a mut Resolve<'a>,
    seen: BTreeSet<String>,
}

impl<'a> Survey<'a> {
    /// One that has found nothing yet.
    pub fn new(resolve: &'a mut Resolve<'a>) -> Self {
        Self { files: Vec::new(), pins_images: false, open_name: None, resolve, seen: BTreeSet::new() }
    }

    /// Adds the steps of `file`, and those of the `Transforms` resources in it.
    pub fn add(&mut self, file: &Path) -> Result<(), Diagnostic> {
        self.file(file, &Home::default().of_file(file))
    }

    fn file(&mut self, file: &Path, home: &Home) -> Result<(), Diagnostic> {
        let name = home.name_of(&without_detours(file));
        if !self.seen.insert(name.clone()) {
            return Ok(());
        }
        if self.seen.len() > MAX_FILES {
            return Err(Diagnostic::new(format!("the steps use more than {MAX_FILES} files of steps")));
        }
        let text = read_text_as(&name, file).map_err(|error| error.hint(RELATIVE))?;
        let document = Arc::new(Document::parse(&name, text, Dialect::Pulumi)?);
        for list in lists_in(document.value()) {
            for (index, step) in document.value().at(&list).into_iter().flat_map(Value::members).enumerate() {
                self.step(step, home, &Origin::top_of(&document).below(&list).join(index))?;
            }
        }
        Ok(())
    }

    fn step(&mut self, step: &Value, home: &Home, origin: &Origin) -> Result<(), Diagnostic> {
        let (uses, blame) = (step.get("uses").unwrap_or(step), |error| origin.join("uses").blame(error));
        let Some(written) = self.written_out(uses, &origin.join("uses")) else {
            if uses.as_text().is_some_and(|text| text.starts_with(registry::SCHEME) && !text.contains('@')) {
                let open = Diagnostic::new("a reference with a `${...}` in it cannot be locked");
                return Err(blame(open.hint("write it out, or end it in a digest")));
            }
            return Ok(());
        };
        match Uses::parse(written) {
            Uses::Pack(PackName::BuiltIn(IMAGES), _) => {
                self.pins_images |= step.under(&["with", "pin"]).is_some_and(|pin| *pin != false.into())
            }
            Uses::Pack(PackName::Path(path), _) => _ = self.note(path, home).map_err(blame)?,
            Uses::File(path) => {
                let file = self.note(path, home).map_err(blame)?;
                self.file(&file, &home.of_file(&file)).map_err(blame)?;
            }
            Uses::Admission => self.policies(step, home, &origin.join("with").join("policies"))?,
            Uses::Remote(reference, _) => self.remote(reference, step, home, origin)?,
            _ => {}
        }
        Ok(())
    }

    fn policies(&mut self, step: &Value, home: &Home, origin: &Origin) -> Result<(), Diagnostic> {
        let named = step.under(&["with", "policies"]).or(step.get("with")).unwrap_or(step);
        for path in named.as_list().unwrap_or(std::slice::from_ref(named)) {
            if let Some(path) = self.written_out(path, origin).filter(|_| home.bundle.is_none()) {
                self.files.extend(home.file(path).and_then(|it| files_in(&it)).map_err(|error| origin.blame(error))?);
            }
        }
        Ok(())
    }

    fn remote(&mut self, reference: &str, step: &Value, home: &Home, origin: &Origin) -> Result<(), Diagnostic> {
        let (blame, at_key) = (|error| origin.join("uses").blame(error), origin.join("verify").join("key"));
        let reference = Reference::of_artifact(reference).map_err(|error| origin.join("uses").blame_unseen(error))?;
        let key = step.under(&["verify", "key"]).and_then(|path| self.written_out(path, &at_key));
        let key =
            key.map(|path| Key::read(path, &self.note(path, home)?)).transpose().map_err(|it| at_key.blame(it))?;
        let Some(digest) = (self.resolve)(&reference).map_err(blame)? else { return Ok(()) };
        if let Artifact::Steps(bundle) = registry::pull(&reference, &digest, key.as_ref()).map_err(blame)? {
            let (file, home) = Home::of_bundle(bundle.unpack(&reference).map_err(blame)?);
            self.file(&file, &home).map_err(blame)?;
        }
        Ok(())
    }

    /// The text of `name`, unless that is to be filled in.
    fn written_out<'v>(&mut self, name: &'v Value, origin: &Origin) -> Option<&'v str> {
        let text = name.as_text().filter(|text| !text.contains("${"));
        if text.is_none() {
            let open =
                Diagnostic::new("cannot tell which file this names").hint("write its path out, without `${...}`");
            self.open_name.get_or_insert_with(|| origin.blame(open));
        }
        text
    }

    fn note(&mut self, path: &str, home: &Home) -> Result<PathBuf, Diagnostic> {
        let file = home.file(path)?;
        if home.bundle.is_none() {
            if Path::new(path).is_absolute() {
                let fixed = Diagnostic::new(format!("`{path}` would not be there on another machine"))
                    .hint("write a relative path");
                self.open_name.get_or_insert(fixed);
            }
            self.files.push(file.clone());
        }
        Ok(file)
    }
}

/// The places in a `file` that hold steps.
pub fn lists_in(file: &Value) -> Vec<ValuePath> {
    let mut lists = vec![ValuePath::from_iter([KEY])];
    for (name, resource) in file.get("resources").and_then(Value::as_map).into_iter().flatten() {
        if resource.get("type").and_then(Value::as_text) == Some(TRANSFORMS_TYPE) {
            lists.push(ValuePath::from_iter(["resources", name, "properties", KEY]));
        }
    }
    lists.retain(|list| file.at(list).is_some_and(|steps| steps.as_list().is_some()));
    lists
}
