//! The properties, each named after its file of seeds.

mod assignments;
mod documents;
mod edits;
mod expressions;
mod images;
mod interpolation;
mod paths;
mod skimming;
mod values;

type Property = fn(&str);

/// Every property, with its name.
pub const ALL: [(&str, Property); 9] = [
    ("assignments", assignments::check),
    ("documents", documents::check),
    ("edits", edits::check),
    ("expressions", expressions::check),
    ("images", images::check),
    ("interpolation", interpolation::check),
    ("paths", paths::check),
    ("skimming", skimming::check),
    ("values", values::check),
];

/// The property called `name`.
///
/// # Panics
///
/// If there is none.
pub fn named(name: &str) -> Property {
    let found = ALL.into_iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("`{name}` is none of {:?}", ALL.map(|(known, _)| known))).1
}
