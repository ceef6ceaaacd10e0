//! `inlay test`.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};

use super::output;
use crate::author::cases::{Case, CaseFile, CaseResult};
use crate::author::{BuildEnvironment, Sources, Subject};
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::{printable, tell};
use crate::report::{Line, Severity, Verdict};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pack's folder, with its cases in `cases/*.yaml`
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Write what the pack does into each case that expects something else
    #[arg(long)]
    update: bool,
    /// Test this `.wasm` file or built-in pack, and build nothing
    #[arg(long, value_name = "PACK")]
    pack: Option<PathBuf>,
}

pub(super) fn run(
    Arguments { folder, update, pack }: &Arguments,
    environment: &BuildEnvironment,
) -> anyhow::Result<Verdict> {
    std::fs::read_dir(folder).map_err(|error| Diagnostic::unreadable(folder, &error))?;
    let cases = folder.join("cases");
    let cases = cases.strip_prefix(".").unwrap_or(&cases);
    let files = CaseFile::read_all(cases)?;
    if files.iter().all(|file| file.cases.is_empty()) {
        let none = Diagnostic::new(format!("no case is in `{}`", cases.display()));
        output::error(none.hint("write a `.yaml` file there with `resource:`, then run `inlay test --update`"));
        return Ok(Verdict::Blocked);
    }
    let subject = match pack {
        Some(pack) => named(pack, folder)?,
        None => Sources::find(folder)?.current(environment)?,
    };

    let (mut total, mut failed, mut updated, mut previews) = (0, 0, 0, 0);
    for file in &files {
        let mut updates = Vec::new();
        for case in &file.cases {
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
    let updated = if *update { format!(", {updated} updated") } else { String::new() };
    tell(&format!("{} passed, {failed} failed{updated}; previews checked: {previews}", total - failed));
    Ok(if failed == 0 { Verdict::Passed } else { Verdict::Blocked })
}

/// The pack that the user named, with a warning if it is an old build of the sources in `folder`.
fn named(pack: &Path, folder: &Path) -> anyhow::Result<Subject> {
    let subject = Subject::load(pack)?;
    if Sources::find(folder).is_ok_and(|sources| sources.are_newer_than(pack)) {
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
