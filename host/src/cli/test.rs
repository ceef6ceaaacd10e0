//! `inlay test`.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};

use super::output;
use crate::author::cases::{Case, CaseFile, CaseResult, Selection};
use crate::author::{BuildEnvironment, Sources, Subject, Target};
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::{printable, tell};
use crate::report::{Line, Severity, Verdict};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder of a pack or of steps, or a file of steps, with cases in `cases/*.yaml`; or one of those files
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// Run only the cases with this name or glob, in this file, or at this `FILE:LINE`
    #[arg(long = "case", value_name = "CASE")]
    cases: Vec<String>,
    /// Write what happens into each case that expects something else
    #[arg(long)]
    update: bool,
    /// Test this `.wasm` file, built-in pack or file of steps, and build nothing
    #[arg(long, value_name = "PACK")]
    pack: Option<PathBuf>,
}

pub(super) fn run(
    Arguments { path, cases: names, update, pack }: &Arguments,
    environment: &BuildEnvironment,
) -> anyhow::Result<Verdict> {
    let mut target = Target::of(path)?;
    if pack.is_some() && path.is_dir() {
        target = Target::without_steps(path);
    }
    let files = CaseFile::read_all(&target.cases)?;
    if files.iter().all(|file| file.cases.is_empty()) {
        let none = Diagnostic::new(format!("no case is in `{}`", target.cases.display()));
        let hint = "write a `.yaml` file there with `resource:` or a manifest, then run `inlay test --update`";
        output::error(none.hint(hint));
        return Ok(Verdict::Blocked);
    }
    let case_file = Vec::from_iter(target.case_file.iter().map(|file| file.display().to_string()));
    let selections = [Selection::new(&case_file, &files)?, Selection::new(names, &files)?];
    let subject = match (pack, &target.steps) {
        (Some(pack), _) => named(pack, &target.folder)?,
        (None, Some(steps)) => Subject::load(steps)?,
        (None, None) => target.sources()?.current(environment)?,
    };

    let (mut total, mut failed, mut updated, mut previews) = (0, 0, 0, 0);
    for file in &files {
        let mut updates = Vec::new();
        for case in &file.cases {
            if !selections.iter().all(|selection| selection.includes(file, case)) {
                updates.push(None);
                continue;
            }
            let result = case.judge(&subject, *update)?;
            report(case, &result);
            total += 1;
            failed += usize::from(!result.problems.is_empty());
            updated += usize::from(result.update.is_some());
            previews += result.previews;
            updates.push(result.update);
        }
        if updates.iter().any(Option::is_some) {
            file.update(&updates)?;
        }
    }
    if total == 0 {
        return Err(Diagnostic::new(format!("`--case` names no case in `{}`", path.display())).into());
    }
    let updated = if *update { format!(", {updated} updated") } else { String::new() };
    tell(&format!("{} passed, {failed} failed{updated}; previews checked: {previews}", total - failed));
    Ok(if failed == 0 { Verdict::Passed } else { Verdict::Blocked })
}

/// The pack that the user named, with a warning if it is an old build of the sources in `folder`.
fn named(pack: &Path, folder: &Path) -> anyhow::Result<Subject> {
    let subject = Subject::load(pack)?;
    if !matches!(subject, Subject::Steps(_)) && Sources::find(folder).is_ok_and(|sources| sources.are_newer_than(pack))
    {
        let text = format!("`{}` is older than the sources; leave out `--pack` to build them", pack.display());
        output::line(&Line::new(Severity::Warning, &text));
    }
    Ok(subject)
}

fn report(case: &Case, result: &CaseResult) {
    let (style, word) = match (result.problems.is_empty(), &result.update) {
        (false, _) => (BAD, "FAILED"),
        (true, Some(_)) => (GOOD, "updated"),
        (true, None) => (GOOD, "ok"),
    };
    let title = format!("{}:{} {}", case.location.file, case.location.line, case.name.as_deref().unwrap_or_default());
    tell(&format!("{style}{word:7}{style:#} {}", printable(title.trim_end())));
    for problem in &result.problems {
        for (number, line) in problem.lines().enumerate() {
            tell(&format!("{}{}", if number == 0 { "  " } else { "    " }, printable(line)));
        }
    }
}
