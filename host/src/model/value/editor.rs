//! Applying edits, and how secrets, unknowns and dependencies bear on them.

use std::cell::RefCell;

use super::filter::Filter;
use super::key_order::KeyOrder;
use super::lookup::Lookup;
use super::overwrite::overwrite;
use super::removed::Removed;
use super::{
    Data, Edit, EditError, Influence, Map, Marks, Path, Pattern, Reach, Remark, Segment, Selection, Selector, Truth,
    Value,
};

/// Applies edits, one after another, to a copy of a map.
pub struct Editor {
    root: Value,
    remarks: Vec<Remark>,
    removed: Removed,
    key_order: KeyOrder,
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
            key_order: KeyOrder::default(),
            lookup: Lookup::default(),
            filter: RefCell::default(),
        }
    }

    /// The edited value, and the edits that had nothing to act on.
    pub fn finish(mut self) -> (Value, Vec<Remark>) {
        self.key_order.restore_within(&mut self.root, &[]);
        self.removed.restore_marks(&mut self.root);
        (self.root, self.remarks)
    }

    /// Finds the places that `selectors` name in the value as it stands. After a removal, those in a map come in any order.
    pub fn select(&self, selectors: &[Selector]) -> Selection {
        Selection::with(&mut self.filter.borrow_mut(), &self.root, selectors, true)
    }

    /// The value as it stands. After a removal, the entries of a map may be in any order.
    pub(super) fn current(&self) -> &Value {
        &self.root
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
            let done = match place.reach {
                Reach::Certain => self.apply_at(path, edit, &influence),
                Reach::Undecided => self.apply_perhaps(path, edit, &influence),
                Reach::BelowUnknown | Reach::Withheld => self.defer(path, edit, &influence),
            };
            done.map_err(|error| self.without_secrets(error, path, &influence))?;
        }
        // What is absent from a secret is part of the secret.
        if !acted && !influence.secret && !self.looks_in_secret(&selection) {
            self.remarks.push(Remark::Absent(pattern.to_string()));
        }
        Ok(())
    }

    /// The error of an edit at `path`, or a vaguer one if its details could tell a secret.
    pub(super) fn without_secrets(&self, error: EditError, path: &[Segment], influence: &Influence) -> EditError {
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
        self.key_order.restore_within(&mut self.root, &[]);
        let before = self.root.clone();
        self.apply_at(path, edit, influence)?;
        self.prepare_change(&[]);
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

    /// Must come before the value at `path` is added, replaced, marked, or removed from a map.
    fn prepare_change(&mut self, path: &[Segment]) {
        self.key_order.restore_within(&mut self.root, path);
        self.lookup.indexes.value_changes(path);
        self.filter.get_mut().indexes.value_changes(path);
    }

    fn mark(&mut self, path: &[Segment], marks: &Marks) {
        if path.is_empty() || self.root.marks_along(path).covers(marks) {
            return;
        }
        self.prepare_change(path);
        if let Some(value) = self.root.at_mut(path) {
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
        self.prepare_change(existing);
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
        self.prepare_change(&Path::from(map).join(key));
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
        // An item at the end moves no other.
        if index == length {
            self.prepare_change(&Path::from(list).join(index));
        } else {
            self.prepare_change(list);
        }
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
        match last {
            Segment::Key(key) => {
                self.prepare_change(path);
                if let Some(Data::Map(entries)) = self.root.at_mut(holder).map(Value::data_mut)
                    && let Some(old) = self.key_order.remove(holder, entries, key)
                {
                    self.removed.entry_removed(path, old);
                }
            }
            Segment::Index(index) => self.remove_item(holder, *index),
        }
        self.mark(holder, &Marks { secret: false, ..influence.clone() });
    }

    fn remove_item(&mut self, list: &[Segment], index: usize) {
        self.key_order.restore_in_items(&mut self.root, list, index);
        self.lookup.indexes.item_goes(list, index);
        self.filter.get_mut().indexes.item_goes(list, index);
        if let Some(Data::List(items)) = self.root.at_mut(list).map(Value::data_mut) {
            self.removed.item_removed(list, index, items.remove(index));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    use serde_json::json;

    use super::*;
    use crate::model::value::Secrets;

    fn numbered(count: usize) -> serde_json::Value {
        (0..count).map(|number| (format!("k{number}"), number)).collect()
    }

    /// Lists and maps that are just large enough to be indexed, inside each other.
    fn root() -> Value {
        let inner: Vec<_> = (0..34).map(|number| json!({"name": number})).collect();
        let mut list: Vec<_> = (0..36).map(|number| json!({"name": number % 30, "port": number})).collect();
        for item in &mut list[1..4] {
            (item["map"], item["list"]) = (numbered(34), json!(inner));
        }
        Value::from_marked_json(&json!({"list": list, "map": numbered(36)}))
    }

    fn edit(kind: usize, one: usize, other: usize) -> (String, Edit) {
        let value = |json| Value::from_marked_json(&json);
        let item = value(json!({"name": one, "port": other}));
        match kind {
            0 => (format!("list[name={one}]"), Edit::Remove),
            1 => (format!("list[port={one}].name"), Edit::Set(value(json!(other)))),
            2 => (format!("list[name={one}].port"), Edit::Remove),
            3 => (format!("list[name={one}].port"), Edit::Set(value(json!(other)))),
            4 | 5 => ("list".to_owned(), Edit::Ensure(item)),
            6 => (format!("list[{one}]"), Edit::Insert(item)),
            7 => (format!("list[{one}].name"), Edit::MakeSecret),
            8 => (format!("list[{one}].list[name={other}]"), Edit::Remove),
            9 => (format!("list[{one}].list"), Edit::Ensure(value(json!({"name": other})))),
            10 | 11 => (format!("list[{one}].map.k{other}"), Edit::Remove),
            12 | 13 => (format!("map.k{one}"), Edit::Remove),
            14 => (format!("map.k{one}"), Edit::Set(item)),
            15 => ("map".to_owned(), Edit::Set(value(numbered(34 + one)))),
            16 if one == 0 => (format!("list[{other}].port"), Edit::Set(Value::unknown())),
            _ => (format!("list[port={one}].map.k{other}"), Edit::Remove),
        }
    }

    /// Without `remembers`, each filter goes through its list and each map is in order after each edit.
    fn edited(edits: &[(usize, usize, usize)], remembers: bool) -> (String, Value, Vec<Marks>) {
        let (mut editor, mut consulted) = (Editor::new(root()), Vec::new());
        for &(kind, one, other) in edits {
            let (path, edit) = edit(kind, one, other);
            let pattern: Pattern = path.parse().unwrap();
            let mut influence = Marks::default();
            if other == 0 {
                influence.dependencies.insert(format!("urn{one}").into());
            }
            let selection = editor.select(&pattern.selectors);
            consulted.push(selection.consulted.clone());
            // An edit that does not fit must leave the same behind in both.
            let _ = editor.apply(&pattern, selection, &edit, &influence);
            if !remembers {
                editor.key_order.restore_within(&mut editor.root, &[]);
                (editor.lookup, editor.filter) = Default::default();
            }
        }
        let value = editor.finish().0;
        (value.to_json_text(Secrets::Mark).0, value, consulted)
    }

    #[test]
    fn what_an_editor_remembers_changes_no_result() {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        for seed in 0..300 {
            let drawn = (0..40).map(|turn| hasher.hash_one((seed, turn)) as usize);
            let edits: Vec<_> = drawn.map(|number| (number % 18, number / 18 % 6, number / 108 % 6)).collect();
            assert_eq!(edited(&edits, true), edited(&edits, false), "{edits:?}");
        }
    }

    #[test]
    fn a_large_map_keeps_its_order() {
        let mut editor = Editor::new(Value::from_marked_json(&numbered(40)));
        let set = Edit::Set(true.into());
        for (path, edit) in [("k0", &Edit::Remove), ("new", &set), ("k1", &Edit::Remove), ("k0", &set), ("k39", &set)] {
            let pattern: Pattern = path.parse().unwrap();
            editor.apply(&pattern, editor.select(&pattern.selectors), edit, &Marks::default()).unwrap();
        }
        let expected: Vec<_> = (2..40).map(|number| format!("k{number}")).chain(["new".into(), "k0".into()]).collect();
        assert!(editor.finish().0.as_map().unwrap().keys().eq(&expected));
    }
}
