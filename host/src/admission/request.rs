//! What the API server would know when it is asked to admit one object.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::json;

use super::answer::{Answer, Open};
use super::kind::Kind;
use super::library::Library;
use super::namespaces::Namespaces;
use crate::kubernetes::{as_mutated, as_validated};
use crate::model::ObjectType;
use crate::model::value::{Data, Map, Path, Value};

/// What a request does to its object. inlay does not know which it will be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Create,
    Update,
}

impl Operation {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Create { "CREATE" } else { "UPDATE" }
    }
}

pub(super) struct Request<'a> {
    pub library: &'a Library,
    pub object_type: ObjectType<'a>,
    pub kind: Arc<Kind>,
    pub is_namespaced: Answer<bool>,
    pub may_go_on: &'a dyn Fn() -> bool,
    /// The object as it is written, with the mutations so far.
    pub written: Value,
    /// The same, as the server shows it.
    pub object: Value,
    namespaces: &'a Namespaces,
    /// The unknowns that stand for what only a cluster knows, with what to call each.
    stand_ins: RefCell<Vec<(Value, String)>>,
}

impl<'a> Request<'a> {
    pub(super) fn new(
        (object_type, kind, written): (ObjectType<'a>, Arc<Kind>, Value),
        library: &'a Library,
        namespaces: &'a Namespaces,
        may_go_on: &'a dyn Fn() -> bool,
    ) -> Self {
        let stated = written.under(&["metadata", "namespace"]).map(|_| true);
        let mut request = Self {
            library,
            object_type,
            is_namespaced: kind
                .is_namespaced
                .or(stated)
                .ok_or_else(|| Open::Unseen("the scope of its kind".to_owned())),
            kind,
            may_go_on,
            object: written.clone(),
            written: written.clone(),
            namespaces,
            stand_ins: RefCell::default(),
        };
        request.set_written(written);
        request
    }

    pub(super) fn set_written(&mut self, written: Value) {
        let mut object = as_mutated(&written, &self.kind.shape, &|name| self.stand_in(name));
        if let Data::Map(entries) = object.data_mut() {
            entries.insert("apiVersion".to_owned(), self.api_version().into());
            entries.insert("kind".to_owned(), self.object_type.kind.into());
            if let Data::Map(metadata) = entries.entry("metadata".to_owned()).or_insert(Map::new().into()).data_mut() {
                self.add_identity(metadata);
            }
        }
        (self.written, self.object) = (written, object);
    }

    /// Pulumi makes up a name that is missing, and the client fills in a namespace.
    fn add_identity(&self, metadata: &mut Map) {
        if !metadata.contains_key("name") {
            metadata.insert("name".to_owned(), self.stand_in("the name that it will be given"));
        }
        if self.is_namespaced == Ok(false) {
            metadata.shift_remove("namespace");
        } else if !metadata.contains_key("namespace") {
            metadata.insert("namespace".to_owned(), self.stand_in("its namespace, which it does not state"));
        }
    }

    /// Moves on from mutation to validation.
    pub(super) fn finish_mutating(&mut self) {
        self.object = as_validated(&self.object, &self.kind.shape, &|name| self.stand_in(name));
    }

    fn api_version(&self) -> String {
        format!("{}/{}", self.object_type.api_group(), self.object_type.version).trim_start_matches('/').to_owned()
    }

    pub(super) fn is_namespace(&self) -> bool {
        (self.object_type.group, self.object_type.kind) == ("core", "Namespace")
    }

    /// An unknown that stands for what is called `name`, and that no update will decide.
    pub(super) fn stand_in(&self, name: &str) -> Value {
        let mut stand_ins = self.stand_ins.borrow_mut();
        if let Some((stand_in, _)) = stand_ins.iter().find(|(_, known)| known == name) {
            return stand_in.clone();
        }
        let stand_in = Value::unknown();
        stand_ins.push((stand_in.clone(), name.to_owned()));
        stand_in
    }

    /// Why a question that has met these `unknowns` is open.
    pub(super) fn open(&self, unknowns: &[Value]) -> Open {
        let stand_ins = self.stand_ins.borrow();
        let met = stand_ins.iter().find(|(stand_in, _)| unknowns.iter().any(|unknown| unknown.is(stand_in)));
        met.map_or(Open::Unknown, |(_, name)| Open::Unseen(name.clone()))
    }

    /// The text at `keys` in `holder`, if there is any.
    pub(super) fn text_in<'v>(&self, holder: &'v Value, keys: &[&str]) -> Answer<Option<&'v str>> {
        let mut value = holder;
        for key in keys {
            match value.get(key) {
                Some(inner) => value = inner,
                None if value.is_unknown() => break,
                None => return Ok(None),
            }
        }
        if value.is_unknown() { Err(self.open(std::slice::from_ref(value))) } else { Ok(value.as_text()) }
    }

    /// The entry `key` of the object's metadata, if it has or may have one.
    fn metadata(&self, key: &str) -> Option<Value> {
        let path = Path::from_iter(["metadata", key]);
        let found = self.object.at(&path).or_else(|| self.object.along(&path).find(|value| value.is_unknown()))?;
        Some(found.clone().marked(&self.object.marks_along(&path)))
    }

    /// The Namespace that the object lies in, or null. Of one that is not at hand, only the name is known.
    pub(super) fn namespace(&self) -> Value {
        let Some(name) = self.metadata("namespace").filter(|_| self.is_namespaced != Ok(false)) else {
            return Data::Null.into();
        };
        let Some(text) = name.as_text() else { return name };
        let in_files = || {
            let mut namespaces = self.library.objects.iter().filter(|object| object.type_token == Namespaces::TYPE);
            let found =
                namespaces.find(|it| it.props.under(&["metadata", "name"]).and_then(Value::as_text) == Some(text));
            found.map(|namespace| namespace.props.clone())
        };
        self.namespaces.get(text).or_else(in_files).unwrap_or_else(|| {
            let shown = if name.is_secret() { "[secret]" } else { text };
            let unseen =
                self.stand_in(&format!("the Namespace `{shown}`, which is neither in the files nor in this run"));
            let entries = [("name", name.clone()), ("labels", unseen.clone()), ("annotations", unseen.clone())];
            map([("metadata", map(entries)), ("spec", unseen.clone()), ("status", unseen)])
        })
    }

    /// What expressions know as `request`.
    pub(super) fn described(&self, operation: Operation) -> Value {
        let (group, ObjectType { version, kind, .. }) = (self.object_type.api_group(), self.object_type);
        let kind = json!({"group": group, "version": version, "kind": kind});
        let resource = json!({"group": group, "version": version, "resource": self.kind.resources[0]});
        let mut request = Value::from_marked_json(&json!({"kind": kind, "requestKind": kind, "resource": resource,
            "requestResource": resource, "operation": operation.name(), "dryRun": false}));
        if let Data::Map(entries) = request.data_mut() {
            let namespace = self.metadata(if self.is_namespace() { "name" } else { "namespace" });
            entries.extend(namespace.map(|namespace| ("namespace".to_owned(), namespace)));
            entries.extend(self.metadata("name").map(|name| ("name".to_owned(), name)));
            for key in ["userInfo", "options", "uid"] {
                entries.insert(key.to_owned(), self.stand_in(&format!("`request.{key}`")));
            }
        }
        request
    }
}

pub(super) fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map>().into()
}
