//! Handing the objects of a stream to a run.

use std::borrow::Cow;

use crate::base::diagnostic::Location;
use crate::kubernetes::stream::{self, Error, Input, Patch};
use crate::model::Resource;
use crate::report::Failure;
use crate::run::{Decision, Run};

/// The pieces of the patched stream, unless the run has failed.
pub fn patch<'a>(run: &Run, inputs: &'a [Input]) -> Result<Vec<Cow<'a, str>>, Failure> {
    stream::patch(inputs, &|object, location| admit(run, object, &location)).map_err(|error| fail(run, error))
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
