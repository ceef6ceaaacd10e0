//! Reading cel-spec's cases, which are in protobuf's text format.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use inlay::expression::{CelValue, Key};
use protox::prost_reflect::{DynamicMessage, MessageDescriptor, Value};

/// What the source of a case holds if it needs protobuf's messages.
const MESSAGES: [&str; 3] = ["TestAllTypes", "google.protobuf.", "cel.expr.conformance."];

pub struct Case {
    pub name: String,
    pub source: String,
    pub bindings: HashMap<String, CelValue>,
    /// Whether its names are not to be checked before it runs.
    pub is_unchecked: bool,
    /// Nothing for an error.
    pub expected: Option<CelValue>,
}

pub struct Reader {
    folder: PathBuf,
    file_type: MessageDescriptor,
}

impl Reader {
    pub fn new(checkout: &Path) -> Result<Self> {
        let folder = checkout.join("tests/simple/testdata");
        anyhow::ensure!(folder.is_dir(), "there are no cases in {}", folder.display());
        let mut compiler = protox::Compiler::new([checkout.join("proto")])?;
        for file in ["test/simple", "proto2/test_all_types", "proto3/test_all_types"] {
            compiler.open_file(format!("cel/expr/conformance/{file}.proto"))?;
        }
        let file_type = compiler.descriptor_pool().get_message_by_name("cel.expr.conformance.test.SimpleTestFile");
        Ok(Self { folder, file_type: file_type.context("cel-spec has no `SimpleTestFile`")? })
    }

    /// Those that need no protobuf. An older cel-spec lacks some files, which then have none.
    pub fn cases(&self, file: &str) -> Result<Vec<Case>> {
        let path = self.folder.join(format!("{file}.textproto"));
        if !path.exists() {
            return Ok(Vec::new());
        }
        let parsed = DynamicMessage::parse_text_format(self.file_type.clone(), &std::fs::read_to_string(&path)?);
        let sections = messages(&parsed.with_context(|| format!("cannot read {}", path.display()))?, "section");
        Ok(sections.iter().flat_map(|section| messages(section, "test")).filter_map(|it| case(file, &it)).collect())
    }
}

/// Nothing if it needs protobuf.
fn case(file: &str, test: &DynamicMessage) -> Option<Case> {
    let source = test.get_field_by_name("expr")?.as_str()?.to_owned();
    if MESSAGES.iter().any(|name| source.contains(name)) {
        return None;
    }
    let mut bindings = HashMap::new();
    for (name, bound) in test.get_field_by_name("bindings")?.as_map()? {
        bindings.insert(name.as_str()?.to_owned(), value_in(bound.as_message()?, "value")?);
    }
    let expected = if test.has_field_by_name("value") {
        Some(value_in(test, "value")?)
    } else if test.has_field_by_name("typed_result") {
        Some(value_in(test.get_field_by_name("typed_result")?.as_message()?, "result")?)
    } else if test.has_field_by_name("eval_error") || test.has_field_by_name("any_eval_errors") {
        None
    } else {
        Some(true.into())
    };
    let is_unchecked = test.get_field_by_name("disable_check")?.as_bool()?;
    Some(Case {
        name: format!("{file}/{}", test.get_field_by_name("name")?.as_str()?),
        source,
        bindings,
        is_unchecked,
        expected,
    })
}

fn messages(holder: &DynamicMessage, field: &str) -> Vec<DynamicMessage> {
    let list = holder.get_field_by_name(field);
    list.iter().filter_map(|list| list.as_list()).flatten().filter_map(Value::as_message).cloned().collect()
}

fn value_in(holder: &DynamicMessage, field: &str) -> Option<CelValue> {
    value_of(holder.get_field_by_name(field)?.as_message()?)
}

/// Nothing for a message or an enum.
fn value_of(message: &DynamicMessage) -> Option<CelValue> {
    let (field, value) = message.fields().next()?;
    Some(match (field.name(), value) {
        ("null_value", _) => CelValue::Null,
        ("type_value", Value::String(name)) => CelValue::Type(name.clone().leak()),
        (_, Value::Bool(truth)) => CelValue::Bool(*truth),
        (_, Value::I64(number)) => CelValue::Int(*number),
        (_, Value::U64(number)) => CelValue::Uint(*number),
        (_, Value::F64(number)) => CelValue::Double(*number),
        (_, Value::String(text)) => text.as_str().into(),
        (_, Value::Bytes(bytes)) => CelValue::Bytes(bytes[..].into()),
        ("list_value", Value::Message(list)) => {
            CelValue::List(messages(list, "values").iter().map(value_of).collect::<Option<_>>()?)
        }
        ("map_value", Value::Message(map)) => {
            let entry = |entry| Some((Key::of(&value_in(&entry, "key")?)?, value_in(&entry, "value")?));
            CelValue::Map(Arc::new(messages(map, "entries").into_iter().map(entry).collect::<Option<_>>()?))
        }
        _ => return None,
    })
}
