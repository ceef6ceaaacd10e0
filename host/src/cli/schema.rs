//! `inlay schema`.

use super::{Status, output};
use crate::steps::editor_schema;

pub(super) fn run() -> anyhow::Result<Status> {
    output::data(&[format!("{:#}\n", editor_schema()?)])?;
    Ok(Status::Done)
}
