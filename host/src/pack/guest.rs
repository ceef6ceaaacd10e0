//! One instance of a pack: starting it, and the handles that it holds.

use wasmtime::component::{Component, HasSelf, Linker, Resource as Handle, ResourceTable};
use wasmtime::{Result, Store};

use super::bindings::generated;
use super::sandbox::{MAX_COPY_BYTES, MAX_HANDLES, MAX_HELD_BYTES, Warden};
use super::{Cancellation, Failed, Failure, Limits};
use crate::model::call::{Call, Effects, OutputId, Refusal, View};
use crate::model::value::{Edit, Value};

/// A component whose imports and exports have been checked against the contract.
pub(super) struct Linked(generated::PackPre<Guest>);

impl Linked {
    pub(super) fn new(component: &Component) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        generated::Pack::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
        Ok(Self(generated::PackPre::new(linker.instantiate_pre(component)?)?))
    }
}

/// The host's side of one instance.
pub(super) struct Guest {
    /// Nothing during `describe`.
    pub(super) call: Option<Call>,
    pub(super) handles: ResourceTable,
    pub(super) warden: Warden,
    /// What the values behind its handles cost, apart from the handles themselves.
    held_bytes: usize,
}

impl Guest {
    fn store(linked: &Linked, call: Option<Call>, warden: Warden) -> Store<Self> {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        let mut store = Store::new(linked.0.engine(), Self { call, handles, warden, held_bytes: 0 });
        store.limiter(|guest| &mut guest.warden);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(MAX_COPY_BYTES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| store.data().warden.on_tick());
        store
    }

    pub(super) fn describe(linked: &Linked, limits: Limits) -> Result<String, Failure> {
        let mut store = Self::store(linked, None, Warden::new(limits, Cancellation::default()));
        let described = linked.0.instantiate(&mut store).and_then(|pack| pack.call_describe(&mut store));
        described.map_err(|error| Failure::of(&error, false))
    }

    pub(super) fn transform(
        linked: &Linked,
        call: Call,
        settings: &Value,
        limits: Limits,
        cancellation: &Cancellation,
    ) -> Result<Effects, Failed> {
        let name = call.transform().name.clone();
        let mut store = Self::store(linked, Some(call), Warden::new(limits, cancellation.clone()));
        let returned = (|| {
            let pack = linked.0.instantiate(&mut store)?;
            let settings = store.data_mut().hand_over(View::of(settings.clone()))?;
            let result = pack.call_transform(&mut store, &name, Handle::new_own(0), settings)?;
            let guest = store.data_mut();
            match result {
                Ok(outputs) => outputs.iter().map(|output| Ok(*guest.handles.get(output)?)).collect(),
                Err(message) => Err(guest.call()?.failure(&message).into()),
            }
        })();
        let call = store.into_data().call.expect("the store was made with a call");
        let logs = call.logs();
        let returned: Result<Vec<_>, _> = returned.map_err(|error| Failure::of(&error, call.has_read_secret()));
        returned.and_then(|outputs| Ok(call.finish(&outputs)?)).map_err(|failure| Failed { failure, logs })
    }

    /// The call, while it has time left. Wasmtime checks only in loops and on entering the pack's own functions.
    pub(super) fn call(&mut self) -> Result<&mut Call> {
        self.warden.check()?;
        self.call.as_mut().ok_or_else(outside_a_transform)
    }

    /// Asks the call about the value behind `handle`.
    pub(super) fn ask<T>(
        &mut self,
        handle: &Handle<View>,
        ask: impl FnOnce(&mut Call, &View) -> Result<T, Refusal>,
    ) -> Result<T> {
        let view = self.handles.get(handle)?.clone();
        Ok(ask(self.call()?, &view)?)
    }

    pub(super) fn hand_over(&mut self, view: View) -> Result<Handle<View>> {
        self.held_bytes += view.bytes();
        if self.held_bytes > MAX_HELD_BYTES {
            return Err(Failure::Dependencies.into());
        }
        Ok(self.handles.push(view)?)
    }

    pub(super) fn take_back(&mut self, handle: Handle<View>) -> Result<()> {
        self.held_bytes -= self.handles.delete(handle)?.bytes();
        Ok(())
    }

    /// One handle may be passed many times, and each time counts.
    pub(super) fn views(&self, parts: &[Handle<View>]) -> Result<Vec<View>> {
        if parts.len() > MAX_HANDLES {
            return Err(Failure::Handles.into());
        }
        let views = parts.iter().map(|part| self.handles.get(part)).collect::<Result<Vec<_>, _>>()?;
        if views.iter().map(|view| view.bytes()).sum::<usize>() > MAX_HELD_BYTES {
            return Err(Failure::Dependencies.into());
        }
        Ok(views.into_iter().cloned().collect())
    }

    pub(super) fn edit(&mut self, output: &Handle<OutputId>, path: &str, edit: &Edit) -> Result<()> {
        let output = *self.handles.get(output)?;
        let call = self.call.as_mut().ok_or_else(outside_a_transform)?;
        let done = call.edit_while(output, path, edit, &|| self.warden.check().is_ok());
        self.warden.check()?;
        Ok(done?)
    }

    pub(super) fn write(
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
