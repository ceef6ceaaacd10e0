//! Applying edits, and how secrets, unknowns and dependencies bear on them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::slice::from_ref;
use std::sync::Arc;

use super::filter::Filter;
use super::followed::Followed;
use super::in_a_row;
use super::key_order::KeyOrder;
use super::lookup::Lookup;
use super::merge::{Action, Plan, Planned, Planner};
use super::merge_key::{Identity, MergeKeys, NoMergeKeys};
use super::overwrite::overwrite;
use super::removed::Removed;
use super::{
    Data, Edit, EditError, End, Expense, Influence, MAX_PATHS_BYTES, Map, Marks, Path, Pattern, Reach, Remark, Segment,
    Selection, Selector, Truth, Value, Winner,
};

/// Applies edits, one after another, to a copy of a map.
pub struct Editor {
    /// Where the place that `$self` stands for is by now.
    pub followed: Followed,
    root: Value,
    remarks: Vec<Remark>,
    removed: Removed,
    key_order: KeyOrder,
    lookup: Lookup,
    filter: RefCell<Filter>,
    merge_keys: Option<Arc<dyn MergeKeys>>,
    expense: Expense,
    warnings: BTreeSet<(Path, String)>,
}

impl Editor {
    /// Starts from `root`, which stays as it is.
    pub fn new(root: Value) -> Self {
        Self {
            followed: Followed::default(),
            root,
            remarks: Vec::new(),
            removed: Removed::default(),
            key_order: KeyOrder::default(),
            lookup: Lookup::default(),
            filter: RefCell::default(),
            merge_keys: None,
            expense: Expense::default(),
            warnings: BTreeSet::new(),
        }
    }

    /// The same editor, which knows these merge keys. Without any, the items of every list go by `name`.
    #[must_use]
    pub fn with_merge_keys(self, merge_keys: Option<Arc<dyn MergeKeys>>) -> Self {
        Self { merge_keys, ..self }
    }

    /// What the edits have cost and touched since this was last asked. One that passes [`MAX_PATHS_BYTES`] is stopped.
    pub fn take_expense(&mut self) -> Expense {
        std::mem::take(&mut self.expense)
    }

    /// Takes on the expense and the warnings of `inner`, which has edited the content of the file at `file`.
    pub(super) fn answer_for(&mut self, inner: &Self, file: &[Segment], influence: &Influence) {
        self.expense.bytes += inner.expense.bytes;
        self.expense.looked_in_secret |= inner.expense.looked_in_secret;
        for (_, message) in &inner.warnings {
            self.warn(file, format!("in a list of this file, {message}"), influence);
        }
    }

    /// The lists in which an edit has done what is probably a slip, each with a message. None tells of a secret.
    pub fn warnings(&self) -> impl Iterator<Item = &(Path, String)> {
        self.warnings.iter()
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
                Reach::Certain => self.apply_at(path, edit, &influence, may_go_on),
                Reach::Undecided => self.apply_perhaps(path, edit, &influence, may_go_on),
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

    fn apply_at(
        &mut self,
        path: &[Segment],
        edit: &Edit,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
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
            Edit::Append(item) => self.insert(path, None, from_ref(item), influence),
            Edit::Ensure(item) => self.ensure(path, item, influence),
            Edit::AddOnce(items, _) if items.as_list().is_some_and(<[_]>::is_empty) && !items.is_secret() => Ok(()),
            Edit::AddOnce(..) if is_unknown => self.defer(path, edit, influence),
            Edit::AddOnce(items, _) if items.is_unknown() => self.set(path, items, influence),
            Edit::AddOnce(items, _) if items.as_list().is_none() => Err(EditError::NotItems),
            Edit::AddOnce(items, _) if existing.is_none() => self.set(path, items, influence),
            Edit::AddOnce(items, end) => self.add_once(path, items, *end, influence, may_go_on),
            Edit::Merge(given, winner) => self.merge(path, given, *winner, influence, may_go_on),
            Edit::Insert(item) => match path.split_last() {
                Some((Segment::Index(0), list)) if self.root.at(list).is_none_or(Value::is_null) => {
                    self.set(list, &vec![item.clone()].into(), influence)
                }
                Some((Segment::Index(index), list)) => self.insert(list, Some(*index), from_ref(item), influence),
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
    fn apply_perhaps(
        &mut self,
        path: &[Segment],
        edit: &Edit,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
        self.key_order.restore_within(&mut self.root, &[]);
        let before = self.root.clone();
        let warnings = std::mem::take(&mut self.warnings);
        self.apply_at(path, edit, influence, may_go_on)?;
        self.warnings = warnings;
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
        added: &[Value],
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
                let after = items.split_off(index);
                for item in added {
                    items.push(self.removed.item_inserted(list, items.len(), item.clone().marked(influence)));
                }
                items.extend(after);
                self.followed.items_inserted(list, index, added.len());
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
            Truth::No => {
                self.warn_of_repeated_keys(list, from_ref(item), influence)?;
                self.insert(list, None, from_ref(item), influence)
            }
            Truth::Undecided => self.set(list, &Value::unknown(), influence),
        }
    }

    fn add_once(
        &mut self,
        list: &[Segment],
        given: &Value,
        end: End,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
        let row = given.as_list().unwrap_or_default();
        let presence = in_a_row::search(&mut self.lookup, list, Self::items(&self.root, list)?, row, may_go_on)?;
        // The list's length now hangs on what was compared, and on how many items there are.
        self.mark(list, &presence.hangs_on.and(given.marks()));
        match presence.held {
            Truth::Yes => Ok(()),
            Truth::No => {
                self.warn_of_repeated_keys(list, row, influence)?;
                self.insert(list, (end == End::Front).then_some(0), row, influence)
            }
            Truth::Undecided => self.set(list, &Value::unknown().marked(&given.marks_within()), influence),
        }
    }

    fn merge(
        &mut self,
        path: &[Segment],
        given: &Value,
        winner: Winner,
        influence: &Influence,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), EditError> {
        let planner = Planner {
            winner,
            keys: self.merge_keys.as_deref().unwrap_or(&NoMergeKeys),
            lookup: &mut self.lookup,
            filter: self.filter.get_mut(),
            may_go_on,
            plan: Plan::default(),
        };
        let plan = planner.plan(path, self.root.at(path), given);
        self.expense.bytes += plan.bytes + plan.actions.len() * influence.bytes();
        self.expense.looked_in_secret |= plan.looked_in_secret;
        if self.expense.bytes > MAX_PATHS_BYTES {
            return Err(EditError::Stopped);
        }
        for Planned { path, action, consulted } in plan.actions {
            let influence = influence.and(&consulted);
            self.carry_out(&path, action, &influence)
                .map_err(|error| self.without_secrets(error, &path, &influence))?;
        }
        Ok(())
    }

    fn carry_out(&mut self, path: &[Segment], action: Action, influence: &Influence) -> Result<(), EditError> {
        match action {
            Action::Set(value) => self.set(path, &value, influence)?,
            Action::Append(item) => self.insert(path, None, &[item], influence)?,
            Action::Remove => self.remove(path, influence),
            Action::Mark(marks) => self.mark(path, &marks),
            Action::Defer(value) => self.defer(path, &Edit::Set(value), influence)?,
            Action::WarnOfMissingKey(field) => {
                self.warn(path, format!("an item has no `{field}`, so it is added and not merged"), influence);
            }
            Action::Fail(error) => return Err(error),
        }
        Ok(())
    }

    /// Must come before `added` are put into the list.
    fn warn_of_repeated_keys(
        &mut self,
        list: &[Segment],
        added: &[Value],
        influence: &Influence,
    ) -> Result<(), EditError> {
        for item in added.iter().filter(|item| item.as_map().is_some()) {
            let key = self.merge_keys.as_deref().unwrap_or(&NoMergeKeys).of_list(list);
            let (Identity::Known(text), marks) = key.identify(item) else { continue };
            let others = self.filter.get_mut().choose_by_key(list, Self::items(&self.root, list)?, key, &text);
            if !others.certain.is_empty() && !marks.secret && !others.consulted.secret {
                let message = format!(
                    "two items now have the same {}; `merge` would change the one that was there",
                    key.describe()
                );
                self.warn(list, message, influence);
                break;
            }
        }
        Ok(())
    }

    fn warn(&mut self, list: &[Segment], message: String, influence: &Influence) {
        if !influence.secret && !self.root.along(list).any(Value::is_secret) {
            self.warnings.insert((list.into(), message));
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
        self.followed.item_removed(list, index);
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
            18 => ("list".to_owned(), Edit::Merge(vec![item].into(), Winner::Given)),
            19 => (format!("list[{one}].list"), Edit::Merge(vec![item].into(), Winner::Own)),
            20 => ("list".to_owned(), Edit::AddOnce(vec![item].into(), End::Front)),
            21 => ("map".to_owned(), Edit::Merge(value(json!({format!("k{one}"): null, "new": other})), Winner::Given)),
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
            let edits: Vec<_> = drawn.map(|number| (number % 22, number / 22 % 6, number / 132 % 6)).collect();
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
