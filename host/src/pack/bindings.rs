//! The interface in `wit/`, bound to a [`Call`].

use wasmtime::component::{Component, HasSelf, Linker, Resource as Handle, ResourceTable};
use wasmtime::{Result, Store};

use self::generated::inlay::pack::host::{Host, HostOutput, HostTarget, HostValue, Kind, Target};
use super::sandbox::{MAX_COPY_BYTES, MAX_HANDLES, Warden};
use super::{Cancellation, Failed, Failure, Limits};
use crate::call::{self, Call, Effects, OutputId, Refusal, Section, View};
use crate::value::{Edit, Value};

mod generated {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "pack",
        imports: { default: trappable },
        with: {
            "inlay:pack/host.value": crate::call::View,
            "inlay:pack/host.output": crate::call::OutputId,
        },
    });
}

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
    call: Option<Call>,
    handles: ResourceTable,
    warden: Warden,
}

impl Guest {
    fn store(linked: &Linked, call: Option<Call>, warden: Warden) -> Store<Self> {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        let mut store = Store::new(linked.0.engine(), Self { call, handles, warden });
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
            let settings = store.data_mut().handles.push(View::of(settings.clone()))?;
            let result = pack.call_transform(&mut store, &name, Handle::new_own(0), settings)?;
            let guest = store.data_mut();
            match result {
                Ok(outputs) => outputs.iter().map(|output| Ok(*guest.handles.get(output)?)).collect(),
                Err(message) => Err(guest.call()?.failure(&message).into()),
            }
        })();
        let call = store.into_data().call.expect("the store was made with a call");
        let logs = call.logs().to_vec();
        let returned: Result<Vec<_>, _> = returned.map_err(|error| Failure::of(&error, call.has_read_secret()));
        returned.and_then(|outputs| Ok(call.finish(&outputs)?)).map_err(|failure| Failed { failure, logs })
    }

    fn call(&mut self) -> Result<&mut Call> {
        self.call.as_mut().ok_or_else(|| Refusal::Misuse("it uses the host outside a transform".into()).into())
    }

    /// Asks the call about the value behind `handle`.
    fn ask<T>(&mut self, handle: &Handle<View>, ask: impl FnOnce(&mut Call, &View) -> Result<T, Refusal>) -> Result<T> {
        let view = self.handles.get(handle)?.clone();
        Ok(ask(self.call()?, &view)?)
    }

    fn hand_over<T: Send + 'static>(&mut self, held: T) -> Result<Handle<T>> {
        Ok(self.handles.push(held)?)
    }

    fn views(&self, parts: &[Handle<View>]) -> Result<Vec<View>> {
        parts.iter().map(|part| Ok(self.handles.get(part)?.clone())).collect()
    }

    fn edit(&mut self, output: &Handle<OutputId>, path: &str, edit: &Edit) -> Result<()> {
        let output = *self.handles.get(output)?;
        Ok(self.call()?.edit(output, path, edit)?)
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

impl Host for Guest {
    fn log(&mut self, message: String) -> Result<()> {
        self.call.as_mut().map_or(Ok(()), |call| Ok(call.log(&message)?))
    }

    fn fail(&mut self, message: String) -> Result<()> {
        Err(self.call.as_ref().map_or_else(|| Refusal::failed(&message), |call| call.failure(&message)).into())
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
        Ok(self.handles.delete(value).map(drop)?)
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

    fn remove(&mut self, output: Handle<OutputId>, path: String) -> Result<()> {
        self.edit(&output, &path, &Edit::Remove)
    }

    fn make_secret(&mut self, output: Handle<OutputId>, path: String) -> Result<()> {
        self.edit(&output, &path, &Edit::MakeSecret)
    }

    fn drop(&mut self, output: Handle<OutputId>) -> Result<()> {
        Ok(self.handles.delete(output).map(drop)?)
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
        self.hand_over(output)
    }

    fn option_output(&mut self, _: Handle<Target>, key: String) -> Result<Handle<OutputId>> {
        let output = self.call()?.output(Section::Options, &key)?;
        self.hand_over(output)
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
        self.call().map(Call::omit)
    }

    fn drop(&mut self, _: Handle<Target>) -> Result<()> {
        Ok(())
    }
}
