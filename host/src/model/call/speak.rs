//! Findings, notes and logs: the routes by which a pack's own words reach the user.

use super::limits::NODE_BYTES;
use super::{Call, Finding, MAX_MESSAGE_BYTES, Note, Refusal, Rule};
use crate::model::value::Pattern;

const WITHHELD: &str = "[withheld: the pack has read a secret]";
const WITHHELD_AFTER_EDIT: &str = "[any later lines are withheld: the pack has edited a secret]";

impl Call {
    /// Reports a broken rule.
    pub fn violation(&mut self, rule: &str, path: &str, message: &str) -> Result<(), Refusal> {
        let Rule { id, description, .. } = self.rule(rule)?;
        let message = if self.has_read_secret() || message.is_empty() { description } else { message.to_owned() };
        self.add_finding(Finding { rule: id, path: self.place(path)?, message, decided: true })
    }

    /// Reports a rule that an unknown keeps from being judged.
    pub fn undecided(&mut self, rule: &str, path: &str) -> Result<(), Refusal> {
        let Rule { id, description, .. } = self.rule(rule)?;
        self.add_finding(Finding { rule: id, path: self.place(path)?, message: description, decided: false })
    }

    /// Tells the user something about a place.
    pub fn note(&mut self, path: &str, message: &str) -> Result<(), Refusal> {
        let note = Note { path: self.place(path)?, message: self.fit_to_show(message) };
        self.charge_message(note.path.len() + message.len())?;
        self.messages.notes.push(note);
        Ok(())
    }

    /// Keeps a line for debugging.
    pub fn log(&mut self, message: &str) -> Result<(), Refusal> {
        self.charge_message(message.len())?;
        self.messages.logs.push(self.fit_to_show(message));
        Ok(())
    }

    /// Asks to leave the resource out.
    pub fn omit(&mut self) {
        self.omit = true;
    }

    /// The pack's own account of why it failed, fit to show.
    pub fn failure(&self, message: &str) -> Refusal {
        Refusal::failed(&self.fit_to_show(message))
    }

    /// The lines to show if the call fails.
    ///
    /// An edit inside a secret may fail or not because of that secret, so the point at which the log
    /// ends could tell which of many guesses was right.
    pub fn logs(&self) -> Vec<String> {
        let Some(count) = self.logs_before_secret else { return self.messages.logs.clone() };
        self.messages.logs[..count].iter().cloned().chain([WITHHELD_AFTER_EDIT.to_owned()]).collect()
    }

    fn fit_to_show(&self, message: &str) -> String {
        if self.has_read_secret() { WITHHELD } else { message }.to_owned()
    }

    fn rule(&self, id: &str) -> Result<Rule, Refusal> {
        let rule = self.transform.rules.iter().find(|rule| rule.id == id);
        rule.cloned().ok_or_else(|| Refusal::UndeclaredRule(self.quote(id)))
    }

    /// After a secret was read, a path could spell it, so only the part that anyone can see is kept.
    fn place(&self, path: &str) -> Result<String, Refusal> {
        let Some(pattern) = self.pattern(path)? else { return Ok(String::new()) };
        if !self.has_read_secret() {
            return Ok(pattern.to_string());
        }
        Ok(Pattern::below(self.resource.props.public_part(&pattern.exact_start()), &[]).to_string())
    }

    fn add_finding(&mut self, finding: Finding) -> Result<(), Refusal> {
        self.charge_message(finding.rule.len() + finding.path.len() + finding.message.len())?;
        self.messages.findings.push(finding);
        Ok(())
    }

    fn charge_message(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.messages.bytes += NODE_BYTES + bytes;
        if self.messages.bytes > MAX_MESSAGE_BYTES { Err(Refusal::TooManyMessages) } else { Ok(()) }
    }
}
