//! Calling a pack's two exports, each time in a fresh instance.

use wasmtime::component::{Component, HasSelf, Linker, Resource as Handle};
use wasmtime::{Result, Store};

use super::bindings;
use super::cancellation::Cancellation;
use super::failure::{Failed, Failure};
use super::guest::Guest;
use super::limiter::Limiter;
use super::sandbox::{Limits, MAX_COPY_BYTES, MAX_HANDLES};
use crate::model::call::{Call, Effects, OutputId, View};
use crate::model::value::Value;

/// A component whose imports and exports have been checked against the contract.
pub(super) struct Linked(bindings::PackPre<Guest>);

impl Linked {
    pub(super) fn new(component: &Component) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        bindings::Pack::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
        Ok(Self(bindings::PackPre::new(linker.instantiate_pre(component)?)?))
    }

    /// The pack's description, as JSON that has not been checked.
    pub(super) fn describe(&self, limits: Limits) -> Result<String, Failure> {
        let mut store = self.store(None, Limiter::new(limits, Cancellation::default()));
        let described = self.0.instantiate(&mut store).and_then(|pack| pack.call_describe(&mut store));
        described.map_err(|error| Failure::of(&error, false))
    }

    /// Runs the transform that `call` is for.
    pub(super) fn transform(
        &self,
        call: Call,
        settings: &Value,
        limits: Limits,
        cancellation: &Cancellation,
    ) -> Result<Effects, Failed> {
        let name = call.transform().name.clone();
        let mut store = self.store(Some(call), Limiter::new(limits, cancellation.clone()));
        let returned = self.call_transform(&mut store, &name, settings);
        let call = store.into_data().into_call().expect("the store was made with a call");
        let logs = call.logs();
        match returned {
            Ok(outputs) => call.finish(&outputs).map_err(|refusal| Failed { failure: refusal.into(), logs }),
            Err(error) => Err(Failed { failure: Failure::of(&error, call.has_read_secret()), logs }),
        }
    }

    /// The outputs that the pack returns.
    fn call_transform(&self, store: &mut Store<Guest>, name: &str, settings: &Value) -> Result<Vec<OutputId>> {
        let pack = self.0.instantiate(&mut *store)?;
        let settings = store.data_mut().hand_over(View::of(settings.clone()))?;
        let target = Handle::new_own(0);
        let result = pack.call_transform(&mut *store, name, target, settings)?;
        let guest = store.data_mut();
        match result {
            Ok(outputs) => outputs.iter().map(|output| guest.output_id(output)).collect(),
            Err(message) => Err(guest.call()?.failure(&message).into()),
        }
    }

    fn store(&self, call: Option<Call>, limiter: Limiter) -> Store<Guest> {
        let mut store = Store::new(self.0.engine(), Guest::new(call, limiter));
        store.limiter(|guest| &mut guest.limiter);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(MAX_COPY_BYTES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| store.data().limiter.on_tick());
        store
    }
}
