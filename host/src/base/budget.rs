//! Caps on what a short input can grow into through aliases, references and included files.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, MAX_DEPTH, Value};

/// What a value counts as besides its text, in bytes.
pub const VALUE_BYTES: usize = 64;

/// What a byte of input can count as without any alias, as in `[1,1,1]`.
const MAX_COST_PER_BYTE: usize = VALUE_BYTES / 2;

/// The bytes that one kind of growth may still take.
pub struct Budget {
    left: AtomicUsize,
    cause: &'static str,
    hint: &'static str,
}

impl Budget {
    /// For the `${...}` in one list of steps, and the shared files that it uses.
    pub fn for_steps() -> Self {
        let hint = "look for a `${...}` that doubles a value, or a large file that is used many times";
        Self::new(64 << 20, "the steps come to more than 64 MiB", hint)
    }

    /// For the references and the built-ins of one program.
    pub fn for_program() -> Self {
        let hint = "look for variables that each repeat the one before";
        Self::new(256 << 20, "the program's expressions come to more than 256 MiB", hint)
    }

    /// For what aliases add to all the documents in a stream of this many bytes.
    pub fn for_stream(length: usize) -> Self {
        let hint = "they may add 64 MiB plus 32 times its size, at 64 bytes a value";
        let budget = Self::new(64 << 20, "aliases make this stream too large", hint);
        budget.allow_for(length);
        budget
    }

    /// For the objects in the manifests that one program names. It is told of each different text with [`Budget::allow_for`].
    pub fn for_manifests() -> Self {
        let hint = "look for a file that is named many times, or for aliases in many files";
        Self::new(512 << 20, "the objects are far larger than their files", hint)
    }

    fn new(bytes: usize, cause: &'static str, hint: &'static str) -> Self {
        Self { left: bytes.into(), cause, hint }
    }

    /// Adds all that an input of this many bytes could spell out.
    pub fn allow_for(&self, length: usize) {
        self.left.fetch_add(length.saturating_mul(MAX_COST_PER_BYTE), Ordering::Relaxed);
    }

    /// Takes `bytes`, if that many are left.
    pub fn spend(&self, bytes: usize) -> Result<(), Diagnostic> {
        let taken = self.left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        match taken {
            Ok(_) => Ok(()),
            Err(_) => Err(Diagnostic::new(self.cause).hint(self.hint)),
        }
    }

    /// Takes the size of `value` written out in full, and stops counting once nothing is left.
    pub fn spend_on(&self, value: &Value) -> Result<(), Diagnostic> {
        let text = match value.data() {
            Data::Text(text) => text.len(),
            Data::Map(entries) => entries.keys().map(|key| VALUE_BYTES + key.len()).sum(),
            _ => 0,
        };
        self.spend(VALUE_BYTES + text)?;
        for part in parts(value) {
            self.spend_on(part)?;
        }
        Ok(())
    }
}

/// Refuses a value that references have nested deeper than a file could.
pub fn check_depth(value: &Value) -> Result<(), Diagnostic> {
    fn fits(value: &Value, depth: usize) -> bool {
        parts(value).all(|part| depth > 0 && fits(part, depth - 1))
    }
    if fits(value, MAX_DEPTH) {
        return Ok(());
    }
    let cause = format!("with its references filled in, this is nested more than {MAX_DEPTH} deep");
    Err(Diagnostic::new(cause).hint("look for references that each wrap the one before"))
}

/// The members of a value, or the content of an archive, which can hold others.
fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    let content = match value.data() {
        Data::Opaque(opaque) => Some(&opaque.content),
        _ => None,
    };
    value.members().chain(content)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_and_texts_count_to_the_byte() {
        let value = Value::from_marked_json(&json!({"key": ["text"]}));
        let fits = |bytes| Budget::new(bytes, "", "").spend_on(&value).is_ok();
        assert!(fits(4 * VALUE_BYTES + 7) && !fits(4 * VALUE_BYTES + 6));
    }

    #[test]
    fn the_depth_limit_holds_from_both_sides() {
        let nested = |depth| (0..depth).fold(Value::from("x"), |inner, _| vec![inner].into());
        assert!(check_depth(&nested(MAX_DEPTH)).is_ok() && check_depth(&nested(MAX_DEPTH + 1)).is_err());
    }
}
