//! Finding related resources by a key, without going through them all.

use super::limits::NODE_BYTES;
use super::{Call, Kind, Refusal, View};
use crate::model::Link;
use crate::model::value::{Segment, Truth, Value};

impl Call {
    /// The resources called `name` that have `text` at `path`, or in a list there, and then an unknown if there may be more.
    pub fn find_related(&mut self, name: &str, path: &str, text: &str) -> Result<View, Refusal> {
        let Some(related) = self.relations.get(name).cloned() else {
            let name = self.quote(name);
            return Err(Refusal::Misuse(format!("it asks for `{name}`, which is not among its `related`")));
        };
        let Some(path) = self.pattern(path)?.and_then(|pattern| pattern.exact()) else {
            return Err(Refusal::Misuse(format!("`{}` does not name one place", self.quote(path))));
        };
        let (mut found, mut may_be_more) = (Vec::new(), related.may_be_more());
        for position in related.candidates(&path, &[Link::Is, Link::Holds], text) {
            let resource = &related.known()[position];
            match self.is_or_holds(&View::of_context(resource.clone()).descend(&path), text, true)? {
                Truth::Yes => found.push(resource.clone()),
                Truth::Undecided => may_be_more = true,
                Truth::No => {}
            }
        }
        found.extend(may_be_more.then(Value::unknown));
        self.charge(found.len() * NODE_BYTES)?;
        Ok(View::of_context(found.into()))
    }

    fn is_or_holds(&mut self, view: &View, text: &str, may_be_list: bool) -> Result<Truth, Refusal> {
        Ok(match (self.kind(view), &view.value) {
            (Kind::Withheld, _) => self.is_or_holds(&self.reveal(view)?, text, may_be_list)?,
            (Kind::Unknown, _) => Truth::Undecided,
            (Kind::Text, Some(value)) => (value.as_text() == Some(text)).into(),
            (Kind::Sequence, Some(list)) if may_be_list => {
                let mut truth = Truth::No;
                for index in 0..list.members().count() {
                    truth = truth.max(self.is_or_holds(&view.descend(&[Segment::Index(index)]), text, false)?);
                }
                truth
            }
            _ => Truth::No,
        })
    }
}
