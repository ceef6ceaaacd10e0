//! The manifest that the job is done on.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use inlay::kubernetes::objects_in;
use inlay::model::value::{Path, Secrets, Value};
use inlay::yaml::stream;
use serde_json::Value as Json;

use crate::table::size;

/// A stream of Kubernetes objects.
pub struct Manifest {
    name: String,
    pub text: String,
    pub objects: Vec<Json>,
}

impl Manifest {
    pub fn new(name: &str, text: String) -> Result<Self> {
        let objects = objects_in(name, &text)?.iter().map(|object| object.props.to_json(Secrets::Expose)).collect();
        Ok(Self { name: name.to_owned(), text, objects })
    }

    pub fn generated() -> Result<Self> {
        Self::new("generated", crate::generate::manifest())
    }

    pub fn read(file: PathBuf) -> Result<Self> {
        Self::new(&file.file_name().unwrap_or_default().to_string_lossy(), inlay::yaml::read_text(&file)?)
    }

    /// The Deployment that is nearest to 3 KB as JSON.
    pub fn deployment(&self) -> Result<Json> {
        self.nearest("Deployment", 3_000)
    }

    /// The CustomResourceDefinition that is nearest to 484 KB as JSON.
    pub fn definition(&self) -> Result<Json> {
        self.nearest("CustomResourceDefinition", 484_000)
    }

    /// Where this manifest has none of the kind, the generated one stands in.
    fn nearest(&self, kind: &str, bytes: usize) -> Result<Json> {
        let of_kind = self.objects.iter().filter(|object| object["kind"] == kind);
        if let Some(nearest) = of_kind.min_by_key(|object| object.to_string().len().abs_diff(bytes)) {
            return Ok(nearest.clone());
        }
        println!("`{}` has no {kind}, so a generated one is used", self.name);
        Self::generated()?.nearest(kind, bytes)
    }

    /// This text `copies` times over. Each copy's objects have names of their own, as kustomize demands.
    pub fn repeated(&self, copies: usize) -> Result<Self> {
        let place = Path::from_iter(["metadata", "name"]);
        let mut texts = vec![String::new(); copies];
        for chunk in stream::split(&self.name, &self.text) {
            let parsed = chunk.parse()?;
            let Some(mut object) = parsed.value().cloned() else { continue };
            let name = object.at(&place).and_then(Value::as_text).context("an object has no name")?.to_owned();
            for (copy, text) in texts.iter_mut().enumerate() {
                *object.at_mut(&place).context("an object has no name")? = format!("c{copy}-{name}").into();
                let document = parsed.rewrite(&object)?;
                *text += if document.starts_with("---") { "" } else { "---\n" };
                *text += &document;
                *text += if document.ends_with('\n') { "" } else { "\n" };
            }
        }
        Self::new(&format!("{copies} × {}", self.name), texts.concat())
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}, {} objects)", self.name, size(self.text.len() as f64), self.objects.len())
    }
}

/// Such as `3 KB Deployment`.
pub fn describe(object: &Json) -> String {
    format!("{} {}", size(object.to_string().len() as f64), object["kind"].as_str().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generated_object_of_the_right_size_stands_in_for_a_missing_one() {
        let empty = Manifest::new("in", String::new()).unwrap();
        assert_eq!(describe(&empty.deployment().unwrap()), "3 KB Deployment");
    }

    #[test]
    fn copies_keep_their_text_and_differ_in_name() {
        let text = "# Kept\napiVersion: v1\nkind: Secret\nmetadata: {name: a}";
        let twice = Manifest::new("in", text.to_owned()).unwrap().repeated(2).unwrap();
        let copy = |name| format!("---\n{}\n", text.replace("name: a", name));
        assert_eq!(twice.text, copy("name: c0-a") + &copy("name: c1-a"));
    }
}
