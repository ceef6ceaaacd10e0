//! The host's side of one instance: the handles that it holds, and the interface in `wit/` bound to a [`Call`].

use wasmtime::Result;
use wasmtime::component::{Resource as Handle, ResourceTable};

use super::bindings::inlay::pack::host::{Host, HostOutput, HostTarget, HostValue, Kind, Target};
use super::failure::Failure;
use super::limiter::Limiter;
use super::sandbox::{MAX_HANDLES, MAX_HELD_BYTES};
use crate::model::call::{self, Call, OutputId, Refusal, Section, View};
use crate::model::value::{Edit, End, Value, Winner};

/// What the host keeps for one instance.
pub(super) struct Guest {
    /// Nothing during `describe`.
    call: Option<Call>,
    handles: ResourceTable,
    pub(super) limiter: Limiter,
    /// What the values behind its handles cost, apart from the handles themselves.
    held_bytes: usize,
}

impl Guest {
    pub(super) fn new(call: Option<Call>, limiter: Limiter) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        Self { call, handles, limiter, held_bytes: 0 }
    }

    pub(super) fn into_call(self) -> Option<Call> {
        self.call
    }

    pub(super) fn output_id(&self, output: &Handle<OutputId>) -> Result<OutputId> {
        Ok(*self.handles.get(output)?)
    }

    /// The call, while it has time left. Wasmtime checks only in loops and on entering the pack's own functions.
    pub(super) fn call(&mut self) -> Result<&mut Call> {
        self.limiter.check()?;
        self.call.as_mut().ok_or_else(outside_a_transform)
    }

    /// Asks the call about the value behind `handle`.
    fn ask<T>(&mut self, handle: &Handle<View>, ask: impl FnOnce(&mut Call, &View) -> Result<T, Refusal>) -> Result<T> {
        let view = self.handles.get(handle)?.clone();
        Ok(ask(self.call()?, &view)?)
    }

    /// Gives the pack a handle to `view`.
    pub(super) fn hand_over(&mut self, view: View) -> Result<Handle<View>> {
        self.held_bytes += view.bytes();
        if self.held_bytes > MAX_HELD_BYTES {
            return Err(Failure::Dependencies.into());
        }
        Ok(self.handles.push(view)?)
    }

    fn take_back(&mut self, handle: Handle<View>) -> Result<()> {
        self.held_bytes -= self.handles.delete(handle)?.bytes();
        Ok(())
    }

    /// One handle may be passed many times, and each time counts.
    fn views(&self, parts: &[Handle<View>]) -> Result<Vec<View>> {
        if parts.len() > MAX_HANDLES {
            return Err(Failure::Handles.into());
        }
        let views = parts.iter().map(|part| self.handles.get(part)).collect::<Result<Vec<_>, _>>()?;
        if views.iter().map(|view| view.bytes()).sum::<usize>() > MAX_HELD_BYTES {
            return Err(Failure::Dependencies.into());
        }
        Ok(views.into_iter().cloned().collect())
    }

    fn edit(&mut self, output: &Handle<OutputId>, path: &str, edit: &Edit) -> Result<()> {
        let output = self.output_id(output)?;
        let call = self.call.as_mut().ok_or_else(outside_a_transform)?;
        let done = call.edit_while(output, path, edit, &|| self.limiter.check().is_ok());
        self.limiter.check()?;
        Ok(done?)
    }

    fn write(
        &mut self,
        output: &Handle<OutputId>,
        path: &str,
        edit: fn(Value) -> Edit,
        value: &Handle<View>,
    ) -> Result<()> {
        let value = self.ask(value, |call, view| call.copy(view))?;
        self.edit(output, path, &edit(value))
    }
}

fn outside_a_transform() -> wasmtime::Error {
    Refusal::Misuse("it uses the host outside a transform".into()).into()
}

impl Host for Guest {
    fn log(&mut self, message: String) -> Result<()> {
        self.limiter.check()?;
        if let Some(call) = &mut self.call {
            call.log(&message)?;
        }
        Ok(())
    }

    fn fail(&mut self, message: String) -> Result<()> {
        let refusal = match &self.call {
            Some(call) => call.failure(&message),
            None => Refusal::failed(&message),
        };
        Err(refusal.into())
    }
}

impl HostValue for Guest {
    fn from_json(&mut self, json: String, parts: Vec<Handle<View>>) -> Result<Handle<View>> {
        let parts = self.views(&parts)?;
        let built = self.call()?.build(&json, &parts)?;
        self.hand_over(built)
    }

    fn concat(&mut self, parts: Vec<Handle<View>>) -> Result<Handle<View>> {
        let parts = self.views(&parts)?;
        let joined = self.call()?.concat(&parts)?;
        self.hand_over(joined)
    }

    fn kind(&mut self, value: Handle<View>) -> Result<Kind> {
        Ok(match self.ask(&value, |call, view| Ok(call.kind(view)))? {
            call::Kind::Absent => Kind::Absent,
            call::Kind::Null => Kind::Null,
            call::Kind::Boolean => Kind::Boolean,
            call::Kind::Number => Kind::Number,
            call::Kind::Text => Kind::Text,
            call::Kind::Sequence => Kind::Sequence,
            call::Kind::Mapping => Kind::Mapping,
            call::Kind::Opaque => Kind::Opaque,
            call::Kind::Unknown => Kind::Unknown,
            call::Kind::Withheld => Kind::Withheld,
        })
    }

    fn is_secret(&mut self, value: Handle<View>) -> Result<bool> {
        Ok(self.handles.get(&value)?.is_secret())
    }

    fn dependencies(&mut self, value: Handle<View>) -> Result<Vec<String>> {
        self.ask(&value, |call, view| Ok(call.dependencies(view)))
    }

    fn at(&mut self, value: Handle<View>, path: String) -> Result<Handle<View>> {
        let found = self.ask(&value, |call, view| call.at(view, &path))?;
        self.hand_over(found)
    }

    fn select(&mut self, value: Handle<View>, path: String) -> Result<Vec<(String, Handle<View>)>> {
        let places = self.ask(&value, |call, view| call.select(view, &path))?;
        places.into_iter().map(|(path, view)| Ok((path, self.hand_over(view)?))).collect()
    }

    fn keys(&mut self, value: Handle<View>) -> Result<Vec<String>> {
        self.ask(&value, Call::keys)
    }

    fn length(&mut self, value: Handle<View>) -> Result<u32> {
        Ok(self.ask(&value, Call::length)?.try_into()?)
    }

    fn json(&mut self, value: Handle<View>) -> Result<String> {
        self.ask(&value, |call, view| Ok(call.json(view)))
    }

    fn reveal(&mut self, value: Handle<View>) -> Result<Handle<View>> {
        let revealed = self.ask(&value, |call, view| call.reveal(view))?;
        self.hand_over(revealed)
    }

    fn drop(&mut self, value: Handle<View>) -> Result<()> {
        self.take_back(value)
    }
}

impl HostOutput for Guest {
    fn set(&mut self, output: Handle<OutputId>, path: String, to: Handle<View>) -> Result<()> {
        self.write(&output, &path, Edit::Set, &to)
    }

    fn set_default(&mut self, output: Handle<OutputId>, path: String, to: Handle<View>) -> Result<()> {
        self.write(&output, &path, Edit::SetDefault, &to)
    }

    fn insert(&mut self, output: Handle<OutputId>, path: String, item: Handle<View>) -> Result<()> {
        self.write(&output, &path, Edit::Insert, &item)
    }

    fn append(&mut self, output: Handle<OutputId>, path: String, item: Handle<View>) -> Result<()> {
        self.write(&output, &path, Edit::Append, &item)
    }

    fn ensure(&mut self, output: Handle<OutputId>, path: String, item: Handle<View>) -> Result<()> {
        self.write(&output, &path, Edit::Ensure, &item)
    }

    fn append_once(&mut self, output: Handle<OutputId>, path: String, items: Handle<View>) -> Result<()> {
        self.write(&output, &path, |items| Edit::AddOnce(items, End::Back), &items)
    }

    fn prepend_once(&mut self, output: Handle<OutputId>, path: String, items: Handle<View>) -> Result<()> {
        self.write(&output, &path, |items| Edit::AddOnce(items, End::Front), &items)
    }

    fn merge(&mut self, output: Handle<OutputId>, path: String, value: Handle<View>) -> Result<()> {
        self.write(&output, &path, |value| Edit::Merge(value, Winner::Given), &value)
    }

    fn fill(&mut self, output: Handle<OutputId>, path: String, value: Handle<View>) -> Result<()> {
        self.write(&output, &path, |value| Edit::Merge(value, Winner::Own), &value)
    }

    fn remove(&mut self, output: Handle<OutputId>, path: String) -> Result<()> {
        self.edit(&output, &path, &Edit::Remove)
    }

    fn make_secret(&mut self, output: Handle<OutputId>, path: String) -> Result<()> {
        self.edit(&output, &path, &Edit::MakeSecret)
    }

    fn drop(&mut self, output: Handle<OutputId>) -> Result<()> {
        self.handles.delete(output)?;
        Ok(())
    }
}

/// An instance has one target, so its handle stands for nothing in the table.
impl HostTarget for Guest {
    fn type_(&mut self, _: Handle<Target>) -> Result<String> {
        Ok(self.call()?.resource().type_token.clone())
    }

    fn name(&mut self, _: Handle<Target>) -> Result<String> {
        Ok(self.call()?.resource().name.clone())
    }

    fn context(&mut self, _: Handle<Target>) -> Result<Handle<View>> {
        let context = self.call()?.context();
        self.hand_over(context)
    }

    fn find_related(&mut self, _: Handle<Target>, name: String, path: String, text: String) -> Result<Handle<View>> {
        let found = self.call()?.find_related(&name, &path, &text)?;
        self.hand_over(found)
    }

    fn props(&mut self, _: Handle<Target>) -> Result<Handle<View>> {
        let props = self.call()?.props();
        self.hand_over(props)
    }

    fn options(&mut self, _: Handle<Target>) -> Result<Handle<View>> {
        let options = self.call()?.options();
        self.hand_over(options)
    }

    fn key_of(&mut self, _: Handle<Target>, path: String) -> Result<Option<String>> {
        Ok(self.call()?.key_of(&path)?)
    }

    fn prop_output(&mut self, _: Handle<Target>, key: String) -> Result<Handle<OutputId>> {
        let output = self.call()?.output(Section::Props, &key)?;
        Ok(self.handles.push(output)?)
    }

    fn option_output(&mut self, _: Handle<Target>, key: String) -> Result<Handle<OutputId>> {
        let output = self.call()?.output(Section::Options, &key)?;
        Ok(self.handles.push(output)?)
    }

    fn violation(&mut self, _: Handle<Target>, rule: String, path: String, message: String) -> Result<()> {
        Ok(self.call()?.violation(&rule, &path, &message)?)
    }

    fn undecided(&mut self, _: Handle<Target>, rule: String, path: String) -> Result<()> {
        Ok(self.call()?.undecided(&rule, &path)?)
    }

    fn note(&mut self, _: Handle<Target>, path: String, message: String) -> Result<()> {
        Ok(self.call()?.note(&path, &message)?)
    }

    fn omit(&mut self, _: Handle<Target>) -> Result<()> {
        self.call()?.omit();
        Ok(())
    }

    fn drop(&mut self, _: Handle<Target>) -> Result<()> {
        Ok(())
    }
}
