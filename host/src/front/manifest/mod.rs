//! The way in for streams of Kubernetes manifests.

mod bookkeeping;
mod function;
pub mod helm_plugin;
mod objects;

use std::borrow::Cow;

use rayon::prelude::*;

pub use self::function::{FunctionResult, ResourceList};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::Resource;
use crate::model::value::{Data, Path, Segment, Value};
use crate::steps::{Level, Outcome, Pipeline, StepFailure, WayIn};
use crate::yaml::stream::{self, Chunk, Parsed};

/// What a manifest stream can carry out.
pub const WAY_IN: WayIn = WayIn {
    default_level: Level::Remediate,
    options: Err("manifests have no Pulumi options: run this step under `runtime: inlay`"),
    omit: Ok(()),
    secrecy: Err("manifests have no way to mark a secret: run this step under `runtime: inlay`"),
};

/// A stream of manifests.
pub struct Input {
    /// What to call it in messages.
    pub name: String,
    /// All of it.
    pub text: String,
}

/// Why a stream could not be patched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not a stream of Kubernetes objects.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// A step failed on the object here.
    #[error("{0}\n  = in: {1}")]
    Step(Box<StepFailure>, Location),
}

/// Runs `pipeline` over every object in `inputs`, on all cores, and returns the pieces of the patched stream.
///
/// `record` gets each object's outcome, in no set order.
pub fn patch<'a>(
    pipeline: &Pipeline,
    inputs: &'a [Input],
    record: &(dyn Fn(&Outcome, Location) + Sync),
) -> Result<Vec<Cow<'a, str>>, Error> {
    patch_with(&|resource| pipeline.run(resource), inputs, record)
}

/// What becomes of one object.
pub type Run<'a> = dyn Fn(&Resource) -> Result<Outcome, Box<StepFailure>> + Sync + 'a;

/// As [`patch`], for a caller that has more to do for each object than to run a pipeline.
pub fn patch_with<'a>(
    run: &Run<'_>,
    inputs: &'a [Input],
    record: &(dyn Fn(&Outcome, Location) + Sync),
) -> Result<Vec<Cow<'a, str>>, Error> {
    let mut pieces: Vec<Cow<'a, str>> = Vec::new();
    for Input { name, text } in inputs {
        // A byte order mark means something only at the start of a stream.
        let text = if pieces.is_empty() { text } else { text.trim_start_matches('\u{feff}') };
        let chunks = stream::split(name, text);
        let patched: Vec<_> = chunks.par_iter().map(|chunk| patch_chunk(run, chunk, record)).collect();
        if let Some(last) = pieces.iter().rfind(|piece| !piece.is_empty()) {
            let newline = if last.ends_with('\n') { "" } else { "\n" };
            pieces.push(format!("{newline}{}", if text.starts_with("---") { "" } else { "---\n" }).into());
        }
        pieces.extend(all_of(patched)?);
    }
    Ok(pieces)
}

/// Every value, or else the first failure. A cancelled call only echoes another's, so it comes last.
fn all_of<T>(results: Vec<Result<T, Error>>) -> Result<Vec<T>, Error> {
    let is_cancelled = |result: &Result<T, Error>| matches!(result, Err(Error::Step(it, _)) if it.is_cancelled());
    let (cancelled, rest): (Vec<_>, Vec<_>) = results.into_iter().partition(is_cancelled);
    rest.into_iter().chain(cancelled).collect()
}

fn patch_chunk<'a>(
    run: &Run<'_>,
    chunk: &Chunk<'a>,
    record: &(dyn Fn(&Outcome, Location) + Sync),
) -> Result<Cow<'a, str>, Error> {
    let parsed = chunk.parse()?;
    let Some(document) = parsed.value() else { return Ok(chunk.text().into()) };
    match patch_objects(run, &parsed, document, record)? {
        Some(edited) => Ok(parsed.rewrite(&edited)?),
        None => Ok("".into()),
    }
}

/// `document` after the steps, unless it is an object that they leave out.
fn patch_objects(
    run: &Run<'_>,
    parsed: &Parsed,
    document: &Value,
    record: &(dyn Fn(&Outcome, Location) + Sync),
) -> Result<Option<Value>, Error> {
    let found = objects::find(document).map_err(|(path, diagnostic)| diagnostic.at(parsed.locate(&path)))?;
    let fate = |(path, resource): &(Path, Resource)| {
        let shown = Resource { props: bookkeeping::hide(&resource.props), ..resource.clone() };
        let outcome = run(&shown).map_err(|failure| Error::Step(failure, parsed.locate(path)))?;
        record(&outcome, parsed.locate(path));
        Ok((outcome.is_omitted(), outcome.props.map(|props| bookkeeping::restore(&resource.props, props))))
    };
    let fates = all_of(found.par_iter().map(fate).collect())?;
    let mut edited = document.clone();
    // Backwards, so that leaving an item out moves none that is still to come.
    for ((path, _), (is_omitted, props)) in found.iter().zip(fates).rev() {
        if is_omitted {
            let Some((Segment::Index(index), list)) = path.split_last() else { return Ok(None) };
            if let Some(Data::List(items)) = edited.at_mut(list).map(|list| list.data_mut()) {
                items.remove(*index);
            }
        } else if let Some(props) = props
            && let Some(place) = edited.at_mut(path)
        {
            *place = props;
        }
    }
    Ok(Some(edited))
}

/// The objects in the stream called `name`, with Lists taken apart.
pub fn objects_in(name: &str, text: &str) -> Result<Vec<Value>, Diagnostic> {
    let documents = stream::split(name, text).into_par_iter().map(|chunk| {
        let parsed = chunk.parse()?;
        parsed
            .value()
            .map_or(Ok(Vec::new()), |document| objects_of(document).map_err(|error| error.at(parsed.locate(&[]))))
    });
    Ok(documents.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The object that `document` is, or the items of a List.
pub fn objects_of(document: &Value) -> Result<Vec<Value>, Diagnostic> {
    let found = objects::find(document).map_err(|(_, diagnostic)| diagnostic)?;
    Ok(found.into_iter().map(|(_, resource)| resource.props).collect())
}
