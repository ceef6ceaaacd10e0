//! The layout of the source: which file may import which, and where the system and the environment may be touched.
//!
//! `modules` parses a crate, `imports` follows each path in it to the file that defines the item, and `circles`
//! searches the graph that results. `rules` words what is out of place, and `planted` shows that each rule can fail.
//!
//! Nothing is compiled, so a method call is no import, and neither is what a macro of another crate expands to.

mod circles;
mod imports;
mod modules;
mod planted;
mod rules;
mod sdks;

use crate::support::tools::root;
use modules::{Crate, read_sources};

fn host() -> Crate {
    Crate::parse(read_sources(&root().join("host/src")), &[])
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn every_folder_of_the_host_has_a_place_in_the_order() {
    assert_none(&rules::unlisted_folders(&host()));
}

#[test]
fn a_folder_imports_only_earlier_ones() {
    assert_none(&rules::wrong_way_imports(&host()));
}

#[test]
fn no_way_in_imports_another() {
    assert_none(&rules::imports_between_ways_in(&host()));
}

#[test]
fn the_host_has_no_import_circle() {
    assert_none(&rules::import_circles(&host()));
}

#[test]
fn the_rust_sdk_has_no_import_circle() {
    // `model` is a link to the host's folder, and is checked there.
    let sdk = Crate::parse(read_sources(&root().join("guest-sdk/rust/src")), &["model"]);
    assert_none(&rules::import_circles(&sdk));
}

#[test]
fn only_sys_mentions_what_is_specific_to_a_system() {
    assert_none(&rules::system_outside_sys(&host()));
}

#[test]
fn only_cli_reads_environment_variables() {
    assert_none(&rules::environment_outside_cli(&host()));
}
