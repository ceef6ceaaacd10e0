//! Editing the objects in a stream of manifests, on all cores, with all other text left as it is.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{bookkeeping, objects};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::Resource;
use crate::model::value::{Data, Path, Segment, Value};
use crate::yaml::stream::{Batches, Chunk, Parsed, join, split};

/// A stream of manifests.
pub struct Input {
    /// What to call it in messages.
    pub name: String,
    /// All of it.
    pub text: String,
}

impl Input {
    /// The name of standard input.
    pub const PIPE: &str = "<stdin>";
}

/// What becomes of one object.
pub enum Patch {
    /// It stays as it is.
    Keep,
    /// This takes its place.
    Replace(Value),
    /// It is left out.
    Omit,
}

/// Decides on each object, which is written at that place. It is called in no set order.
pub type Patcher<'a, E> = dyn Fn(Resource, Location) -> Result<Patch, E> + Sync + 'a;

/// Why a stream could not be patched.
pub enum Error<E> {
    /// It is not a stream of Kubernetes objects.
    Input(Diagnostic),
    /// The patcher gave up.
    Patcher(E),
}

impl<E> From<Diagnostic> for Error<E> {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

/// The text of one chunk. It is borrowed whole if nothing has changed.
type Parts<'a> = Vec<Cow<'a, str>>;

/// The pieces of one stream that holds all of `inputs`, patched.
pub fn patch<'a, E: Send>(inputs: &'a [Input], patcher: &Patcher<'_, E>) -> Result<Vec<Cow<'a, str>>, Error<E>> {
    let mut streams = Vec::with_capacity(inputs.len());
    for Input { name, text } in inputs {
        // A chart's few long documents lie side by side, so each must be free to go to another core.
        let chunks = split(name, text);
        let chunks = all_of(chunks.par_iter().with_max_len(1).map(|chunk| patch_chunk(chunk, patcher)).collect())?;
        streams.push(chunks.into_iter().flatten().collect());
    }
    Ok(join(streams))
}

/// Every value, or else an error. Which objects a patcher gives up on may hang on timing, so bad input comes first.
fn all_of<T, E>(results: Vec<Result<T, Error<E>>>) -> Result<Vec<T>, Error<E>> {
    for result in &results {
        if let Err(Error::Input(diagnostic)) = result {
            return Err(Error::Input(diagnostic.clone()));
        }
    }
    results.into_iter().collect()
}

fn patch_chunk<'a, E: Send>(chunk: &Chunk<'a>, patcher: &Patcher<'_, E>) -> Result<Parts<'a>, Error<E>> {
    let Some(batches) = Batches::of(chunk) else { return patch_at_once(chunk, patcher) };
    let changed = batches.map(|batch| match &patch_at_once(batch, patcher)?[..] {
        [Cow::Borrowed(_)] => Ok(None),
        parts => Ok(Some(parts.concat())),
    });
    Ok(vec![batches.join(&all_of(changed)?)?])
}

fn patch_at_once<'a, E: Send>(chunk: &Chunk<'a>, patcher: &Patcher<'_, E>) -> Result<Parts<'a>, Error<E>> {
    let parsed = chunk.parse()?;
    let Some(document) = parsed.value() else { return Ok(vec![chunk.text().into()]) };
    match patch_document(&parsed, document, patcher)? {
        Some(edited) => Ok(parsed.rewrite_in_parts(&edited)?),
        None => Ok(vec!["".into()]),
    }
}

/// `document`, which is the value of `parsed`, with its objects patched. Nothing if it is one that is left out.
pub fn patch_document<E: Send>(
    parsed: &Parsed,
    document: &Value,
    patcher: &Patcher<'_, E>,
) -> Result<Option<Value>, Error<E>> {
    let found = objects::find(document).map_err(|(path, diagnostic)| diagnostic.at(parsed.locate(&path)))?;
    let patches: Vec<_> = found.par_iter().map(|(path, object)| patch_object(object, parsed, path, patcher)).collect();
    let mut edited = document.clone();
    // Backwards, so that leaving an item out moves none that is still to come.
    for ((path, _), patch) in found.iter().zip(all_of(patches)?).rev() {
        match patch {
            Patch::Keep => {}
            Patch::Replace(props) => {
                if let Some(place) = edited.at_mut(path) {
                    *place = props;
                }
            }
            Patch::Omit => {
                let Some((Segment::Index(index), list)) = path.split_last() else { return Ok(None) };
                if let Some(Data::List(items)) = edited.at_mut(list).map(Value::data_mut) {
                    items.remove(*index);
                }
            }
        }
    }
    Ok(Some(edited))
}

fn patch_object<E>(
    object: &Resource,
    parsed: &Parsed,
    path: &Path,
    patcher: &Patcher<'_, E>,
) -> Result<Patch, Error<E>> {
    let shown = Resource { props: bookkeeping::hide(&object.props), ..object.clone() };
    Ok(match patcher(shown, parsed.locate(path)).map_err(Error::Patcher)? {
        Patch::Replace(props) => Patch::Replace(bookkeeping::restore(&object.props, props)),
        other => other,
    })
}
