//! Where in a resource a step applies: at the places that its `each` names, if its `when` is true there.

use std::collections::HashSet;
use std::sync::Arc;

use super::Cause;
use super::facts::Facts;
use super::formula::Formula;
use super::halt::Halt;
use super::origin::Origin;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::call::{Grants, PathUse};
use crate::model::value::{
    Anchor, Data, Found, MAX_PATHS_BYTES, Marks, Path, Pattern, Reach, Search, Selector, Truth, Value,
};
use crate::yaml::stream::InPlace;

/// The most places in one resource. Each is a call of its own on the whole resource.
const MAX_PLACES: usize = 10_000;

/// One path of a step's `each`.
#[derive(Clone)]
pub(super) struct Each {
    pub written: String,
    pattern: Pattern,
}

/// A place at which a step applies, or may. Without `each` that is the whole resource.
pub(super) struct Place {
    /// What `$self` stands for.
    pub selectors: Option<Vec<Selector>>,
    /// Its path, as far as that may be shown.
    pub shown: String,
    /// What `self` is.
    pub value: Value,
    /// The key of the step that hangs on an unknown here, if one does.
    pub undecided: Option<&'static str>,
    /// Whether it stands for any places inside a secret that the step may not read.
    pub is_withheld: bool,
    /// The marks of all that was read to choose it.
    pub read: Marks,
}

impl Each {
    /// `origin` is that of the path.
    pub(super) fn parse(written: &str, origin: &Origin) -> Result<Self, Diagnostic> {
        let refuse =
            |cause: &dyn std::fmt::Display| origin.blame(Diagnostic::new(format!("`each` is not a path: {cause}")));
        let pattern: Pattern = written.parse().map_err(|cause| refuse(&cause))?;
        if written.is_empty() || pattern.anchor == Some(Anchor::Place) {
            return Err(refuse(&"it starts at a property, `$pod`, `$podMetadata` or `$containers`"));
        }
        Ok(Self { written: written.to_owned(), pattern })
    }
}

impl Place {
    pub(super) fn whole() -> Self {
        let value = Data::Null.into();
        Self {
            selectors: None,
            shown: String::new(),
            value,
            undecided: None,
            is_withheld: false,
            read: Marks::default(),
        }
    }

    /// What `found`, which `pattern` gave, comes to. Nothing if it does not exist.
    fn of(found: Found, pattern: &Pattern, consulted: &Marks, props: &Value) -> Option<Self> {
        let Found { followed, value, marks, reach } = found;
        let is_withheld = reach == Reach::Withheld;
        let value = if is_withheld { Value::unknown() } else { value.filter(|value| !value.is_null())? };
        // That the place exists was read from all that holds it.
        let holder = Pattern::below(&[], &followed[..followed.len().saturating_sub(1)]).exact_start();
        let read = consulted.and(&props.marks_along(&holder));
        let whole = Pattern::below(&[], &followed);
        let shown = if read.secret {
            Path::from(props.public_part(&whole.exact_start())).to_string()
        } else {
            whole.to_string()
        };
        // An unknown hides any number of places. One stands for them all, and any edit there waits for the update.
        let hidden = pattern.selectors[followed.len()..].iter().map(|selector| match selector {
            Selector::Exact(_) | Selector::File(_) => selector.clone(),
            _ => Selector::Exact(0.into()),
        });
        let undecided = (reach != Reach::Certain || value.is_unknown()).then_some("each");
        let selectors = Some(followed.into_iter().chain(hidden).collect());
        Some(Self { selectors, shown, value: value.marked(&marks), undecided, is_withheld, read })
    }

    /// Whether none of `conditions` is false here. One that hangs on an unknown leaves the place undecided.
    pub(super) fn meets(
        &mut self,
        conditions: &[Arc<Formula>],
        facts: &Facts<'_>,
        may_not_apply: bool,
    ) -> Result<bool, Halt> {
        for condition in conditions {
            let (truth, read) = match facts.decide(condition, &self.value) {
                Err(halt) if halt.is_of_expression() && (may_not_apply || self.undecided.is_some()) => {
                    (Truth::Undecided, Marks::default())
                }
                decided => decided?,
            };
            self.read.add(&read);
            match truth {
                Truth::No => return Ok(false),
                Truth::Undecided => drop(self.undecided.get_or_insert("when")),
                Truth::Yes => {}
            }
        }
        Ok(true)
    }
}

/// The places that `each` names in `resource`, once each. Each path's use is added to `uses`.
pub(super) fn places(
    each: &[Each],
    resource: &Resource,
    grants: Grants,
    uses: &mut Vec<PathUse>,
) -> Result<Vec<Place>, Cause> {
    let refuse = |problem: String, hint: &str| Cause::Expression { problem, hint: Some(hint.to_owned()) };
    let (mut places, mut seen) = (Vec::new(), HashSet::new());
    for Each { written, pattern } in each {
        let mut has_found = false;
        if let Some(pattern) = resource.resolve(pattern) {
            let search =
                Search::of(&resource.props, &pattern.selectors, grants.reads_secrets(), &InPlace).map_err(|cause| {
                    refuse(format!("`each` cannot follow `{written}`: {cause}"), "narrow the step with `match`")
                })?;
            if search.bytes > MAX_PATHS_BYTES || seen.len() + search.places.len() > MAX_PLACES {
                let hint = "name the list or the map, and go through it with `all` or `map` in an expression";
                return Err(refuse(format!("`each` names more than {MAX_PLACES} places"), hint));
            }
            // Whether a path names something inside a secret must not show.
            has_found = search.consulted.secret || search.places.iter().any(|found| found.marks.secret);
            for found in search.places {
                let Some(place) = Place::of(found, &pattern, &search.consulted, &resource.props) else { continue };
                has_found = true;
                if seen.insert(Pattern::below(&[], place.selectors.as_deref().unwrap_or_default()).to_string()) {
                    places.push(place);
                }
            }
        }
        uses.push(PathUse { path: written.clone(), found: has_found });
    }
    Ok(places)
}

/// `resource`, in which no two of `places` are the very same value, as aliases make them.
///
/// The edits at each place are found by comparing addresses, which could not tell which of two such items was removed.
pub(super) fn with_distinct_places(resource: &Resource, places: &[Place]) -> Resource {
    let (mut distinct, mut seen) = (resource.clone(), HashSet::new());
    for selectors in places.iter().filter_map(|place| place.selectors.as_deref()) {
        let path = Pattern::below(&[], selectors).exact_start();
        if resource.props.at(&path).is_some_and(|value| !seen.insert(value.address()))
            && let Some(value) = distinct.props.at_mut(&path)
        {
            *value = Value::new(value.data().clone(), value.marks().clone());
        }
    }
    distinct
}
