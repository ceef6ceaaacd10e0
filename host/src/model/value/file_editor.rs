//! Edits whose path steps into an embedded file. The file's content is edited like any value, and then written back.

use super::embedded::{EmbeddedFiles, open, split_at_file};
use super::{
    Data, Edit, EditError, Editor, Format, Influence, Map, Marks, Pattern, Place, Reach, Remark, Selection, Selector,
    Value,
};

/// What became of one file. The parts of `after` that no edit touched are `before`'s very own.
#[derive(Clone, Debug)]
pub struct EditedFile {
    /// How it was read.
    pub format: Format,
    /// What it held before the first edit.
    pub before: Value,
    /// What it holds after the last.
    pub after: Value,
    /// Its text after the last.
    pub text: Value,
}

/// The edits of one call to embedded files.
pub struct FileEditor {
    /// What reads and writes them.
    pub files: &'static dyn EmbeddedFiles,
    /// Each file that has changed.
    pub edited: Vec<EditedFile>,
}

impl FileEditor {
    /// As [`Editor::apply_while`]. `selection` is what the selectors before the first step into a file gave.
    pub fn apply_while(
        &mut self,
        editor: &mut Editor,
        pattern: &Pattern,
        selection: Selection,
        edit: &Edit,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
        let (_, Some(inside)) = split_at_file(&pattern.selectors) else {
            return editor.apply_while(pattern, selection, edit, influence, may_go_on);
        };
        let only = |places: Vec<Place>| Selection {
            places,
            consulted: selection.consulted.clone(),
            chosen_by_secret: selection.chosen_by_secret.clone(),
            bytes: 0,
        };
        // What is absent from a secret is part of the secret.
        let mut has_acted = editor.looks_in_secret(&selection);
        for place in &selection.places {
            let Some(text) = editor.current().at(&place.path).filter(|text| !text.is_null()) else { continue };
            if text.is_unknown() {
                let unknown = Place { reach: Reach::BelowUnknown, ..place.clone() };
                editor.apply_while(pattern, only(vec![unknown]), edit, influence, may_go_on)?;
                has_acted = true;
                continue;
            }
            let edited = self.edited_text(editor, place, inside, edit, influence, may_go_on);
            let edited = edited.map_err(|error| editor.without_secrets(error, &place.path, influence))?;
            if let Some(text) = edited {
                editor.apply_while(pattern, only(vec![place.clone()]), &Edit::Set(text), influence, may_go_on)?;
                has_acted = true;
            }
        }
        if has_acted { Ok(()) } else { editor.apply_while(pattern, only(Vec::new()), edit, influence, may_go_on) }
    }

    /// The text of the file at `place` after `edit`, with the marks of all that it holds. Nothing if the path names nothing.
    fn edited_text(
        &mut self,
        outer: &mut Editor,
        place: &Place,
        (format, selectors): (Format, &[Selector]),
        edit: &Edit,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<Option<Value>, EditError> {
        let root = &outer.current().clone();
        let old_text = root.at(&place.path).and_then(Value::as_text);
        let earlier = self.edited.iter().rposition(|file| file.format == format && file.text.as_text() == old_text);
        let (first, before) = match earlier {
            Some(index) => (self.edited[index].before.clone(), self.edited[index].after.clone()),
            None => open(root, &place.path, format, self.files).map(|content| (content.clone(), content))?,
        };
        // An editor works on a map, so the content stands under the name of its step, which errors then show.
        let key = format.step();
        let mut inner = Editor::new(Map::from_iter([(key.to_owned(), before.clone())]).into());
        let followed = outer.followed.inside(&place.path, format);
        inner.followed = followed.clone().unwrap_or_default();
        let pattern = Pattern::below(&[key.into()], selectors);
        let selection = inner.select(split_at_file(&pattern.selectors).0);
        let done = self.apply_while(&mut inner, &pattern, selection, edit, &Marks::default(), may_go_on);
        outer.answer_for(&inner, &place.path, influence);
        done?;
        if followed.is_some() {
            outer.followed.moved_inside(&place.path, &inner.followed);
        }
        let (content, remarks) = inner.finish();
        if remarks.iter().any(|remark| matches!(remark, Remark::Absent(_))) {
            return Ok(None);
        }
        let after = content.get(key).cloned().unwrap_or_else(|| Data::Null.into());
        let marks = content.marks_within();
        if after.contains(&Value::is_unknown) {
            return Ok(Some(Value::unknown().marked(&marks)));
        }
        let written = self.files.rewrite(old_text.unwrap_or_default(), format, &after);
        let text = Value::from(written.map_err(|cause| EditError::BadFile { path: place.path.clone(), cause })?);
        if let Some(index) = earlier {
            self.edited.remove(index);
        }
        self.edited.push(EditedFile { format, before: first, after, text: text.clone() });
        Ok(Some(text.marked(&marks)))
    }
}
