//! `inlay schema`.

use super::output;
use crate::report::Verdict;
use crate::steps::editor_schema;

pub(super) fn run() -> anyhow::Result<Verdict> {
    output::data(&[format!("{:#}\n", editor_schema()?)])?;
    Ok(Verdict::Passed)
}
