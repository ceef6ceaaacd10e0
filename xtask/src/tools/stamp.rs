//! The record that an installation finished, and from which pin.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::files;

/// A file that holds a pin, and exists only while what was installed from it is whole.
pub struct Stamp {
    path: PathBuf,
    pin: String,
}

impl Stamp {
    /// The stamp that the named installation should have.
    pub fn new(name: &str, pin: String) -> Stamp {
        let path = super::folder().join("stamps").join(name);
        Stamp { path, pin }
    }

    /// Whether this pin was installed to the end, and its files are still there.
    pub fn is_current(&self, outputs: &[PathBuf]) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|pin| pin == self.pin) && outputs.iter().all(|output| output.is_file())
    }

    /// Runs an installation, which counts only if it succeeds.
    pub fn renew(&self, install: impl FnOnce() -> Result<()>) -> Result<()> {
        files::remove(&self.path)?;
        install()?;
        files::write(&self.path, self.pin.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use std::slice;

    use anyhow::bail;
    use tempfile::TempDir;

    use super::*;

    fn stamp(folder: &TempDir, pin: &str) -> Stamp {
        let path = folder.path().join("stamp");
        Stamp { path, pin: pin.to_owned() }
    }

    #[test]
    fn is_current_until_the_pin_changes_or_an_output_goes() {
        let folder = TempDir::new().unwrap();
        let program = folder.path().join("program");
        let outputs = slice::from_ref(&program);
        stamp(&folder, "1").renew(|| files::write(&program, b"")).unwrap();
        assert!(stamp(&folder, "1").is_current(outputs));
        assert!(!stamp(&folder, "2").is_current(outputs));
        files::remove(&program).unwrap();
        assert!(!stamp(&folder, "1").is_current(outputs));
    }

    #[test]
    fn an_unfinished_installation_counts_for_neither_pin() {
        let folder = TempDir::new().unwrap();
        stamp(&folder, "1").renew(|| Ok(())).unwrap();
        stamp(&folder, "2").renew(|| bail!("interrupted")).unwrap_err();
        assert!(!stamp(&folder, "1").is_current(&[]));
        assert!(!stamp(&folder, "2").is_current(&[]));
    }
}
