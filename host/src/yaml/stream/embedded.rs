//! A YAML or JSON file that a resource holds as text, such as an entry of a ConfigMap.
//!
//! Some program reads it, and not Kubernetes. Most follow YAML 1.2, where a key such as `on` is text.

use std::ops::Range;

use super::rewrite::{RewriteError, rewrite};
use crate::model::value::{Data, EmbeddedFiles, Format, Secrets, Value};
use crate::yaml::lines::Cursor;
use crate::yaml::parse::parse_piece;
use crate::yaml::pieces::pieces;
use crate::yaml::same::same;
use crate::yaml::tree::Tree;
use crate::yaml::{Dialect, render};

/// Edits embedded files in place, as manifests are.
pub struct InPlace;

impl EmbeddedFiles for InPlace {
    fn parse(&self, text: &str, format: Format) -> Result<Value, String> {
        Ok(document(text, format)?.map_or_else(|| Data::Null.into(), |(tree, _)| tree.value().clone()))
    }

    fn rewrite(&self, text: &str, format: Format, new: &Value) -> Result<String, String> {
        let Some((tree, piece)) = document(text, format)? else { return Ok(first_content(text, format, new)) };
        if same(tree.value(), new) {
            return Ok(text.to_owned());
        }
        match rewrite(&text[piece.clone()], &tree, new) {
            Ok(written) => Ok([&text[..piece.start], &written, &text[piece.end..]].concat()),
            Err(RewriteError::Unwritable(_, value)) => Err(format!("it cannot hold {}", value.describe())),
            Err(RewriteError::DoesNotReadBack) => Err("it cannot be written so that it reads back".to_owned()),
        }
    }
}

/// The one document in `text`, and where it lies.
fn document(text: &str, format: Format) -> Result<Option<(Tree, Range<usize>)>, String> {
    let mut found = None;
    for piece in pieces(text) {
        let parsed = parse_piece(&text[piece.clone()], Dialect::Pulumi).map_err(|fault| {
            let line = Cursor::START.after(&text[..text.floor_char_boundary(piece.start + fault.position)]).line;
            format!("it is not valid {} at its line {line}", format.name())
        })?;
        match parsed {
            Some(_) if found.is_some() => return Err("it holds more than one document".to_owned()),
            Some(tree) if format == Format::Json && !tree.is_json => {
                return Err("it is no JSON object or list".to_owned());
            }
            Some(tree) => found = Some((tree, piece)),
            None => {}
        }
    }
    Ok(found)
}

/// `text`, which has at most comments, with `new` after it.
fn first_content(text: &str, format: Format, new: &Value) -> String {
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match format {
        _ if new.is_null() => text.to_owned(),
        Format::Yaml => format!("{text}{line_break}{}", render(new)),
        Format::Json => format!("{text}{:#}\n", new.to_json(Secrets::Expose)),
    }
}
