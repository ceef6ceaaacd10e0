//! Which cases to run.

use std::path::Path;

use wildmatch::WildMatch;

use super::file::real_path;
use super::{Case, CaseFile};
use crate::base::diagnostic::Diagnostic;

/// The cases that the user has named, each by its name, its file or `FILE:LINE`. With no names it is all of them.
pub struct Selection<'a>(&'a [String]);

impl<'a> Selection<'a> {
    /// It is an error if one of `names` names no case in `files`, since a slip must not pass for a success.
    pub fn new(names: &'a [String], files: &[CaseFile]) -> Result<Self, Diagnostic> {
        let cases = || files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)));
        for name in names {
            if !cases().any(|(file, case)| is_named(file, case, name)) {
                let file_names = files.iter().filter_map(|file| file.path.file_name()?.to_str());
                let known = cases().filter_map(|(_, case)| case.name.as_deref()).chain(file_names);
                return Err(Diagnostic::new(format!("no case is called `{name}`")).suggest(name, known));
            }
        }
        Ok(Self(names))
    }

    /// Whether `case`, which is in `file`, is to run.
    pub fn includes(&self, file: &CaseFile, case: &Case) -> bool {
        self.0.is_empty() || self.0.iter().any(|name| is_named(file, case, name))
    }
}

fn is_named(file: &CaseFile, case: &Case, name: &str) -> bool {
    if case.name.as_ref().is_some_and(|own| WildMatch::new(name).matches(own)) {
        return true;
    }
    let path = Path::new(name.strip_suffix(&format!(":{}", case.location.line)).unwrap_or(name));
    let short_names = [file.path.file_name(), file.path.file_stem()];
    short_names.contains(&Some(path.as_os_str())) || real_path(path) == real_path(&file.path)
}
