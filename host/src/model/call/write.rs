//! Making values and editing outputs.

use std::collections::HashSet;

use super::limits::NODE_BYTES;
use super::messages::Messages;
use super::output::Output;
use super::{Call, Effects, MAX_RESULT_BYTES, Note, OutputId, PathUse, Refusal, Section, View, guard, options};
use crate::model::options::ResourceOption;
use crate::model::value::{
    Data, Edit, EditError, Editor, Followed, Map, Marks, OPAQUE_MARKER, Path, Pattern, Remark, SECRET_MARKER, Segment,
    Selector, UNKNOWN_MARKER, Value, split_at_file,
};

/// The key of `{"fn::part": N}`.
const PART_MARKER: &str = "fn::part";

impl Call {
    fn section(&self, section: Section) -> &Value {
        match section {
            Section::Props => &self.resource.props,
            Section::Options => &self.resource.options,
        }
    }

    /// The value behind `view`, to be used somewhere else.
    pub fn copy(&mut self, view: &View) -> Result<Value, Refusal> {
        let holds_secret = || view.marks.secret || view.value.iter().any(|value| value.contains(&Value::is_secret));
        if (view.of_resource || view.of_context) && !self.grants.secrets && holds_secret() {
            return Err(Refusal::SecretCopy);
        }
        self.miss_options(view.hidden_options);
        self.meet_unknowns(view);
        let value = view.value.clone().ok_or_else(|| Refusal::Misuse("it writes a value that is absent".into()))?;
        Ok(value.marked(&view.marks))
    }

    /// Makes a value from JSON and from other values.
    pub fn build(&mut self, json: &str, parts: &[View]) -> Result<View, Refusal> {
        let misuse = |text: &str| Refusal::Misuse(text.to_owned());
        self.charge(json.len())?;
        // A value costs far more than its text, so there must be room for all before parsing makes them.
        if guard::count_values(json) > (MAX_RESULT_BYTES - self.built_bytes) / NODE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let json = serde_json::from_str(json).map_err(|error| {
            if error.to_string().contains("recursion limit") {
                return misuse("it builds a value from JSON that is nested more than 127 deep");
            }
            misuse("it builds a value from text that is not JSON")
        })?;
        let value = Value::from_json_with(&json, &mut |key, inside| match key {
            UNKNOWN_MARKER => Ok(Some(Value::unknown())),
            PART_MARKER => {
                let part = inside.as_u64().and_then(|index| parts.get(usize::try_from(index).ok()?));
                let part =
                    self.copy(part.ok_or_else(|| misuse("it builds a value from a part that it did not pass"))?)?;
                self.charge(guard::weigh(&part, 0)?)?;
                Ok(Some(part))
            }
            SECRET_MARKER | OPAQUE_MARKER => {
                Err(misuse("it writes the marker that stands for a secret or an asset, instead of moving the value"))
            }
            _ => Ok(None),
        })?;
        self.charge(guard::weigh(&value, 0)?)?;
        Ok(View::of(value))
    }

    /// Joins values into text, without reading them.
    pub fn concat(&mut self, parts: &[View]) -> Result<View, Refusal> {
        let (mut text, mut marks, mut known) = (String::new(), Marks::default(), true);
        for part in parts {
            let part = self.copy(part)?;
            self.charge(part.marks().bytes())?;
            marks.add(part.marks());
            known &= !part.is_unknown();
            if !part.is_unknown() {
                let only_scalars =
                    || Refusal::Misuse("it joins something other than text, numbers and booleans".into());
                let spelling = part.spelling().ok_or_else(only_scalars)?;
                self.charge(spelling.len())?;
                text.push_str(&spelling);
            }
        }
        self.charge(NODE_BYTES)?;
        Ok(View::of(Value::new(if known { Data::Text(text) } else { Data::Unknown }, marks)))
    }

    /// The top-level key under which `path` lies, unless it names nothing on this resource.
    pub fn key_of(&mut self, path: &str) -> Result<Option<String>, Refusal> {
        let Some(pattern) = self.pattern_to_edit(path)? else { return Ok(None) };
        match pattern.selectors.into_iter().next() {
            Some(Selector::Exact(Segment::Key(key))) => Ok(Some(key)),
            _ => Err(Refusal::Misuse(format!("the path `{}` does not start with a key", self.quote(path)))),
        }
    }

    /// Starts the output for one top-level key.
    pub fn output(&mut self, section: Section, key: &str) -> Result<OutputId, Refusal> {
        self.charge(16 * NODE_BYTES + key.len())?;
        guard::check_key(key)?;
        let existing = self.section(section).get(key).cloned();
        match section {
            Section::Options if ResourceOption::named(key).is_none_or(|option| option.form.is_none()) => {
                return Err(Refusal::OptionNotWritable(self.quote(key)));
            }
            Section::Props if !self.grants.programs && guard::runs_a_program(&self.resource, key) => {
                return Err(Refusal::Program(self.quote(key)));
            }
            Section::Props if existing.is_none() && self.has_read_secret() && !self.adds(key) => {
                return Err(Refusal::UndeclaredAddition);
            }
            Section::Props => self.miss_inputs(),
            Section::Options => self.miss_options(self.resource.hidden.options.only(key)),
        }
        let alone: Map = existing.map(|value| (key.to_owned(), value)).into_iter().collect();
        let mut editor = Editor::new(alone.into()).with_merge_keys(self.merge_keys.clone());
        editor.followed = Followed(self.place.clone());
        self.outputs.push(Output { section, key: key.to_owned(), editor, paths: Vec::new() });
        Ok(OutputId(self.outputs.len() - 1))
    }

    /// A top-level key cannot be secret. One that the description names was chosen before any secret was read.
    fn adds(&self, key: &str) -> bool {
        self.transform.adds.iter().any(|declared| declared == key)
    }

    /// Whether this edit can carry no more of a secret than a finding can. In a preview the switch may be unknown.
    fn is_switch(&self, pattern: &Pattern, edit: &Edit) -> bool {
        matches!(&pattern.selectors[..], [Selector::Exact(Segment::Key(key))] if self.adds(key))
            && edit.value().is_some_and(|value| matches!(value.data(), Data::Boolean(_)) || value.is_unknown())
    }

    /// Applies `edit`, whose value came from [`Call::copy`], at each place that `path` names.
    pub fn edit(&mut self, output: OutputId, path: &str, edit: &Edit) -> Result<(), Refusal> {
        self.edit_while(output, path, edit, &|| true)
    }

    /// As [`Call::edit`], but refused as soon as `may_go_on`, which is asked at each place, says no.
    pub fn edit_while(
        &mut self,
        OutputId(output): OutputId,
        path: &str,
        edit: &Edit,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(), Refusal> {
        let Some(mut pattern) = self.pattern_to_edit(path)? else { return Ok(()) };
        let Output { section, key, editor, .. } = &self.outputs[output];
        // The call's earlier edits may have moved its place, or removed it.
        if let Some(place) = self.place.as_ref().filter(|_| path.starts_with("$self")) {
            let Some(now) = &editor.followed.0 else { return Ok(()) };
            pattern.selectors.splice(..place.len(), now.iter().cloned());
        }
        if pattern.selectors.first() != Some(&Selector::Exact(key.as_str().into())) {
            return Err(Refusal::Misuse(format!("it edits `{}` through another key's output", self.quote(path))));
        }
        if *section == Section::Options && self.has_read_secret() {
            return Err(Refusal::AfterSecret("writes an option"));
        }
        let only_judges = self.grants.read_secrets && !self.grants.secrets;
        if only_judges && self.has_read_secret() && !self.is_switch(&pattern, edit) {
            return Err(Refusal::SecretCopy);
        }
        let mut bytes = path.len() + NODE_BYTES * pattern.selectors.len();
        for selector in &pattern.selectors {
            if let Selector::Exact(Segment::Key(key)) = selector {
                guard::check_key(key)?;
            }
        }
        if let Some(value) = edit.value() {
            let is_item = matches!(edit, Edit::Append(_) | Edit::Ensure(_));
            bytes += guard::weigh(value, pattern.selectors.len() + usize::from(is_item))?;
            // What cannot be seen is unknown in an update too. The step drops what was made from it.
            let may_be_unknown =
                self.deployment.preview || !self.missed.get().options.is_empty() || !self.unseen.is_empty();
            if !may_be_unknown && value.contains(&Value::is_unknown) {
                return Err(Refusal::UnknownInUpdate);
            }
        }
        let selection = editor.select(split_at_file(&pattern.selectors).0);
        if editor.looks_in_secret(&selection) {
            self.logs_before_secret.get_or_insert(self.messages.logs.len());
        }
        bytes += self.influence.bytes() + selection.consulted.bytes();
        // A selection that stopped short costs more than any call may spend.
        self.charge(bytes.saturating_mul(selection.places.len().max(1)).max(selection.bytes))?;
        if may_name_nothing(path, &pattern, edit) {
            self.outputs[output].paths.push((path.to_owned(), pattern.to_string()));
        }
        let editor = &mut self.outputs[output].editor;
        let done = self.file_editor.apply_while(editor, &pattern, selection, edit, &self.influence, may_go_on);
        let expense = editor.take_expense();
        if expense.looked_in_secret {
            self.logs_before_secret.get_or_insert(self.messages.logs.len());
        }
        self.charge(expense.bytes)?;
        done.map_err(|cause| match &cause {
            // The rest of the path could be a guess at the secret, which the failure would confirm.
            EditError::InsideSecret(secret) => Refusal::BadEdit { path: self.quote(&secret.to_string()), cause },
            _ => Refusal::BadEdit { path: self.quote(path), cause },
        })
    }

    /// Ends the call. The `returned` outputs apply, and any others are dropped.
    pub fn finish(mut self, returned: &[OutputId]) -> Result<Effects, Refusal> {
        let (mut props, mut options) = (self.resource.props.clone(), self.resource.options.clone());
        let mut remarks = Vec::new();
        let mut paths = std::mem::take(&mut self.paths);
        let mut outputs: Vec<_> = std::mem::take(&mut self.outputs).into_iter().map(Some).collect();
        let mut seen = HashSet::new();
        for Output { section, key, editor, paths: edited_paths } in
            returned.iter().filter_map(|OutputId(index)| outputs[*index].take())
        {
            if !seen.insert((section, key.clone())) {
                return Err(Refusal::Misuse(format!("it returns two outputs for `{}`", self.quote(&key))));
            }
            // Two aliases may well have one name.
            for (list, message) in editor.warnings().filter(|_| section == Section::Props) {
                self.messages.notes.push(Note { path: list.to_string(), message: message.clone() });
            }
            let (edited, remarked) = editor.finish();
            paths.extend(path_uses(section, edited_paths, &remarked));
            remarks.extend(remarked.into_iter().map(|remark| (section, remark)));
            let mut new = edited.get(&key).cloned();
            if section == Section::Options && new.as_ref() != self.resource.options.get(&key) {
                new = options::admit(&self.resource, &key, new.as_ref())?;
                if new.as_ref().is_some_and(|new| new.contains(&Value::is_unknown)) {
                    remarks.push((section, Remark::Deferred(Path::from_iter([key.as_str()]))));
                    continue;
                }
            }
            if new.as_ref() == self.section(section).get(&key) {
                continue;
            }
            let target = if section == Section::Props { &mut props } else { &mut options };
            if let Data::Map(entries) = target.data_mut() {
                match new {
                    Some(new) => entries.insert(key, new),
                    None => entries.shift_remove(&key),
                };
            }
        }
        let Messages { findings, notes, logs, .. } = self.messages;
        Ok(Effects {
            props,
            options,
            files: self.file_editor.edited,
            remarks,
            paths,
            findings,
            notes,
            logs,
            omit: self.omit,
            missed: self.missed.get(),
            unseen: self.unseen,
        })
    }
}

/// Writing to one place makes that place. Any other edit needs something to be there, on some resource.
fn may_name_nothing(written: &str, pattern: &Pattern, edit: &Edit) -> bool {
    written.starts_with('$')
        || edit.value().is_none()
        || pattern.selectors.iter().any(|selector| !matches!(selector, Selector::Exact(_)))
}

fn path_uses(section: Section, paths: Vec<(String, String)>, remarks: &[Remark]) -> Vec<PathUse> {
    let mut absent = HashSet::new();
    for remark in remarks {
        if let Remark::Absent(resolved) = remark {
            absent.insert(resolved);
        }
    }
    let path_use = |(written, resolved)| PathUse { path: section.spell(written), found: !absent.contains(&resolved) };
    paths.into_iter().map(path_use).collect()
}
