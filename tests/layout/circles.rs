//! The search for circles in a graph of imports, whatever the language.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The circles in `imports`, which maps each file to those that it imports.
///
/// In a circle each file imports the next, and the last imports the first. Every file that lies on any circle
/// appears in the result, but a tangle is not spelt out in all its circles: only short ones are given.
pub fn circles(imports: &BTreeMap<String, BTreeSet<String>>) -> Vec<Vec<String>> {
    let mut found: Vec<Vec<String>> = Vec::new();
    for file in imports.keys() {
        let is_shown = found.iter().any(|circle| circle.contains(file));
        if !is_shown && let Some(circle) = shortest_circle(imports, file) {
            found.push(circle);
        }
    }
    found
}

/// Searches breadth first for a way from `start` back to it.
fn shortest_circle(imports: &BTreeMap<String, BTreeSet<String>>, start: &str) -> Option<Vec<String>> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start.to_owned()]]);
    while let Some(way) = ways.pop_front() {
        let Some(imported) = imports.get(way.last()?) else { continue };
        if imported.contains(start) {
            return Some(way);
        }
        for file in imported {
            if seen.insert(file) {
                let mut longer = way.clone();
                longer.push(file.clone());
                ways.push_back(longer);
            }
        }
    }
    None
}
