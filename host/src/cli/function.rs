//! `inlay apply` as a KRM function.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::manifests::{Gathered, Sources};
use super::{Status, output};
use crate::base::diagnostic::Diagnostic;
use crate::front::manifest::{self, FunctionResult, ResourceList};
use crate::model::Deployment;
use crate::steps::{Line, Pipeline, Reporter, Severity, StepSource};

/// Answers `list`. A run that fails or is blocked returns the items as they came, with the reasons in `results`.
pub(super) fn run(list: &ResourceList, sources: &Sources) -> anyhow::Result<Status> {
    let pipeline = match load(list, sources) {
        Ok(pipeline) => pipeline,
        Err(error) => {
            refuse(list, &error)?;
            return Err(error.into());
        }
    };
    let gathered = Gathered::new(Reporter::new(pipeline.steps(), Path::new("")));
    let findings = Mutex::new(Vec::new());
    let patched = list.patch(&pipeline, &|outcome, location| {
        gathered.record(outcome, &location);
        let placed = ((location.line, location.column), FunctionResult::of_findings(outcome));
        findings.lock().unwrap_or_else(PoisonError::into_inner).push(placed);
    });
    let (mut reporter, lines) = gathered.finish();
    let patched = match patched {
        Ok(patched) => patched,
        Err(error) => {
            refuse(list, &error)?;
            return error.conclude(&mut reporter);
        }
    };
    let mut findings = findings.into_inner().unwrap_or_else(PoisonError::into_inner);
    findings.sort_by_key(|(place, _)| *place);
    let mut results: Vec<_> = findings.into_iter().flat_map(|(_, results)| results).collect();
    let warnings = reporter.summary().into_iter().filter(|line| line.severity != Severity::Info);
    results.extend(warnings.map(|line| FunctionResult::of_line(&line)));

    let answer = list.answer((!reporter.is_blocked()).then_some(&patched), &results)?;
    reporter.finish(None)?;
    let status = output::conclude(&reporter, &lines);
    output::data(&[answer])?;
    Ok(status)
}

fn load(list: &ResourceList, sources: &Sources) -> Result<Pipeline, Diagnostic> {
    let load = |source: &StepSource| Pipeline::load(source, manifest::WAY_IN, Deployment::default());
    match list.config() {
        Some((config, location)) => StepSource::of_function_config(config)
            .and_then(|source| load(&source))
            .map_err(|diagnostic| diagnostic.at(location)),
        None => load(&StepSource::read(sources.config()?)?),
    }
}

fn refuse(list: &ResourceList, cause: &dyn Display) -> anyhow::Result<()> {
    let failure = FunctionResult::of_line(&Line { severity: Severity::Error, text: cause.to_string() });
    output::data(&[list.answer(None, &[failure])?])
}
