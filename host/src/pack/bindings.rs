//! The interface in `wit/`, bound to a [`Call`].

use wasmtime::Result;
use wasmtime::component::Resource as Handle;

use self::generated::inlay::pack::host::{Host, HostOutput, HostTarget, HostValue, Kind, Target};
use super::guest::Guest;
use crate::model::call::{self, Call, OutputId, Refusal, Section, View};
use crate::model::value::Edit;

pub(super) mod generated {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "pack",
        imports: { default: trappable },
        with: {
            "inlay:pack/host.value": crate::model::call::View,
            "inlay:pack/host.output": crate::model::call::OutputId,
        },
    });
}

impl Host for Guest {
    fn log(&mut self, message: String) -> Result<()> {
        self.warden.check()?;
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
        self.call().map(Call::omit)
    }

    fn drop(&mut self, _: Handle<Target>) -> Result<()> {
        Ok(())
    }
}
