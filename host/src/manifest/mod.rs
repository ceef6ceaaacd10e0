//! The way in for streams of Kubernetes manifests.

mod objects;
pub mod stream;

use std::borrow::Cow;

use rayon::prelude::*;

use self::stream::Chunk;
use crate::call::Resource;
use crate::diagnostic::{Diagnostic, Location};
use crate::pipeline::{Level, Outcome, Pipeline, StepFailure, WayIn};
use crate::value::{Data, Segment, Value};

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
        // A cancelled call only echoes a failure that is among the rest.
        for result in
            patched.into_iter().filter(|result| !matches!(result, Err(Error::Step(it, _)) if it.is_cancelled()))
        {
            pieces.push(result?);
        }
    }
    Ok(pieces)
}

fn patch_chunk<'a>(
    run: &Run<'_>,
    chunk: &Chunk<'a>,
    record: &(dyn Fn(&Outcome, Location) + Sync),
) -> Result<Cow<'a, str>, Error> {
    let parsed = chunk.parse()?;
    let Some(document) = parsed.value() else { return Ok(chunk.text().into()) };
    let found = objects::find(document).map_err(|(path, diagnostic)| diagnostic.at(parsed.locate(&path)))?;
    let mut edited = document.clone();
    let mut omitted = Vec::new();
    for (path, resource) in &found {
        let outcome = run(resource).map_err(|failure| Error::Step(failure, parsed.locate(path)))?;
        record(&outcome, parsed.locate(path));
        if outcome.is_omitted() {
            omitted.push(path);
        } else if let Some(props) = outcome.props
            && let Some(place) = edited.at_mut(path)
        {
            *place = props;
        }
    }
    for path in omitted.into_iter().rev() {
        let Some((Segment::Index(index), list)) = path.split_last() else { return Ok("".into()) };
        if let Some(Data::List(items)) = edited.at_mut(list).map(|list| list.data_mut()) {
            items.remove(*index);
        }
    }
    Ok(parsed.rewrite(&edited)?)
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
