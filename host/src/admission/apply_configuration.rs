//! A mutation's apply configuration, merged as server-side apply does.

use indexmap::IndexMap;

use super::answer::{Answer, Open};
use super::request::Request;
use crate::kubernetes::{Shape, merge_keys};
use crate::model::Resource;
use crate::model::value::{Data, Map, MergeKey, Path, Secrets, Value};

/// The object of `request` with `patch` merged into it.
pub(super) fn apply(patch: &Value, request: &Request<'_>) -> Answer<Value> {
    if patch.is_unknown() {
        return Err(Open::Unknown);
    }
    if patch.as_map().is_none() {
        return Err(failed("it must give an `Object`"));
    }
    if let Some(misfit) = request.kind.shape.misfits(&[], patch).first() {
        return Err(failed(misfit.cause()));
    }
    Merger { request }.merge(Some(&request.object), patch, &request.kind.shape, &Path::default())
}

fn failed(cause: impl std::fmt::Display) -> Open {
    Open::Failed(format!("its apply configuration fails: {cause}"))
}

struct Merger<'a> {
    request: &'a Request<'a>,
}

impl Merger<'_> {
    fn merge(&self, old: Option<&Value>, patch: &Value, shape: &Shape, path: &Path) -> Answer<Value> {
        let data = match patch.data() {
            Data::Map(_) | Data::List(_) if shape.is_atomic() => {
                return Err(failed(format_args!("`{path}` is atomic, so it takes a JSON Patch")));
            }
            Data::Map(entries) => {
                let mut merged = old.and_then(Value::as_map).cloned().unwrap_or_default();
                for (key, entry) in entries {
                    let shape = shape.entry(key).unwrap_or(Shape::Open);
                    let entry = self.merge(merged.get(key), entry, &shape, &path.join(key.as_str()))?;
                    merged.insert(key.clone(), entry);
                }
                Data::Map(merged)
            }
            Data::List(items) => Data::List(self.merge_items(old.and_then(Value::as_list), items, shape, path)?),
            _ => return Ok(patch.clone()),
        };
        let marks = old.map(Value::marks).cloned().unwrap_or_default().and(patch.marks());
        // What is merged into an unknown is unknown, but the patch has been checked.
        Ok(Value::new(if old.is_some_and(Value::is_unknown) { Data::Unknown } else { data }, marks))
    }

    /// The patch's order holds among its items, and each comes as late as that allows.
    fn merge_items(&self, olds: Option<&[Value]>, news: &[Value], shape: &Shape, path: &Path) -> Answer<Vec<Value>> {
        let key_of = self.key_for(shape, path)?;
        let olds = olds.unwrap_or_default().iter().map(|old| Ok((key_of(old)?, old))).collect::<Answer<Vec<_>>>()?;
        let mut patched = IndexMap::new();
        for (index, new) in news.iter().enumerate() {
            let key = key_of(new)?;
            let old = olds.iter().find(|(own, _)| *own == key).map(|(_, old)| *old);
            let item = self.merge(old, new, &shape.item(), &path.join(index))?;
            if patched.insert(key, (item, old.is_some())).is_some() {
                return Err(failed(format_args!("two items of `{path}` have the same key")));
            }
        }
        let (mut merged, mut next) = (Vec::new(), 0);
        for (key, old) in olds {
            match patched.get_index_of(&key) {
                None => merged.push(old.clone()),
                Some(index) if index >= next && patched[next..index].values().all(|(_, is_shared)| !is_shared) => {
                    merged.extend(patched[next..=index].values().map(|(item, _)| item.clone()));
                    next = index + 1;
                }
                Some(_) => {}
            }
        }
        merged.extend(patched[next..].values().map(|(item, _)| item.clone()));
        Ok(merged)
    }

    /// What gives the key of an item of the list at `path`.
    fn key_for(&self, shape: &Shape, path: &Path) -> Answer<impl Fn(&Value) -> Answer<String>> {
        let kind = Resource::new(self.request.object_type.type_token(), "", Map::new().into());
        let fields: Vec<(String, Option<&str>)> = match (shape, shape.custom_keys()) {
            (_, Some(keys)) => keys.into_iter().map(|key| (key.to_owned(), None)).collect(),
            (Shape::BuiltIn(_), _) => match merge_keys(&kind).map(|keys| keys.of_list(path)) {
                Some(MergeKey::Fields(fields)) => fields.iter().map(|it| (it.name.to_owned(), it.default)).collect(),
                _ => Vec::new(),
            },
            _ => return Err(Open::Unseen("the definition of its kind, which says how lists merge".to_owned())),
        };
        let path = path.clone();
        Ok(move |item: &Value| {
            if item.is_unknown() || fields.is_empty() && item.contains(&Value::is_unknown) {
                return Err(Open::Unknown);
            }
            let mut key = if fields.is_empty() { item.to_json(Secrets::Expose).to_string() } else { String::new() };
            for (field, default) in &fields {
                if item.get(field).is_some_and(Value::is_unknown) {
                    return Err(Open::Unknown);
                }
                let part = item.get(field).and_then(Value::spelling).or(default.map(Into::into));
                key +=
                    &format!("{:?}", part.ok_or_else(|| failed(format_args!("an item of `{path}` has no `{field}`")))?);
            }
            Ok(key)
        })
    }
}
