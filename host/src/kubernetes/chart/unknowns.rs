//! Finding what a chart's unknown inputs decide, by rendering it with each of their probes.

use std::collections::BTreeSet;

use super::carried::{Carried, Reach, identity};
use super::compare::{Attempt, Child, Missing, Rendered, differences};
use super::probes::{MAX_PROBES, Unknown, is_empty};
use super::stand_in;
use crate::model::value::{Data, Map, Marks, Path, Segment, Value};

/// Each costs several renderings. Any past this many are tried together.
const MAX_TRIED_SINGLY: usize = 16;

/// A value for each unknown.
type Choice = Vec<Value>;

/// Notes in `carried` what the `unknowns` of `inputs` reach.
///
/// Returns the inputs with the stand-ins that the preview is to have, and their rendering.
pub(super) fn trace(
    inputs: &Value,
    unknowns: &[Unknown],
    render: &mut Attempt<'_>,
    carried: &mut Carried,
) -> Result<(Value, Rendered), String> {
    let (start, shown) = first_that_renders(inputs, unknowns, render)?;
    for unknown in unknowns {
        carried.unknown_marks.add(&unknown.marks);
    }
    let stand_ins = filled_in(inputs, unknowns, &start);
    carried.inputs = Some(stand_ins.clone());
    let (lost, gained) = Default::default();
    let mut trials = Trials { inputs, unknowns, render, start, shown, carried, lost, gained };

    let mut full = trials.start.clone();
    for (index, value) in full.iter_mut().enumerate().take(MAX_TRIED_SINGLY) {
        *value = trials.try_singly(index)?;
    }
    if unknowns.len() > MAX_TRIED_SINGLY {
        trials.try_the_rest()?;
    }
    if unknowns.len() > 1 {
        trials.try_combinations(&full);
    }
    Ok((stand_ins, trials.finish()))
}

/// A schema or a template may refuse a stand-in, so each unknown's second probe is tried next, and so on.
fn first_that_renders(
    inputs: &Value,
    unknowns: &[Unknown],
    render: &mut Attempt<'_>,
) -> Result<(Choice, Rendered), String> {
    let rounds = unknowns.iter().map(|unknown| unknown.probes.len()).max().unwrap_or(1).min(MAX_PROBES);
    let mut first_failure = None;
    for round in 0..rounds {
        let choice: Choice = unknowns.iter().map(|it| it.probes[round.min(it.probes.len() - 1)].clone()).collect();
        match render(&filled_in(inputs, unknowns, &choice)) {
            Ok(rendered) => return Ok((choice, rendered)),
            Err(why) => _ = first_failure.get_or_insert(why),
        }
    }
    Err(first_failure.unwrap_or_default())
}

/// A map comes before its parts, which go into it.
fn filled_in(inputs: &Value, unknowns: &[Unknown], choice: &[Value]) -> Value {
    let mut inputs = inputs.clone();
    for (Unknown { path, .. }, value) in unknowns.iter().zip(choice) {
        if let Some(old) = inputs.at_mut(path) {
            *old = value.clone().marked(old.marks());
        } else if let Some((Segment::Key(key), holder)) = path.split_last()
            && let Some(Data::Map(entries)) = inputs.at_mut(holder).map(Value::data_mut)
        {
            entries.insert(key.clone(), value.clone());
        }
    }
    inputs
}

struct Trials<'a, 'r> {
    inputs: &'a Value,
    unknowns: &'a [Unknown],
    render: &'a mut Attempt<'r>,
    /// The choice that the preview is rendered with, and that rendering.
    start: Choice,
    shown: Rendered,
    carried: &'a mut Carried,
    /// The objects of `shown` that another rendering lacks.
    lost: BTreeSet<Child>,
    /// The objects that only other renderings have. One that is merely named otherwise is not among them.
    gained: BTreeSet<Child>,
}

impl Trials<'_, '_> {
    /// Tries each probe of one unknown. Returns one that renders and is not empty.
    fn try_singly(&mut self, index: usize) -> Result<Value, String> {
        let unknown = &self.unknowns[index];
        let name = Path::from(self.inputs.public_part(&unknown.path));
        let (mut rendered, mut failure) = (vec![self.start[index].clone()], String::new());
        for probe in unknown.probes.iter().take(MAX_PROBES) {
            match self.try_with(&self.start.clone(), index, probe) {
                Ok(true) => rendered.push(probe.clone()),
                Ok(false) => {}
                Err(why) => failure = why,
            }
        }
        if unknown.probes.len() > MAX_PROBES {
            let shortfall =
                format!("`{name}` is compared with more than {MAX_PROBES} values, and a branch may be missed");
            self.carried.shortfalls.push(shortfall);
        }
        match rendered.iter().find(|probe| !is_empty(probe)) {
            Some(filled) if rendered.len() > 1 => Ok(filled.clone()),
            _ if unknown.has_parts => Ok(self.start[index].clone()),
            _ => Err(format!("with other values for `{name}`, {failure}")),
        }
    }

    fn try_the_rest(&mut self) -> Result<(), String> {
        let rest = &self.unknowns[MAX_TRIED_SINGLY..];
        let mut unvaried: BTreeSet<_> = (0..rest.len()).filter(|index| !rest[*index].has_parts).collect();
        let mut failure = String::new();
        for round in 0..4 {
            let mut choice = self.start.clone();
            for (value, unknown) in choice[MAX_TRIED_SINGLY..].iter_mut().zip(rest) {
                *value = unknown.probes[round % unknown.probes.len()].clone();
            }
            match self.try_choice(&choice) {
                Ok(_) => {
                    unvaried.retain(|index| choice[MAX_TRIED_SINGLY + index] == self.start[MAX_TRIED_SINGLY + index])
                }
                Err(why) => failure = why,
            }
        }
        if !unvaried.is_empty() {
            return Err(format!("with other values for its unknowns, {failure}"));
        }
        self.carried.shortfalls.push(format!(
            "it has more than {MAX_TRIED_SINGLY} unknown values, so the rest are tried together, and a branch may be missed"
        ));
        Ok(())
    }

    /// A template may test several at once, as with `and` or `or`, so that no one alone makes a difference.
    fn try_combinations(&mut self, full: &[Value]) {
        let (mut empty, mut compared) = (full.to_vec(), full.to_vec());
        for (index, unknown) in self.unknowns.iter().enumerate() {
            empty[index] = unknown.probes.iter().find(|probe| is_empty(probe)).unwrap_or(&full[index]).clone();
            compared[index] = unknown.compared.as_ref().unwrap_or(&full[index]).clone();
        }
        // What fails to render cannot be what the update does.
        for choice in [full, &empty, &compared] {
            let _ = self.try_choice(choice);
        }
        for (index, probe) in full.iter().enumerate().take(MAX_TRIED_SINGLY) {
            let _ = self.try_with(&empty, index, probe);
        }
    }

    fn try_with(&mut self, others: &[Value], index: usize, probe: &Value) -> Result<bool, String> {
        let mut choice = others.to_vec();
        choice[index] = probe.clone();
        self.try_choice(&choice)
    }

    /// Notes how the rendering for `choice` differs from the one that is shown. Returns whether it is another choice.
    fn try_choice(&mut self, choice: &[Value]) -> Result<bool, String> {
        let changed: Vec<_> = (0..choice.len()).filter(|index| choice[*index] != self.start[*index]).collect();
        if changed.is_empty() {
            return Ok(false);
        }
        let inputs = filled_in(self.inputs, self.unknowns, choice);
        let other = (self.render)(&inputs)?;
        let other = self.in_shown_namespace(other, &inputs);
        let mut places = differences(&self.shown, &other, Missing::Entry);
        if changed.len() > 1 {
            // Trying them singly has told better which one reaches a place.
            places.retain(|(child, path)| !self.carried.covers(child, path));
        }
        let marks = changed.iter().fold(Marks::default(), |marks, index| marks.and(&self.unknowns[*index].marks));
        self.carried.add(places, &Reach { is_unknown: true, marks });

        let lost: Vec<_> = self.shown.iter().filter(|(child, _)| !other.contains_key(*child)).collect();
        for (child, props) in other.iter().filter(|(child, _)| !self.shown.contains_key(*child)) {
            if lost.iter().all(|((type_token, _), _)| *type_token != child.0) {
                self.gained.insert(identity(&child.0, props));
            }
        }
        self.lost.extend(lost.into_iter().map(|((type_token, _), props)| identity(type_token, props)));
        Ok(true)
    }

    /// `rendered` with the names that its children have in the shown rendering, if its `inputs` moved them.
    fn in_shown_namespace(&self, rendered: Rendered, inputs: &Value) -> Rendered {
        let namespace_of = |inputs: &Value| Some(format!("{}/", inputs.get("namespace")?.as_text()?));
        let (Some(own), Some(shown)) = (namespace_of(inputs), self.carried.inputs.as_ref().and_then(namespace_of))
        else {
            return rendered;
        };
        let moved = |(child, props): (Child, Value)| {
            let name = if self.shown.contains_key(&child) { child.1 } else { child.1.replacen(&own, &shown, 1) };
            ((child.0, name), props)
        };
        rendered.into_iter().map(moved).collect()
    }

    fn finish(self) -> Rendered {
        let Self { shown, carried, lost, gained, .. } = self;
        let all = shown.iter().map(|((type_token, _), props)| identity(type_token, props));
        carried.sure = all.filter(|object| !lost.contains(object)).collect();
        let label = |(type_token, name): &Child| {
            format!("{} `{}`", type_token.rsplit(':').next().unwrap_or_default(), stand_in::blanked(name))
        };
        carried.unsure = lost.iter().chain(&gained).map(label).collect::<BTreeSet<_>>().into_iter().collect();
        // A group has no post-renderer to leave objects out, so it is given the sure ones in place of its own.
        if let Some(Data::Map(inputs)) = carried.inputs.as_mut().map(Value::data_mut)
            && !lost.is_empty()
            && !inputs.contains_key("chart")
        {
            let sure = shown.iter().filter(|((type_token, _), props)| !lost.contains(&identity(type_token, props)));
            keep_only(inputs, sure.map(|(_, props)| props.clone()).collect());
        }
        shown
    }
}

fn keep_only(group: &mut Map, objects: Vec<Value>) {
    group.retain(|key, _| key != "files" && key != "yaml");
    group.insert("objs".to_owned(), objects.into());
}
