//! The same interface as the component's bindings, over a [`Call`] on this thread.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) use crate::model::call::Kind;
use crate::model::call::{Call, Effects, OutputId, Refusal, Section, View};
use crate::model::value::{Edit, End, Winner};

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Runs `transform` as the guest of `call`.
pub(crate) fn host(call: Call, transform: impl FnOnce() -> Result<Vec<Output>, String>) -> Result<Effects, Refusal> {
    CALL.set(Some(call));
    let returned = catch_unwind(AssertUnwindSafe(transform));
    let call = CALL.take().expect("set above");
    match returned {
        Ok(Ok(outputs)) => call.finish(&outputs.iter().map(|output| output.0).collect::<Vec<_>>()),
        Ok(Err(message)) => Err(call.failure(&message)),
        Err(payload) => Err(*payload.downcast::<Refusal>().unwrap_or_else(|panic| resume_unwind(panic))),
    }
}

/// A refusal unwinds to [`host`], as a trap would.
fn ask<T>(question: impl FnOnce(&mut Call) -> Result<T, Refusal>) -> T {
    let answer =
        CALL.with_borrow_mut(|call| question(call.as_mut().expect("values exist only while a transform runs")));
    answer.unwrap_or_else(|refusal| resume_unwind(Box::new(refusal)))
}

pub(crate) fn log(message: &str) {
    ask(|call| call.log(message));
}

pub(crate) fn fail(message: &str) {
    ask(|call| Err::<(), _>(call.failure(message)));
}

pub(crate) struct Value(pub(crate) View);

fn views(parts: &[&Value]) -> Vec<View> {
    parts.iter().map(|part| part.0.clone()).collect()
}

impl Value {
    pub(crate) fn from_json(json: &str, parts: &[&Self]) -> Self {
        Self(ask(|call| call.build(json, &views(parts))))
    }

    pub(crate) fn concat(parts: &[&Self]) -> Self {
        Self(ask(|call| call.concat(&views(parts))))
    }

    pub(crate) fn kind(&self) -> Kind {
        ask(|call| Ok(call.kind(&self.0)))
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.0.is_secret()
    }

    pub(crate) fn dependencies(&self) -> Vec<String> {
        ask(|call| Ok(call.dependencies(&self.0)))
    }

    pub(crate) fn at(&self, path: &str) -> Self {
        Self(ask(|call| call.at(&self.0, path)))
    }

    pub(crate) fn select(&self, path: &str) -> Vec<(String, Self)> {
        ask(|call| call.select(&self.0, path)).into_iter().map(|(path, view)| (path, Self(view))).collect()
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        ask(|call| call.keys(&self.0))
    }

    pub(crate) fn length(&self) -> usize {
        ask(|call| call.length(&self.0))
    }

    pub(crate) fn json(&self) -> String {
        ask(|call| Ok(call.json(&self.0)))
    }

    pub(crate) fn reveal(&self) -> Self {
        Self(ask(|call| call.reveal(&self.0)))
    }
}

pub(crate) struct Output(OutputId);

impl Output {
    fn write(&self, path: &str, edit: fn(crate::model::value::Value) -> Edit, value: &Value) {
        let value = ask(|call| call.copy(&value.0));
        ask(|call| call.edit(self.0, path, &edit(value)));
    }

    pub(crate) fn set(&self, path: &str, to: &Value) {
        self.write(path, Edit::Set, to);
    }

    pub(crate) fn set_default(&self, path: &str, to: &Value) {
        self.write(path, Edit::SetDefault, to);
    }

    pub(crate) fn insert(&self, path: &str, item: &Value) {
        self.write(path, Edit::Insert, item);
    }

    pub(crate) fn append(&self, path: &str, item: &Value) {
        self.write(path, Edit::Append, item);
    }

    pub(crate) fn ensure(&self, path: &str, item: &Value) {
        self.write(path, Edit::Ensure, item);
    }

    pub(crate) fn append_once(&self, path: &str, items: &Value) {
        self.write(path, |items| Edit::AddOnce(items, End::Back), items);
    }

    pub(crate) fn prepend_once(&self, path: &str, items: &Value) {
        self.write(path, |items| Edit::AddOnce(items, End::Front), items);
    }

    pub(crate) fn merge(&self, path: &str, value: &Value) {
        self.write(path, |value| Edit::Merge(value, Winner::Given), value);
    }

    pub(crate) fn fill(&self, path: &str, value: &Value) {
        self.write(path, |value| Edit::Merge(value, Winner::Own), value);
    }

    pub(crate) fn remove(&self, path: &str) {
        ask(|call| call.edit(self.0, path, &Edit::Remove));
    }

    pub(crate) fn make_secret(&self, path: &str) {
        ask(|call| call.edit(self.0, path, &Edit::MakeSecret));
    }
}

pub(crate) struct Target;

impl Target {
    pub(crate) fn type_(&self) -> String {
        ask(|call| Ok(call.resource().type_token.clone()))
    }

    pub(crate) fn name(&self) -> String {
        ask(|call| Ok(call.resource().name.clone()))
    }

    pub(crate) fn context(&self) -> Value {
        Value(ask(|call| Ok(call.context())))
    }

    pub(crate) fn find_related(&self, name: &str, path: &str, text: &str) -> Value {
        Value(ask(|call| call.find_related(name, path, text)))
    }

    pub(crate) fn props(&self) -> Value {
        Value(ask(|call| Ok(call.props())))
    }

    pub(crate) fn options(&self) -> Value {
        Value(ask(|call| Ok(call.options())))
    }

    pub(crate) fn key_of(&self, path: &str) -> Option<String> {
        ask(|call| call.key_of(path))
    }

    pub(crate) fn prop_output(&self, key: &str) -> Output {
        Output(ask(|call| call.output(Section::Props, key)))
    }

    pub(crate) fn option_output(&self, key: &str) -> Output {
        Output(ask(|call| call.output(Section::Options, key)))
    }

    pub(crate) fn violation(&self, rule: &str, path: &str, message: &str) {
        ask(|call| call.violation(rule, path, message));
    }

    pub(crate) fn undecided(&self, rule: &str, path: &str) {
        ask(|call| call.undecided(rule, path));
    }

    pub(crate) fn note(&self, path: &str, message: &str) {
        ask(|call| call.note(path, message));
    }

    pub(crate) fn omit(&self) {
        ask(|call| {
            call.omit();
            Ok(())
        });
    }
}
