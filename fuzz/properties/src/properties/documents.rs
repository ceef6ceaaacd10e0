//! Splitting a stream loses no byte and finds the documents that a YAML parser finds, however the file was saved.

use libyaml_safer::EventData;
use serde_json::Value as Json;

use crate::model::value::{Secrets, Value};
use crate::yaml::lines::{BOM, is_break};
use crate::yaml::stream::{Chunk, split};
use crate::yaml::{Dialect, Document, guard, render};

pub fn check(text: &str) {
    let chunks = split("in", text);
    assert_eq!(chunks.iter().map(Chunk::text).collect::<String>(), text);
    if let Err(error) = Document::parse("in", text.to_owned(), Dialect::Pulumi) {
        assert!(error.to_string().contains("in:"));
    }
    let Some(documents) = read(text) else { return };

    for document in &documents {
        let rendered = render(document);
        assert_eq!(as_json(&read(&rendered).unwrap()), as_json(std::slice::from_ref(document)), "{rendered:?}");
    }
    if !text.contains(['\r', BOM]) {
        let from_windows = format!("{BOM}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(&from_windows).as_deref().map(as_json), Some(as_json(&documents)));
    }
    // To libyaml, a directive continues a document that is only a word. No manifest is one.
    let swallows_directive = text.contains('%') && documents.iter().any(|document| document.as_text().is_some());
    if let Some(whole) = events(text).filter(|_| !text.contains(BOM) && !swallows_directive) {
        let apart: Option<Vec<_>> = chunks.iter().map(|chunk| events(chunk.text())).collect();
        assert_eq!(documents.len(), whole.len());
        assert!(apart.is_none_or(|apart| apart.iter().flatten().eq(&whole)));
    }
}

/// The documents that are not empty, unless one is refused.
pub fn read(text: &str) -> Option<Vec<Value>> {
    let parsed = split("in", text).into_iter().map(|chunk| Some(chunk.parse().ok()?.value().cloned()));
    Some(parsed.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn as_json(documents: &[Value]) -> Vec<Json> {
    documents.iter().map(|document| document.to_json(Secrets::Expose)).collect()
}

/// What libyaml meets in each document that is not empty, when it is given all of `text`.
fn events(text: &str) -> Option<Vec<Vec<EventData>>> {
    if !text.ends_with(is_break) || guard::check_tags(text).is_err() {
        return None;
    }
    let mut parser = guard::parser(text);
    let mut documents: Vec<Vec<EventData>> = Vec::new();
    loop {
        let event = parser.parse().ok()?;
        match event.data {
            EventData::StreamEnd => break,
            EventData::DocumentStart { .. } => documents.push(Vec::new()),
            EventData::StreamStart { .. } | EventData::DocumentEnd { .. } => {}
            EventData::Scalar { .. } if event.start_mark.index == event.end_mark.index => {}
            other => documents.last_mut()?.push(other),
        }
    }
    documents.retain(|events| !events.is_empty());
    Some(documents)
}
