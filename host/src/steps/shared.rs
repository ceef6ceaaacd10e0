//! Files of shared steps, whose `${...}` are filled from the `with` of the step that uses them.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::StepSource;
use super::origin::Origin;
use super::parameters::Parameters;
use super::source::check_requires;
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::Value;
use crate::yaml::{Dialect, Document, read_text_as};

/// The SHA-256 of the file's bytes.
pub(super) fn digest(file: &Path) -> Result<String, Diagnostic> {
    let mut hasher = Sha256::new();
    let copied = std::fs::File::open(file).and_then(|mut opened| std::io::copy(&mut opened, &mut hasher));
    copied.map_err(|error| Diagnostic::unreadable(file, &error))?;
    Ok(hex::encode(hasher.finalize()))
}

/// Reads `file`, which messages call `name`, for the step at `origin`, whose `with` is `given`.
pub(super) fn read(
    (name, file): (&str, &Path),
    given: &Value,
    deployment: &Deployment,
    budget: &Budget,
    origin: &Origin,
) -> Result<StepSource, Diagnostic> {
    let blame = |error| origin.join("uses").blame(error);
    let document = read_text_as(name, file).and_then(|text| Document::parse(name, text, Dialect::Pulumi));
    let document = Arc::new(document.map_err(blame)?);
    check_requires(&document)?;
    let parameters = Parameters::of(&document, given, deployment)?;
    let source = StepSource::of_file(&document, file, &parameters, budget).map_err(blame)?;
    parameters.check_given(name, origin)?;
    Ok(source)
}
