//! A mutation's JSON Patch, as the library that the API server uses applies it.

use super::answer::{Answer, Open};
use super::request::Request;
use crate::kubernetes::Shape;
use crate::model::value::{Data, Path, Segment, Truth, Value, diff};

/// The object of `request` after the operations in `patch`.
pub(super) fn apply(patch: &Value, request: &Request<'_>) -> Answer<Value> {
    let mut patcher = Patcher { object: request.object.clone(), request };
    let operations = patcher.known(patch)?.as_list().ok_or_else(|| failed("it must give a list of `JSONPatch`"))?;
    for operation in operations {
        // The server takes a failed test for a patch that does not apply.
        if !patcher.operate(operation)? {
            return Ok(request.object.clone());
        }
    }
    // It decodes the result strictly, unless the kind is custom.
    if let Shape::BuiltIn(_) = request.kind.shape {
        for change in diff(&request.object, &patcher.object) {
            if let Some(misfit) = change.after.and_then(|after| request.kind.shape.misfits(&change.path, &after).pop())
            {
                return Err(Open::Refused(format!("after its JSON Patch, {}", misfit.cause())));
            }
        }
    }
    Ok(patcher.object)
}

fn failed(cause: impl std::fmt::Display) -> Open {
    Open::Failed(format!("its JSON Patch fails: {cause}"))
}

struct Patcher<'a> {
    object: Value,
    request: &'a Request<'a>,
}

impl Patcher<'_> {
    fn known<'v>(&self, value: &'v Value) -> Answer<&'v Value> {
        if value.is_unknown() { Err(self.request.open(std::slice::from_ref(value))) } else { Ok(value) }
    }

    /// Returns false for a test that fails.
    fn operate(&mut self, operation: &Value) -> Answer<bool> {
        let text = |key| Ok::<_, Open>(self.request.text_in(operation, &[key])?.unwrap_or_default());
        let (name, pointer, from) = (text("op")?, text("path")?, text("from")?);
        let value = operation.get("value").cloned().unwrap_or_else(|| Data::Null.into());
        match name {
            "add" => self.put(pointer, value, true)?,
            "replace" => self.put(pointer, value, false)?,
            "remove" => _ = self.take(pointer)?,
            "move" => {
                let moved = self.take(from)?;
                self.put(pointer, moved, true)?;
            }
            "copy" => self.put(pointer, self.get(from)?, true)?,
            "test" => {
                let found = self.get(pointer)?;
                return match found.equals(&value) {
                    Truth::Undecided => Err(self.request.open(&[found])),
                    truth => Ok(truth == Truth::Yes),
                };
            }
            other => return Err(failed(format_args!("there is no operation `{other}`"))),
        }
        Ok(true)
    }

    /// The path of what holds the place that `pointer` names, and that place in it. It may be a list's end if it `is_new`.
    fn locate(&self, pointer: &str, is_new: bool) -> Answer<(Path, Segment)> {
        let missing = || failed(format_args!("the object has no place `{pointer}`"));
        let mut tokens = pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).peekable();
        let (mut holder, mut path) = (&self.object, Path::default());
        while let Some(token) = tokens.next() {
            let is_last = tokens.peek().is_none();
            let segment = match self.known(holder)?.data() {
                Data::Map(_) => Segment::Key(token),
                Data::List(items) => {
                    let places = items.len() + usize::from(is_new && is_last);
                    let index = if token == "-" && is_new { Ok(-1) } else { token.parse::<isize>() };
                    let index = index
                        .ok()
                        .and_then(|it| if it < 0 { places.checked_add_signed(it) } else { Some(it as usize) });
                    Segment::Index(index.filter(|index| *index < places).ok_or_else(missing)?)
                }
                _ => return Err(missing()),
            };
            if is_last {
                return Ok((path, segment));
            }
            holder = holder.member(&segment).ok_or_else(missing)?;
            path.0.push(segment);
        }
        Err(missing())
    }

    /// A key that is missing reads as null.
    fn get(&self, pointer: &str) -> Answer<Value> {
        let (holder, segment) = self.locate(pointer, false)?;
        let path = holder.join(segment);
        let found = self.object.at(&path).cloned().unwrap_or_else(|| Data::Null.into());
        Ok(found.marked(&self.object.marks_along(&path)))
    }

    /// Unlike the standard, the server lets `replace` add a key.
    fn put(&mut self, pointer: &str, value: Value, is_new: bool) -> Answer<()> {
        let (holder, segment) = self.locate(pointer, is_new)?;
        match (self.object.at_mut(&holder).map(Value::data_mut), segment) {
            (Some(Data::Map(entries)), Segment::Key(key)) => _ = entries.insert(key, value),
            (Some(Data::List(items)), Segment::Index(index)) if is_new => items.insert(index, value),
            (Some(Data::List(items)), Segment::Index(index)) => items[index] = value,
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, pointer: &str) -> Answer<Value> {
        let (holder, segment) = self.locate(pointer, false)?;
        let marks = self.object.marks_along(&holder);
        let taken = match (self.object.at_mut(&holder).map(Value::data_mut), segment) {
            (Some(Data::Map(entries)), Segment::Key(key)) => entries.shift_remove(&key),
            (Some(Data::List(items)), Segment::Index(index)) => Some(items.remove(index)),
            _ => None,
        };
        Ok(taken.ok_or_else(|| failed(format_args!("the object has nothing at `{pointer}`")))?.marked(&marks))
    }
}
