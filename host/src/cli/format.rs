//! The formats for programs in which `check` and `preview` can give their result.

use super::output;
use crate::report::sarif::{self, Locate};
use crate::report::{Reporter, Summary, joined, markdown};

#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct Format {
    /// Print the JSON report
    #[arg(long)]
    json: bool,
    /// Print the findings as SARIF, for code review tools
    #[arg(long)]
    sarif: bool,
    /// Print the findings and the changes as a comment for a pull request
    #[arg(long)]
    markdown: bool,
}

impl Format {
    pub(super) fn is_chosen(&self) -> bool {
        self.json || self.sarif || self.markdown
    }

    /// `reporter`, so that it keeps what this format needs.
    pub(super) fn prepare(&self, reporter: Reporter) -> Reporter {
        if self.json || self.markdown { reporter.with_report() } else { reporter }
    }

    /// Writes the result of runs that are complete: a stack's, and then those of its policies.
    pub(super) fn print(&self, summaries: &[Summary], locate: &mut Locate<'_>) -> anyhow::Result<()> {
        let report = || joined(summaries.iter().filter_map(|summary| summary.report.as_ref()));
        output::data(&[match summaries {
            _ if self.sarif => format!("{:#}\n", sarif::log(summaries, locate)),
            _ if self.markdown => markdown::comment(summaries, &report()?),
            [Summary { report: Some(only), .. }] => only.to_json(),
            _ => format!("{:#}\n", report()?),
        }])
    }
}
