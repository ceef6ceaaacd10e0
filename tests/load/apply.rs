//! `inlay apply`, which holds its input and its output so that a failure prints nothing.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value as Json;

use super::{FEW, LARGE, MANY, ballast};
use crate::support::folder;
use crate::support::process_status::peak_memory;
use crate::support::stack::Stack;

const STEPS: &str = "transforms: [{uses: set, with: {props: {data.state: after}}}]";

fn manifest(index: usize, bytes: usize) -> String {
    let data = format!("data:\n  state: before\n  ballast: {}\n", ballast(index, bytes));
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map{index}\n{data}")
}

/// Checks that `manifests` come back patched and otherwise the same, and returns the peak memory.
fn apply(stack: &Stack, manifests: &str) -> usize {
    stack.write("in.yaml", manifests).unwrap();
    let mut command = stack.command("inlay");
    let mut child = command.args(["apply", "in.yaml"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    // The work is done when it starts to print, and the full pipe keeps it from ending.
    assert!(!stdout.fill_buf().unwrap().is_empty(), "{:?}", child.wait_with_output());
    let peak = peak_memory(child.id()).unwrap();
    assert!(std::io::read_to_string(stdout).unwrap() == manifests.replace("state: before", "state: after"));
    let (ended, count) = (child.wait_with_output().unwrap(), manifests.matches("state: before").count());
    assert!(ended.status.success());
    assert_eq!(
        String::from_utf8(ended.stderr).unwrap(),
        format!("set: {count} matched, {count} changed\n0 unjudged\n")
    );
    peak
}

#[test]
fn ten_thousand_objects_keep_their_order_and_cost_little_more_than_their_text() {
    let stack = folder(&[("inlay.yaml", STEPS)]).with_env("INLAY_REPORT", "report.json");
    let [few, many] = [FEW, MANY].map(|count| (0..count).map(|index| manifest(index, 200)).collect::<String>());
    let (base, peak) = (apply(&stack, &few), apply(&stack, &many));
    let report = stack.read("report.json");
    let held = 2 * many.len() + report.len();
    println!("peak: {base} bytes for {FEW} objects, {peak} for {MANY}, whose input, output and report take {held}");
    assert!(peak < base + 3 * held);

    let report: Json = serde_json::from_str(&report).unwrap();
    let names = report["resources"].as_array().unwrap().iter().map(|resource| resource["name"].as_str().unwrap());
    assert!(names.eq((0..MANY).map(|index| format!("map{index}"))));
}

/// What `document` adds to the peak memory, as a multiple of its size.
fn times_its_size(document: &str) -> usize {
    let stack = folder(&[("inlay.yaml", STEPS)]);
    let [_, base] = [(); 2].map(|()| apply(&stack, &manifest(0, 1 << 20)));
    let times = apply(&stack, document).saturating_sub(base) / document.len();
    println!("peak: {times} times the input");
    times
}

#[test]
fn an_edit_among_many_values_holds_no_second_copy_of_them() {
    let entries: Vec<_> = (0..100_000).map(|index| format!("  key-{index}: value-number-{index}\n")).collect();
    assert!(times_its_size(&(manifest(0, 8) + &entries.concat())) < 24);
}

#[test]
fn a_list_holds_only_a_few_of_its_items_as_values() {
    let rest =
        "  spec:\n    selector:\n      matchLabels:\n        app: web\n    ports:\n    - name: http\n      port: 80\n";
    let item = |index| {
        format!(
            "- apiVersion: a.test/v1\n  kind: Service\n  metadata:\n    name: web{index}\n  data:\n    state: before\n{rest}"
        )
    };
    let items: String = (0..MANY).map(item).collect();
    assert!(times_its_size(&format!("apiVersion: v1\nkind: List\nitems:\n{items}")) < 15);
}

#[test]
fn an_edit_in_a_large_object_leaves_the_rest_as_text() {
    let field = |index| format!("  field{index}:\n    type: object\n    properties:\n      a:\n        type: string\n");
    assert!(times_its_size(&(manifest(0, 8) + &(0..50_000).map(field).collect::<String>())) < 15);
}

#[test]
fn a_large_object_keeps_its_place_among_small_ones() {
    let manifests = [manifest(0, 8), manifest(1, LARGE), manifest(2, 8)].concat();
    let peak = apply(&folder(&[("inlay.yaml", STEPS)]), &manifests);
    println!("peak: {peak} bytes");
    assert!(peak < 20 * LARGE);
}
