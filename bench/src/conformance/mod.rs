//! `inlay preview` against a real `pulumi up`, on the programs in a checkout of pulumi-yaml.
//!
//! Each of the `programs` gets a `trial` for each of its configs, with the providers of Pulumi's conformance `suite`.
//! What inlay shows is then held against the stack's state (`comparison`). `docs/preview.md` has the figures.

mod comparison;
mod programs;
mod suite;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::comparison::Comparison;
use self::suite::Suite;
use self::trial::Outcome;
use crate::table;

/// Tries the programs in `checkout` whose folder's path holds `filter`, and prints the counts.
pub fn measure(inlay: &Path, checkout: &Path, filter: &str) -> Result<()> {
    let suite = Suite::build()?;
    let mut programs = programs::find(checkout, &suite)?;
    programs.retain(|program| program.name.contains(filter));
    ensure!(!programs.is_empty(), "found no such program in {}", checkout.display());

    let mut tally = Tally::default();
    for (index, program) in programs.iter().enumerate() {
        eprintln!("{}/{} {}", index + 1, programs.len(), program.name);
        let outcome = trial::run(inlay, program, &suite).with_context(|| format!("cannot try {}", program.name))?;
        tally.add(&program.name, outcome);
    }
    tally.print();
    Ok(())
}

/// The programs' names, by what became of them.
#[derive(Default)]
struct Tally {
    /// By reason.
    refused: BTreeMap<String, Vec<String>>,
    /// By reason.
    not_compared: BTreeMap<String, Vec<String>>,
    compared: Vec<(String, Comparison)>,
}

impl Tally {
    fn add(&mut self, name: &str, outcome: Outcome) {
        match outcome {
            Outcome::Refused(reason) => self.refused.entry(reason).or_default().push(name.to_owned()),
            Outcome::NotCompared(reason) => self.not_compared.entry(reason).or_default().push(name.to_owned()),
            Outcome::Compared(comparison) => self.compared.push((name.to_owned(), comparison)),
        }
    }

    fn print(&self) {
        print_reasons("Refused by inlay", &self.refused);
        print_reasons("Not compared", &self.not_compared);
        table::heading("Differences");
        for (name, comparison) in &self.compared {
            for difference in comparison.outputs.differences.iter().chain(&comparison.resources.differences) {
                println!("  {name}: {difference}");
            }
        }

        let loaded = self.compared.len() + self.not_compared.values().map(Vec::len).sum::<usize>();
        table::heading("Programs");
        table::row("found", &[(loaded + self.refused.values().map(Vec::len).sum::<usize>()).to_string()]);
        table::row("load", &[loaded.to_string()]);
        table::row("compared", &[self.compared.len().to_string()]);

        table::heading("Of those compared");
        table::row("", &["equal", "with values", "known", "secret", "unknown"].map(str::to_owned));
        let comparisons = || self.compared.iter().map(|(_, comparison)| comparison);
        let outputs: Vec<_> = comparisons().map(|comparison| &comparison.outputs).collect();
        let resources: Vec<_> = comparisons().map(|comparison| &comparison.resources).collect();
        for (name, parts) in [("outputs", outputs), ("resources", resources)] {
            let figures: [usize; 5] = [
                parts.iter().filter(|part| part.differences.is_empty()).count(),
                parts.iter().filter(|part| part.known + part.secret > 0).count(),
                parts.iter().map(|part| part.known).sum(),
                parts.iter().map(|part| part.secret).sum(),
                parts.iter().map(|part| part.unknown).sum(),
            ];
            table::row(name, &figures.map(|figure| figure.to_string()));
        }
    }
}

fn print_reasons(heading: &str, reasons: &BTreeMap<String, Vec<String>>) {
    table::heading(heading);
    for (reason, names) in reasons {
        println!("  {}: {reason}", names.len());
        for name in names {
            println!("      {name}");
        }
    }
}
