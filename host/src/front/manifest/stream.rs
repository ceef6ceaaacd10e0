//! Handing the objects of a stream to a run.

use std::borrow::Cow;

use crate::base::diagnostic::Location;
use crate::kubernetes::objects_of;
use crate::kubernetes::stream::{self, Error, Input, Patch};
use crate::model::Resource;
use crate::model::value::Value;
use crate::report::Failure;
use crate::run::{Decision, Run};
use crate::yaml::stream::{Parsed, split};

/// The pieces of the patched stream, unless the run has failed.
pub fn patch<'a>(run: &Run, inputs: &'a [Input]) -> Result<Vec<Cow<'a, str>>, Failure> {
    if run.reads_namespaces() {
        for Input { name, text } in inputs {
            foresee_namespaces(run, name, text);
        }
    }
    stream::patch(inputs, &|object, location| admit(run, object, &location)).map_err(|error| fail(run, error))
}

/// What is wrong with a document is said when it has its turn. One that spells its kind with an escape is overlooked here.
fn foresee_namespaces(run: &Run, name: &str, text: &str) {
    for chunk in split(name, text).iter().filter(|chunk| chunk.text().contains("Namespace")) {
        if let Some(document) = chunk.parse().ok().as_ref().and_then(Parsed::value) {
            foresee(run, document);
        }
    }
}

pub(super) fn foresee(run: &Run, document: &Value) {
    for object in objects_of(document).unwrap_or_default() {
        run.foresee(&object);
    }
}

pub(super) fn admit(run: &Run, object: Resource, location: &Location) -> Result<Patch, Failure> {
    run.admit_at(object, location).map(Decision::into_patch)
}

pub(super) fn fail(run: &Run, error: Error<Failure>) -> Failure {
    match error {
        Error::Input(diagnostic) => run.fail(diagnostic.into()),
        Error::Patcher(failure) => failure,
    }
}
