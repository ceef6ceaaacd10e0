//! The parts of a reference to an image, as the `images` pack reads them. Kubernetes has no such library.

use super::function::Function;
use super::reference::Reference;
use super::special::{copy_of, is_not, text_at};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Key, Map, VALUE_BYTES};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("image(TEXT)", parts),
    Function::new("isImage(TEXT)", |_, arguments, meter| {
        Ok(read(text_at(arguments, 0, meter)?, meter)?.is_some().into())
    }),
];

fn read(text: &str, meter: &mut Meter<'_>) -> Result<Option<Reference>, Fault> {
    meter.allocate(VALUE_BYTES + 3 * text.len())?;
    Ok(Reference::parse(text))
}

/// `redis` has the registry `docker.io` and the repository `library/redis`.
/// Its tag is empty, and not `latest`, so that a rule can tell whether one was written.
fn parts(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let text = text_at(arguments, 0, meter)?;
    let reference = read(text, meter)?.ok_or_else(|| is_not(text, "a reference to an image"))?;
    let (registry, repository) = reference.name.split_once('/').unwrap_or_default();
    let (tag, digest) = reference.version.split_once('@').unwrap_or((&reference.version, ""));
    let tag = tag.trim_start_matches(':');
    let mut parts = Map::new();
    for (name, part) in [("registry", registry), ("repository", repository), ("tag", tag), ("digest", digest)] {
        meter.allocate(2 * VALUE_BYTES)?;
        parts.insert(Key::Text(name.into()), copy_of(part, meter)?);
    }
    Ok(parts.into())
}
