//! Kubernetes' library for JSON Patch.

use super::function::Function;
use super::special::{copy_of, text_at};

pub(super) const FUNCTIONS: &[Function] = &[Function::new("jsonpatch.escapeKey(TEXT)", |_, arguments, meter| {
    let key = text_at(arguments, 0, meter)?;
    // Each of the two copies may be twice as long as the key.
    meter.allocate(4 * key.len())?;
    copy_of(&key.replace('~', "~0").replace('/', "~1"), meter)
})];
