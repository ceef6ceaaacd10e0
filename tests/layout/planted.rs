//! Each rule finds a fault that is planted in a small crate, and passes what only looks like one.

use std::collections::{BTreeMap, BTreeSet};

use super::circles::circles;
use super::modules::Crate;
use super::rules;

fn parse(files: &[(&str, &str)]) -> Crate {
    Crate::parse(files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect(), &["linked"])
}

/// A crate in which `b.rs` imports `a.rs`, and `a.rs` also holds `code`.
fn circles_with(code: &str) -> Vec<String> {
    rules::import_circles(&parse(&[
        ("lib.rs", "mod linked; mod outer;"),
        ("outer/mod.rs", "mod a; mod b; pub use a::A; pub use b::{B as Renamed, b}; pub use b::*;"),
        ("outer/a.rs", &format!("pub struct A; {code}")),
        ("outer/b.rs", "use super::A; pub struct B; pub fn b() {} generate!();"),
    ]))
}

#[test]
fn the_search_shows_every_file_that_lies_on_a_circle() {
    let mut graph: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in [("a", "b"), ("b", "c"), ("c", "d"), ("d", "b"), ("d", "e"), ("e", "d"), ("e", "f"), ("a", "f")] {
        graph.entry(from.to_owned()).or_default().insert(to.to_owned());
    }
    assert_eq!(circles(&graph), [vec!["b", "c", "d"], vec!["e", "d"]]);
    graph.remove("d");
    assert!(circles(&graph).is_empty());
}

#[test]
fn a_circle_is_shown_with_its_imports() {
    let expected = "a circle:
  outer/a.rs imports `super::Renamed` from outer/b.rs
  outer/b.rs imports `super::A` from outer/a.rs";
    assert_eq!(circles_with("use super::Renamed;"), [expected]);
}

#[test]
fn a_circle_is_found_however_the_import_is_written() {
    for code in [
        "use crate::outer::{b::{B as _}};",
        "use super::B;",
        "use super::b::*;",
        "use super::b::Generated;",
        "use super::*; fn f(_: Renamed) {}",
        "use crate::outer::{self}; fn f() { outer::b() }",
        "fn f() { use super::b::B; }",
        "fn f() -> Vec<crate::outer::Renamed> {}",
        "fn f() { println!(\"{}\", [super::b::b()]) }",
        "mod inner { impl super::super::Renamed {} }",
        "pub use super::b::B; fn f(_: B) {}",
        "#[cfg(not(test))] use super::b::B;",
    ] {
        assert_eq!(circles_with(code).len(), 1, "{code}");
    }
}

#[test]
fn re_exports_tests_and_comments_make_no_circle() {
    for code in [
        "",
        "pub(crate) use super::b::B;",
        "#[cfg(test)] use super::b::B;",
        "#[cfg(test)] mod tests;",
        "#[cfg(all(test, unix))] mod tests { use crate::outer::b::B; }",
        "impl A { #[cfg(test)] fn f(_: super::b::B) {} }",
        "/// [`super::b::B`]\nconst TEXT: &str = \"super::b::B\";",
        "use anyhow::anyhow; use crate::linked::B; fn f(b: B) { anyhow!(b) }",
    ] {
        assert_eq!(circles_with(code), [""; 0], "{code}");
    }
}

#[test]
fn an_import_of_a_later_folder_is_found() {
    let code = parse(&[
        ("lib.rs", "mod base; mod cli; mod model;"),
        ("model/mod.rs", "pub struct Value;"),
        ("base/mod.rs", "use crate::model::Value; fn f() { crate::cli::print() }"),
        ("cli/mod.rs", "mod output; pub use output::print;"),
        ("cli/output.rs", "use crate::model::Value; pub fn print() {}"),
    ]);
    let expected = "base/mod.rs imports `crate::cli::print` from cli/output.rs, which stands later in the order";
    assert_eq!(rules::wrong_way_imports(&code), [expected]);
}

#[test]
fn an_import_of_another_way_in_is_found() {
    let code = parse(&[
        ("lib.rs", "mod front;"),
        ("front/mod.rs", "mod offline; mod pulumi; pub struct Shared;"),
        ("front/offline/mod.rs", "use super::{Shared, pulumi::Engine};"),
        ("front/pulumi/mod.rs", "use super::Shared; pub struct Engine;"),
    ]);
    let expected = "front/offline/mod.rs imports `super::pulumi::Engine` from front/pulumi/mod.rs, which belongs to another way in";
    assert_eq!(rules::imports_between_ways_in(&code), [expected]);
}

#[test]
fn a_folder_or_a_file_outside_the_order_is_found() {
    let files = ["lib.rs", "main.rs", "model/mod.rs", "utils/a.rs", "utils/b.rs", "stray.rs"];
    let faults = rules::unlisted_folders(&parse(&files.map(|name| (name, ""))));
    assert!(faults.len() == 2 && faults[0].starts_with("`stray.rs`") && faults[1].starts_with("`utils`"), "{faults:?}");
}

/// A crate whose one folder holds `code`.
fn folder_with(folder: &str, code: &str) -> Crate {
    parse(&[("lib.rs", &format!("mod {folder};")), (&format!("{folder}/mod.rs"), code)])
}

#[test]
fn the_system_is_found_outside_sys() {
    for code in [
        "use std::{fs, os::unix::fs::symlink};",
        "pub use rustix::process::Pid;",
        "fn f() { signal_hook::flag::register() }",
        "use tokio::signal; fn f() { signal::unix::signal() }",
        "#[cfg(not(target_os = \"linux\"))] mod other {}",
        "const LINUX: bool = cfg!(target_os = \"linux\");",
    ] {
        assert_eq!(rules::system_outside_sys(&folder_with("pack", code)).len(), 1, "{code}");
        assert!(rules::system_outside_sys(&folder_with("sys", code)).is_empty(), "{code}");
    }
}

#[test]
fn the_environment_is_found_outside_cli() {
    for code in [
        "fn f() { std::env::var(\"A\") }",
        "use std::env; fn f() { dbg!(env::vars_os()) }",
        "use std::env::{current_dir, home_dir};",
    ] {
        assert_eq!(rules::environment_outside_cli(&folder_with("sys", code)).len(), 1, "{code}");
        assert!(rules::environment_outside_cli(&folder_with("cli", code)).is_empty(), "{code}");
    }
    let handed_down = "fn f(home_dir: &Path) { home_dir.join(env!(\"CARGO_PKG_NAME\")) }";
    assert!(rules::environment_outside_cli(&folder_with("sys", handed_down)).is_empty());
}
