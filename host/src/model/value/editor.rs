//! Applying edits, and how secrets, unknowns and dependencies bear on them.

use std::cell::RefCell;

use super::filter::Filter;
use super::lookup::Lookup;
use super::overwrite::overwrite;
use super::removed::Removed;
use super::{
    Data, Edit, EditError, Influence, Map, Marks, Pattern, Reach, Remark, Segment, Selection, Selector, Truth, Value,
};

/// Applies edits, one after another, to a copy of a map.
pub struct Editor {
    root: Value,
    remarks: Vec<Remark>,
    removed: Removed,
    lookup: Lookup,
    filter: RefCell<Filter>,
}

impl Editor {
    /// Starts from `root`, which stays as it is.
    pub fn new(root: Value) -> Self {
        Self {
            root,
            remarks: Vec::new(),
            removed: Removed::default(),
            lookup: Lookup::default(),
            filter: RefCell::default(),
        }
    }

    /// The edited value, and the edits that had nothing to act on.
    pub fn finish(mut self) -> (Value, Vec<Remark>) {
        self.removed.restore_marks(&mut self.root);
        (self.root, self.remarks)
    }

    /// Finds the places that `selectors` name in the value as it stands.
    pub fn select(&self, selectors: &[Selector]) -> Selection {
        Selection::with(&mut self.filter.borrow_mut(), &self.root, selectors, true)
    }

    /// Whether the outcome of an edit at `selection` could hang on a secret.
    pub fn looks_in_secret(&self, selection: &Selection) -> bool {
        selection.consulted.secret
            || selection.places.iter().any(|place| self.root.along(&place.path).any(Value::is_secret))
    }

    /// Applies `edit` at each place of `selection`, which `pattern` gave.
    pub fn apply(
        &mut self,
        pattern: &Pattern,
        selection: Selection,
        edit: &Edit,
        influence: &Influence,
    ) -> Result<(), EditError> {
        self.apply_while(pattern, selection, edit, influence, &|| true)
    }

    /// As [`Editor::apply`], but stops as soon as `may_go_on`, which is asked at each place, says no.
    pub fn apply_while(
        &mut self,
        pattern: &Pattern,
        selection: Selection,
        edit: &Edit,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
        let mut influence = influence.clone();
        influence.add_dependencies(&selection.consulted);
        // Whether an edit lands in such a list would tell the secret, so the list hides it.
        for list in &selection.chosen_by_secret {
            self.mark(list, &Marks::SECRET);
        }
        let acts_on_existing = matches!(edit, Edit::Remove | Edit::MakeSecret);
        let mut acted = false;
        // Last first, so that removing or inserting an item moves no place that is still to come.
        for place in selection.places.iter().rev() {
            if !may_go_on() {
                return Err(EditError::Stopped);
            }
            let path = &place.path;
            if acts_on_existing && place.reach != Reach::BelowUnknown && self.root.at(path).is_none() {
                continue;
            }
            acted = true;
            // Any other edit may change or move an item.
            if !matches!((edit, place.reach), (Edit::Ensure(_), Reach::Certain)) {
                self.lookup = Lookup::default();
            }
            let marks_before = self.filter.get_mut().marks_beside(&self.root, path);
            let done = match place.reach {
                Reach::Certain => self.apply_at(path, edit, &influence),
                Reach::Undecided => self.apply_perhaps(path, edit, &influence),
                Reach::BelowUnknown | Reach::Withheld => self.defer(path, edit, &influence),
            };
            if marks_before.is_none() || marks_before != self.filter.get_mut().marks_beside(&self.root, path) {
                self.filter.take();
            }
            done.map_err(|error| self.without_secrets(error, path, &influence))?;
        }
        // What is absent from a secret is part of the secret.
        if !acted && !influence.secret && !self.looks_in_secret(&selection) {
            self.remarks.push(Remark::Absent(pattern.to_string()));
        }
        Ok(())
    }

    /// The error of an edit at `path`, or a vaguer one if its details could tell a secret.
    fn without_secrets(&self, error: EditError, path: &[Segment], influence: &Influence) -> EditError {
        if influence.secret {
            EditError::Withheld
        } else if self.root.marks_along(path).secret {
            EditError::InsideSecret(self.root.public_part(path).into())
        } else {
            error
        }
    }

    fn apply_at(&mut self, path: &[Segment], edit: &Edit, influence: &Influence) -> Result<(), EditError> {
        let existing = self.root.at(path).filter(|value| !value.is_null());
        let is_unknown = existing.is_some_and(Value::is_unknown);
        match edit {
            Edit::Set(value) if is_unknown && value.is_unknown() => self.defer(path, edit, influence),
            Edit::SetDefault(_) | Edit::Append(_) | Edit::Ensure(_) if is_unknown => self.defer(path, edit, influence),
            Edit::SetDefault(_) if existing.is_some() => Ok(()),
            Edit::Set(value) | Edit::SetDefault(value) => self.set(path, value, influence),
            Edit::Append(item) | Edit::Ensure(item) if existing.is_none() => {
                self.set(path, &vec![item.clone()].into(), influence)
            }
            Edit::Append(item) => self.insert(path, None, item, influence),
            Edit::Ensure(item) => self.ensure(path, item, influence),
            Edit::Insert(item) => match path.split_last() {
                Some((Segment::Index(0), list)) if self.root.at(list).is_none_or(Value::is_null) => {
                    self.set(list, &vec![item.clone()].into(), influence)
                }
                Some((Segment::Index(index), list)) => self.insert(list, Some(*index), item, influence),
                _ => Err(EditError::NotAnIndex),
            },
            Edit::Remove => {
                self.remove(path, influence);
                Ok(())
            }
            Edit::MakeSecret => {
                self.mark(path, &Marks::SECRET);
                Ok(())
            }
        }
    }

    /// An edit that may or may not apply: whatever it would change becomes unknown.
    fn apply_perhaps(&mut self, path: &[Segment], edit: &Edit, influence: &Influence) -> Result<(), EditError> {
        let before = self.root.clone();
        self.apply_at(path, edit, influence)?;
        self.root = before.or(&self.root);
        Ok(())
    }

    /// The unknown at `path` stays so, but will hold what the edit writes.
    fn defer(&mut self, path: &[Segment], edit: &Edit, influence: &Influence) -> Result<(), EditError> {
        let written = edit.value().map(Value::marks_within).unwrap_or_default();
        self.mark(path, &written.and(influence));
        let remark = Remark::Deferred(self.root.public_part(path).into());
        // How many edits were deferred inside a secret could spell it.
        if !self.root.along(path).any(Value::is_secret) || !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
        Ok(())
    }

    fn mark(&mut self, path: &[Segment], marks: &Marks) {
        if !path.is_empty()
            && !self.root.marks_along(path).covers(marks)
            && let Some(value) = self.root.at_mut(path)
        {
            value.mark(marks);
        }
    }

    fn set(&mut self, path: &[Segment], value: &Value, influence: &Influence) -> Result<(), EditError> {
        let depth = self.root.along(path).count() - 1;
        let (existing, missing) = path.split_at(depth);
        let mut new = value.clone();
        for (position, segment) in missing.iter().enumerate().rev() {
            let Segment::Key(key) = segment else {
                return Err(EditError::NoSuchItem(path[..depth + position].into()));
            };
            if position == 0 && self.root.at(existing).is_some_and(|holder| holder.as_map().is_some()) {
                self.add_entry(existing, key, new, influence);
                return Ok(());
            }
            new = Map::from_iter([(key.clone(), new)]).into();
        }
        let above = self.root.marks_along(existing);
        let old = self.root.at(existing).expect("this part of the path exists");
        if !missing.is_empty() && !old.is_null() {
            return Err(EditError::Mismatch { path: existing.into(), found: old.describe(), needed: "a map" });
        }
        if influence.secret {
            new = new.into_secret();
        }
        let new = overwrite(old, &new, &above);
        if !new.is(old) {
            *self.root.at_mut(existing).expect("this part of the path exists") = new;
            self.mark(existing, influence);
        }
        Ok(())
    }

    fn add_entry(&mut self, map: &[Segment], key: &str, value: Value, influence: &Influence) {
        // After a secret was read, the new key itself could spell it.
        if influence.secret {
            self.mark(map, &Marks::SECRET);
        }
        if let Some(Data::Map(entries)) = self.root.at_mut(map).map(Value::data_mut) {
            entries.insert(key.to_owned(), value.marked(influence));
        }
    }

    fn items<'a>(root: &'a Value, list: &[Segment]) -> Result<&'a [Value], EditError> {
        let value = root.at(list).ok_or_else(|| EditError::NoSuchItem(list.into()))?;
        value.as_list().ok_or_else(|| EditError::Mismatch {
            path: list.into(),
            found: value.describe(),
            needed: "a list",
        })
    }

    fn insert(
        &mut self,
        list: &[Segment],
        index: Option<usize>,
        item: &Value,
        influence: &Influence,
    ) -> Result<(), EditError> {
        let length = Self::items(&self.root, list)?.len();
        let index = index.unwrap_or(length);
        match self.root.at_mut(list).map(Value::data_mut) {
            Some(Data::List(items)) if index <= length => {
                items.insert(index, self.removed.item_inserted(list, index, item.clone().marked(influence)));
            }
            _ => return Err(EditError::NoSuchItem(list.into())),
        }
        Ok(())
    }

    fn ensure(&mut self, list: &[Segment], item: &Value, influence: &Influence) -> Result<(), EditError> {
        let items = self.lookup.candidates(list, Self::items(&self.root, list)?, item);
        let present = Truth::any(items.iter().map(|other| other.equals(item)));
        if Truth::any(items.iter().map(|other| other.equals_in_public(item))) == Truth::Undecided {
            // The list's length now hangs on the secrets or the unknowns that were compared.
            let mut compared = item.marks_within();
            for other in items {
                if other.equals_in_public(item) == Truth::Undecided {
                    compared.add(&other.marks_within());
                }
            }
            self.mark(list, &compared);
        }
        match present {
            Truth::Yes => Ok(()),
            Truth::No => self.insert(list, None, item, influence),
            Truth::Undecided => self.set(list, &Value::unknown(), influence),
        }
    }

    fn remove(&mut self, path: &[Segment], influence: &Influence) {
        let Some((last, holder)) = path.split_last() else { return };
        match (self.root.at_mut(holder).map(Value::data_mut), last) {
            (Some(Data::Map(entries)), Segment::Key(key)) => {
                if let Some(old) = entries.shift_remove(key) {
                    self.removed.entry_removed(path, old);
                }
            }
            (Some(Data::List(items)), Segment::Index(index)) => {
                self.removed.item_removed(holder, *index, items.remove(*index))
            }
            _ => {}
        }
        self.mark(holder, &Marks { secret: false, ..influence.clone() });
    }
}
