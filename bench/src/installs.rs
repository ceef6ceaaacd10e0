//! How many of the image references in real installs `images` mirrors, against a list of them all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::job::MIRROR;
use crate::support::stack::Stack;
use crate::table;

/// Beside the manifests, with the columns `install`, `object`, `kind`, `path`, `place` and `reference`.
const LIST: &str = "references.tsv";

/// An object's position in its file, and a path in it.
type Place = (usize, String);

#[derive(Default)]
struct Tally {
    listed: usize,
    mirrored: usize,
    /// Left upstream, with a note.
    named: usize,
    silent: usize,
    /// Rewritten, and not in the list.
    wrong: usize,
    /// Notes on places that are not in the list.
    false_alarms: usize,
}

pub fn measure(inlay: &Path, folder: &Path) -> Result<()> {
    let folder = folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))?;
    let stack = Stack::new(inlay)?;
    let settings = format!("{{mirror: {{'*': {MIRROR}}}, everywhere: true}}");
    stack.write("inlay.yaml", format!("transforms: [{{uses: images, with: {settings}}}]"))?;
    table::heading("Image references that are not simply mirrored");
    let (installs, mut tally) = (listed_in(&folder)?, Tally::default());
    for (install, listed) in &installs {
        let manifest = folder.join(format!("{install}.yaml"));
        let report = stack.run(stack.command("inlay").args(["check", "--json"]).arg(manifest))?.stdout;
        tally.add(install, listed, &serde_json::from_str(&report)?);
    }
    let Tally { listed, mirrored, named, silent, wrong, false_alarms } = tally;
    println!("  {} installs, {listed} references: {mirrored} mirrored, {named} named, {silent} silent", installs.len());
    println!("  other text: {wrong} rewritten, {false_alarms} named");
    table::at_least("percent are mirrored", 100.0 * mirrored as f64 / listed as f64, 97.0);
    ensure!(wrong + silent == 0, "something was rewritten wrongly, or missed in silence");
    Ok(())
}

/// For each install, how many references each place holds.
fn listed_in(folder: &Path) -> Result<BTreeMap<String, BTreeMap<Place, usize>>> {
    let mut installs = BTreeMap::<_, BTreeMap<_, _>>::new();
    for row in inlay::yaml::read_text(&folder.join(LIST))?.lines().skip(1) {
        let [install, object, _, path, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            anyhow::bail!("a row of {LIST} has too few columns: {row}");
        };
        let places = installs.entry(install.to_owned()).or_default();
        *places.entry((object.parse()?, path.to_owned())).or_default() += 1;
    }
    Ok(installs)
}

impl Tally {
    fn add(&mut self, install: &str, listed: &BTreeMap<Place, usize>, report: &Json) {
        let mirrored = count_in(report, "changes", |change| change["after"].to_string().matches(MIRROR).count());
        let noted = count_in(report, "notes", |_| 1);
        for place in listed.keys().chain(mirrored.keys()).chain(noted.keys()).collect::<BTreeSet<_>>() {
            let [listed, mirrored, noted] = [listed, &mirrored, &noted].map(|it| it.get(place).copied().unwrap_or(0));
            let missed = listed.saturating_sub(mirrored);
            self.listed += listed;
            self.mirrored += listed - missed;
            self.named += missed.min(noted);
            self.silent += missed.saturating_sub(noted);
            self.wrong += mirrored.saturating_sub(listed);
            self.false_alarms += noted.saturating_sub(missed);
            if listed != mirrored || noted > 0 {
                println!(
                    "      {install} {} {}: {listed} listed, {mirrored} mirrored, {noted} named",
                    place.0, place.1
                );
            }
        }
    }
}

/// For each place, the sum of `count` over the entries that the report has there under `key`.
fn count_in(report: &Json, key: &str, count: impl Fn(&Json) -> usize) -> BTreeMap<Place, usize> {
    let mut counts = BTreeMap::new();
    for (position, resource) in report["resources"].as_array().into_iter().flatten().enumerate() {
        for entry in resource[key].as_array().into_iter().flatten() {
            *counts.entry((position, entry["path"].as_str().unwrap_or_default().to_owned())).or_default() +=
                count(entry);
        }
    }
    counts
}
