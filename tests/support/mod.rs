//! What the tests share. Some of it also serves `cargo xtask` and the benchmark.

#![allow(dead_code)]

pub mod admission;
pub mod api;
pub mod chart_server;
pub mod cluster;
pub mod engine_role;
pub mod open_api;
pub mod process;
pub mod process_status;
pub mod registry;
pub mod stack;
pub mod toolchains;
pub mod tools;

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use self::stack::{Run, Stack};

/// A pack that `cargo xtask packs` has built.
pub fn pack(name: &str) -> PathBuf {
    let pack = tools::root().join(format!("target/packs/{name}.wasm"));
    assert!(pack.exists(), "{} is missing: run `cargo xtask packs`", pack.display());
    pack
}

/// A folder of its own with inlay installed, holding `files`.
pub fn folder(files: &[(&str, &str)]) -> Stack {
    let stack = Stack::new(Path::new(env!("CARGO_BIN_EXE_inlay"))).unwrap();
    files.iter().for_each(|(name, text)| stack.write(name, text).unwrap());
    stack
}

impl Stack {
    /// Copies a built pack to `NAME.wasm` in the project.
    pub fn with_pack(self, name: &str) -> Self {
        self.write(format!("{name}.wasm"), std::fs::read(pack(name)).unwrap()).unwrap();
        self
    }

    /// Copies one of the examples into the project.
    pub fn with_example(self, name: &str) -> Self {
        self.copy_from(tools::root().join("examples").join(name)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.project().join(path)).unwrap()
    }

    /// Replaces text in a file of the project.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.write(path, text.replace(old, new)).unwrap();
    }

    pub fn inlay(&self, args: &[&str]) -> Run {
        self.run(self.command("inlay").args(args)).unwrap()
    }

    pub fn preview(&self) -> Run {
        self.pulumi(&["preview"]).unwrap()
    }

    pub fn up(&self) -> Run {
        self.pulumi(&["up", "--yes", "--skip-preview"]).unwrap()
    }

    /// The stored resources, with their secrets shown.
    pub fn resources(&self) -> Vec<Json> {
        self.export_with_secrets().unwrap()["deployment"]["resources"].as_array().cloned().unwrap_or_default()
    }

    /// The stored resource whose URN ends so.
    pub fn resource(&self, ending: &str) -> Json {
        let found = self.resources().into_iter().find(|resource| resource["urn"].as_str().unwrap().ends_with(ending));
        found.unwrap_or_else(|| panic!("no URN ends in {ending}"))
    }
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        assert_ne!(self.code, 0, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "{text:?} is not in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.text().contains(text), "{text:?} is in:\n{}", self.text());
        self
    }

    /// All that the user sees, for a snapshot.
    pub fn transcript(&self) -> String {
        format!("exit {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

/// The fenced blocks in one `language` of a page of the manual.
pub fn blocks_of(page: &str, language: &str) -> Vec<String> {
    let page = std::fs::read_to_string(tools::root().join(page)).unwrap();
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(named, _)| *named == language).map(|(_, text)| text.to_owned()).collect()
}

/// The day that is so many `days` after today, in UTC.
pub fn day_in(days: i64) -> String {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs().cast_signed();
    chrono::DateTime::from_timestamp(now + days * 86_400, 0).unwrap().date_naive().to_string()
}
