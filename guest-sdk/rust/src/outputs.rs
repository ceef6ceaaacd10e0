//! A transform's result.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::host;
use crate::kind::Kind;
use crate::output::Output;
use crate::resource::Resource;
use crate::value::Value;

/// The edits that a transform makes, gathered into one output for each top-level key.
///
/// Edits apply in the order in which they are made. Each path may use `[*]`, `[name=web]`, `$pod` and
/// `$podMetadata`. A value is anything that serde can write, with [`Output`]s at any depth.
#[derive(Default)]
#[must_use = "edits apply only if the transform returns them"]
pub struct Outputs {
    props: BTreeMap<String, host::Output>,
    options: BTreeMap<String, host::Output>,
}

impl Outputs {
    /// No edits: the resource stays as it is.
    pub fn new() -> Self {
        Self::default()
    }

    fn prop(mut self, path: &str, edit: impl FnOnce(&host::Output, &str)) -> Self {
        let target = host::target();
        if let Some(key) = target.key_of(path) {
            edit(self.props.entry(key).or_insert_with_key(|key| target.prop_output(key)), path);
        }
        self
    }

    fn option(mut self, path: &str, edit: impl FnOnce(&host::Output, &str)) -> Self {
        let target = host::target();
        if let Some(key) = target.key_of(path) {
            edit(self.options.entry(key).or_insert_with_key(|key| target.option_output(key)), path);
        }
        self
    }

    /// Puts `value` at `path`, making the maps on the way.
    pub fn set(self, path: impl AsRef<str>, value: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.set(path, &Value::new(value).0))
    }

    /// Sets `path` to `Some` value, leaves it as it is for `None`, and makes it unknown for an unknown.
    pub fn set_if_some<T: Serialize>(self, path: impl AsRef<str>, value: impl Into<Output<Option<T>>>) -> Self {
        match value.into().known() {
            Some(Some(value)) => self.set(path, value),
            Some(None) => self,
            None => self.set(path, Output::<T>::unknown()),
        }
    }

    /// Sets `path` only where it is absent or null.
    pub fn set_default(self, path: impl AsRef<str>, value: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.set_default(path, &Value::new(value).0))
    }

    /// Replaces each existing value at `path` with what `change` makes of it; `None` leaves it as it is.
    ///
    /// An unknown item, or an unknown list of them, stays unknown.
    pub fn update<T: DeserializeOwned, U: Serialize>(
        mut self,
        path: impl AsRef<str>,
        mut change: impl FnMut(T) -> Output<Option<U>>,
    ) -> Result<Self> {
        for place in Resource::current().select(path) {
            if !matches!(place.value.kind(), Kind::Absent | Kind::Null) {
                self = self.set_if_some(&place.path, place.read()?.and_then(&mut change));
            }
        }
        Ok(self)
    }

    /// Puts `item` into a list, before the index that `path` ends in.
    pub fn insert(self, path: impl AsRef<str>, item: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.insert(path, &Value::new(item).0))
    }

    /// Puts `item` at the end of the list at `path`, making the list if need be.
    pub fn append(self, path: impl AsRef<str>, item: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.append(path, &Value::new(item).0))
    }

    /// Appends `item` unless the list has an equal one.
    pub fn ensure(self, path: impl AsRef<str>, item: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.ensure(path, &Value::new(item).0))
    }

    /// Puts `items` at the end of the list at `path`, unless it holds them in a row.
    pub fn append_once(self, path: impl AsRef<str>, items: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.append_once(path, &Value::new(items).0))
    }

    /// Puts `items` at the start of the list at `path`, unless it holds them in a row.
    pub fn prepend_once(self, path: impl AsRef<str>, items: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.prepend_once(path, &Value::new(items).0))
    }

    /// Merges `value` into what is at `path`: maps by key, and lists by merge key. The given values win.
    ///
    /// Under `cargo test` no merge key is known, so the items of every list go by `name`.
    pub fn merge(self, path: impl AsRef<str>, value: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.merge(path, &Value::new(value).0))
    }

    /// As `merge`, but the resource's values win.
    pub fn fill(self, path: impl AsRef<str>, value: impl Serialize) -> Self {
        self.prop(path.as_ref(), |output, path| output.fill(path, &Value::new(value).0))
    }

    /// Takes out whatever is at `path`.
    pub fn remove(self, path: impl AsRef<str>) -> Self {
        self.prop(path.as_ref(), host::Output::remove)
    }

    /// Makes whatever is at `path` secret.
    pub fn make_secret(self, path: impl AsRef<str>) -> Self {
        self.prop(path.as_ref(), host::Output::make_secret)
    }

    /// Sets an option, such as `protect` or `customTimeouts.create`.
    pub fn set_option(self, path: impl AsRef<str>, value: impl Serialize) -> Self {
        self.option(path.as_ref(), |output, path| output.set(path, &Value::new(value).0))
    }

    /// Adds `item` to a list option, such as `ignoreChanges`, unless it is there.
    pub fn ensure_option(self, path: impl AsRef<str>, item: impl Serialize) -> Self {
        self.option(path.as_ref(), |output, path| output.ensure(path, &Value::new(item).0))
    }

    /// Unsets an option, or takes an item out of one.
    pub fn remove_option(self, path: impl AsRef<str>) -> Self {
        self.option(path.as_ref(), host::Output::remove)
    }

    pub(crate) fn into_host(self) -> Vec<host::Output> {
        self.props.into_values().chain(self.options.into_values()).collect()
    }
}
