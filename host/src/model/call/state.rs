//! What a call keeps track of, from its start to its effects.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;

use super::limits::NODE_BYTES;
use super::messages::Messages;
use super::output::Output;
use super::{Finding, MAX_RESULT_BYTES, Note, PathUse, Refusal, Section, TransformDescription};
use crate::model::options::OptionSet;
use crate::model::value::{
    Anchor, BRIEF_CHARACTERS, CUT, EditedFile, EmbeddedFiles, FileEditor, Influence, Map, MergeKeys, NoEmbeddedFiles,
    Pattern, Remark, Selector, Value,
};
use crate::model::{Deployment, Hidden, Relations, Resource, Unseen};

/// What a step allows its pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grants {
    /// Reading secrets, and copying those of the resource.
    pub secrets: bool,
    /// Reading secrets, to judge them.
    pub read_secrets: bool,
    /// Reading the inputs of the resource's provider.
    pub provider: bool,
    /// Writing a property that makes Pulumi run a program.
    pub programs: bool,
}

impl Grants {
    /// What built-in packs have.
    pub const ALL: Self = Self { secrets: true, read_secrets: true, provider: true, programs: true };

    /// Whether secrets may be read.
    pub fn reads_secrets(self) -> bool {
        self.secrets || self.read_secrets
    }

    /// Whether the inputs of a provider may be read. They may hold credentials that nothing marks as secret.
    pub fn reads_provider(self) -> bool {
        self.provider || self.reads_secrets()
    }
}

/// The state of one call.
pub struct Call {
    pub(super) deployment: Arc<Deployment>,
    pub(super) resource: Resource,
    pub(super) transform: Arc<TransformDescription>,
    pub(super) grants: Grants,
    /// What the transform has said that it needs, by name.
    pub(super) needed: Map,
    pub(super) relations: Relations,
    /// What it has asked for in its context, and cannot be seen here.
    pub(super) unseen: Vec<Unseen>,
    /// What `$self` stands for, if the step has `each`.
    pub(super) place: Option<Vec<Selector>>,
    pub(super) file_editor: FileEditor,
    /// The marks of all that has been read so far.
    pub(super) influence: Influence,
    /// The hidden parts of the resource that have been asked for so far.
    pub(super) missed: Cell<Hidden>,
    pub(super) outputs: Vec<Output>,
    pub(super) merge_keys: Option<Arc<dyn MergeKeys>>,
    /// The texts in the step's settings. A path that is among them is the user's, and not the pack's own.
    users_texts: Arc<HashSet<String>>,
    /// The user's paths that it has selected, and the paths to edit whose anchor the resource lacks.
    pub(super) paths: Vec<PathUse>,
    pub(super) built_bytes: usize,
    /// How many lines had been logged when an edit first looked inside a secret.
    pub(super) logs_before_secret: Option<usize>,
    pub(super) messages: Messages,
    pub(super) omit: bool,
}

/// What a call that ended well asks for.
#[derive(Debug)]
pub struct Effects {
    /// The properties with its edits.
    pub props: Value,
    /// The options with its edits.
    pub options: Value,
    /// The embedded files that it changed.
    pub files: Vec<EditedFile>,
    /// Its edits that had nothing to act on.
    pub remarks: Vec<(Section, Remark)>,
    /// The paths of its edits, and those of the user's that it selected, which could name nothing.
    pub paths: Vec<PathUse>,
    /// Rules that are broken or cannot be judged.
    pub findings: Vec<Finding>,
    /// Remarks for the user.
    pub notes: Vec<Note>,
    /// Lines for debugging.
    pub logs: Vec<String>,
    /// Whether it asked to leave the resource out.
    pub omit: bool,
    /// The hidden parts of the resource that it asked for.
    pub missed: Hidden,
    /// What it asked for in its context, and cannot be seen here.
    pub unseen: Vec<Unseen>,
}

impl Call {
    /// Starts a call of `transform` for `resource`.
    pub fn new(
        deployment: Arc<Deployment>,
        resource: Resource,
        transform: Arc<TransformDescription>,
        grants: Grants,
    ) -> Self {
        Self {
            deployment,
            resource,
            transform,
            grants,
            needed: Map::new(),
            relations: Relations::new(),
            unseen: Vec::new(),
            place: None,
            file_editor: FileEditor { files: &NoEmbeddedFiles, edited: Vec::new() },
            influence: Influence::default(),
            missed: Cell::default(),
            outputs: Vec::new(),
            merge_keys: None,
            users_texts: Arc::default(),
            paths: Vec::new(),
            built_bytes: 0,
            logs_before_secret: None,
            messages: Messages::default(),
            omit: false,
        }
    }

    /// The same call, for a step whose settings hold these texts.
    #[must_use]
    pub fn with_users_texts(self, users_texts: Arc<HashSet<String>>) -> Self {
        Self { users_texts, ..self }
    }

    /// The same call, whose paths can step into embedded files.
    #[must_use]
    pub fn with_files(mut self, files: &'static dyn EmbeddedFiles) -> Self {
        self.file_editor.files = files;
        self
    }

    /// The same call, with `place` for `$self`. What the step has `read` to choose that counts as read by the call.
    #[must_use]
    pub fn at_place(self, place: Option<Vec<Selector>>, read: &Influence) -> Self {
        Self { place, influence: read.clone(), ..self }
    }

    /// The same call, whose context has these entries too.
    #[must_use]
    pub fn with_needed(self, needed: Map) -> Self {
        Self { needed, ..self }
    }

    /// The same call, which sees these resources beside its own.
    #[must_use]
    pub fn with_relations(mut self, relations: Relations) -> Self {
        let lists = relations.iter().map(|(name, related)| (name.clone(), related.listed().clone()));
        self.needed.insert("related".to_owned(), lists.collect::<Map>().into());
        Self { relations, ..self }
    }

    /// The same call, which knows the merge keys of the resource's properties.
    #[must_use]
    pub fn with_merge_keys(self, merge_keys: Option<Arc<dyn MergeKeys>>) -> Self {
        Self { merge_keys, ..self }
    }

    /// The resource that the call is for.
    pub fn resource(&self) -> &Resource {
        &self.resource
    }

    /// The transform that is called.
    pub fn transform(&self) -> &TransformDescription {
        &self.transform
    }

    /// Whether a secret has been read, so that nothing the pack chooses from now on may be shown.
    pub fn has_read_secret(&self) -> bool {
        self.influence.secret
    }

    /// Notes that the pack has asked for parts that are hidden.
    pub(super) fn miss(&self, parts: Hidden) {
        self.missed.set(self.missed.get().and(parts));
    }

    pub(super) fn miss_options(&self, options: OptionSet) {
        self.miss(Hidden { options, ..Hidden::default() });
    }

    pub(super) fn miss_inputs(&self) {
        self.miss(Hidden { inputs: self.resource.hidden.inputs, ..Hidden::default() });
    }

    /// Parses a path and resolves its anchor. It names nothing if the resource has no such place.
    pub(super) fn pattern(&self, path: &str) -> Result<Option<Pattern>, Refusal> {
        let pattern: Pattern = path.parse().map_err(|cause| Refusal::BadPath { path: self.quote(path), cause })?;
        match (pattern.anchor, &self.place) {
            (None, _) => Ok(Some(pattern)),
            (Some(Anchor::Place), Some(place)) => {
                Ok(Some(Pattern::below(&[], &[place, &pattern.selectors[..]].concat())))
            }
            (Some(Anchor::Place), None) => {
                Err(Refusal::Misuse("it uses `$self`, but the step has no `each`".to_owned()))
            }
            (Some(_), _) => Ok(self.resource.resolve(&pattern)),
        }
    }

    /// As [`Call::pattern`], for an edit. A bare anchor is how a pack asks whether this is a workload.
    pub(super) fn pattern_to_edit(&mut self, path: &str) -> Result<Option<Pattern>, Refusal> {
        let pattern = self.pattern(path)?;
        if pattern.is_none() && !matches!(path, "$pod" | "$podMetadata") && !self.has_read_secret() {
            self.note_path(path, false)?;
        }
        Ok(pattern)
    }

    /// A pack's own paths often name nothing, but one that the user gave it may be a slip.
    pub(super) fn note_selection(&mut self, path: &str, found: bool) -> Result<(), Refusal> {
        if self.users_texts.contains(path) {
            // Whether a path names something inside a secret must not show.
            self.note_path(path, found || self.has_read_secret())?;
        }
        Ok(())
    }

    fn note_path(&mut self, path: &str, found: bool) -> Result<(), Refusal> {
        self.charge(NODE_BYTES + path.len())?;
        self.paths.push(PathUse { path: path.to_owned(), found });
        Ok(())
    }

    /// Text of the pack's choosing, fit for a message.
    pub(super) fn quote(&self, text: &str) -> String {
        if self.has_read_secret() {
            return "[withheld]".to_owned();
        }
        let end = text.floor_char_boundary(BRIEF_CHARACTERS);
        if end < text.len() { format!("{}{CUT}", &text[..end]) } else { text.to_owned() }
    }

    pub(super) fn charge(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.built_bytes = self.built_bytes.saturating_add(bytes);
        if self.built_bytes > MAX_RESULT_BYTES { Err(Refusal::TooLarge) } else { Ok(()) }
    }
}
