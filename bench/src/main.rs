//! Runs inlay and its peers in turn on one job, checks that they agree, and prints the ratios.
//!
//! `cargo xtask bench` builds what this needs and starts it. `docs/performance.md` has the method.

mod admission;
mod apply;
mod callback;
mod cel_spec;
mod chart_outputs;
mod conformance;
mod engine;
mod generate;
mod installs;
mod job;
mod languages;
mod manifest;
mod policy;
mod preview;
mod releases;
mod rounds;
mod rule;
mod support;
mod table;
mod usage;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::manifest::Manifest;
use crate::support::stack::Stack;
use crate::usage::Usage;

/// As in the executable, since some measures call the library.
#[global_allocator]
static ALLOCATOR: inlay::sys::allocator::OrExit = inlay::sys::allocator::OrExit;

/// Runs inlay and its peers in turn on one job, checks that they agree, and prints the ratios.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// The manifest to do the job on [default: a generated one of 5.7 MB]
    manifest: Option<PathBuf>,
    /// Take only these measures
    #[arg(long, value_delimiter = ',')]
    only: Vec<Measure>,
    /// How many turns each contender gets; the policy and the preview take a multiple
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The executable to measure [default: the `inlay` beside this one]
    #[arg(long, value_name = "FILE")]
    inlay: Option<PathBuf>,
    /// Instead, compare `inlay preview` with `pulumi up` on the programs in this checkout of pulumi-yaml
    #[arg(long, value_name = "DIR", conflicts_with_all = ["manifest", "only", "rounds"])]
    conformance: Option<PathBuf>,
    /// Compare only the programs whose path in the checkout holds this text
    #[arg(long, value_name = "TEXT", requires = "conformance")]
    programs: Option<String>,
    /// Instead, run the cases in this checkout of cel-spec
    #[arg(long, value_name = "DIR", conflicts_with_all = ["manifest", "only", "rounds", "conformance"])]
    cel_spec: Option<PathBuf>,
    /// Instead, compare what steps see of a Release of each of these charts with what Helm installs
    #[arg(long, value_name = "CHART", num_args = 1.., conflicts_with_all = ["manifest", "only", "rounds", "conformance"])]
    releases: Vec<PathBuf>,
    /// Instead, make each value of these charts unknown, and compare the preview with those of other values
    #[arg(long, value_name = "FOLDER", num_args = 1.., conflicts_with_all = ["manifest", "only", "rounds", "conformance"])]
    chart_outputs: Vec<PathBuf>,
    /// Instead, hold the admission policies in these files and folders against a real API server
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "objects", conflicts_with_all = ["manifest", "only"])]
    admission: Vec<PathBuf>,
    /// The files and folders of objects to try them on
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "admission")]
    objects: Vec<PathBuf>,
    /// Instead, count the image references that are mirrored in this folder's manifests
    #[arg(long, value_name = "DIR", conflicts_with_all = ["manifest", "only", "rounds"])]
    installs: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Measure {
    /// One transform callback, against the Node.js and Python SDKs
    Callback,
    /// A policy pack's start, against CrossGuard for Python
    Policy,
    /// `inlay apply`, against kustomize
    Apply,
    /// The same on 10 KB, with an empty cache and with a warm one
    Small,
    /// The same on ten times the manifest
    Scale,
    /// `inlay apply` with `everywhere`, against itself without
    Everywhere,
    /// `inlay check` with one rule, against conftest
    Rule,
    /// A whole `pulumi preview`, against `runtime: yaml`
    Preview,
    /// One pack in each language
    Languages,
}

/// What every measure works with.
struct Bench {
    inlay: PathBuf,
    manifest: Manifest,
    rounds: usize,
}

impl Bench {
    /// An empty project with inlay installed and a compile cache of its own.
    fn stack(&self) -> Result<Stack> {
        let stack = Stack::new(&self.inlay)?;
        let cache = stack.pulumi_home().with_file_name("cache");
        Ok(stack.with_env("INLAY_CACHE_DIR", cache))
    }

    /// The same, whose cache has the optimised builds of the job's packs. A pack's second run makes that.
    fn warm_stack(&self) -> Result<Stack> {
        let stack = self.stack()?;
        stack.write("inlay.yaml", job::STEPS)?;
        for _ in 0..2 {
            Usage::of(&stack, &["inlay", "apply", "/dev/null"])?;
        }
        Ok(stack)
    }

    /// Empties the cache of `stack` of compiled packs.
    fn forget_compiled(stack: &Stack) -> Result<()> {
        Ok(std::fs::remove_dir_all(stack.pulumi_home().with_file_name("cache/compiled"))?)
    }
}

fn main() -> Result<()> {
    if let Some(measured) = usage::serve_if_asked() {
        return measured;
    }
    let Arguments {
        manifest,
        only,
        rounds,
        inlay,
        conformance,
        programs,
        cel_spec,
        releases,
        chart_outputs,
        admission,
        objects,
        installs,
    } = Arguments::parse();
    if let Some(checkout) = cel_spec {
        return cel_spec::measure(&checkout);
    }
    let inlay = inlay.unwrap_or(std::env::current_exe()?.with_file_name("inlay"));
    let inlay = inlay.canonicalize().with_context(|| format!("cannot find {}", inlay.display()))?;
    if let Some(checkout) = conformance {
        return conformance::measure(&inlay, &checkout, &programs.unwrap_or_default());
    }
    if let Some(folder) = installs {
        return installs::measure(&inlay, &folder);
    }
    if !chart_outputs.is_empty() {
        return chart_outputs::measure(&inlay, &chart_outputs);
    }
    if !admission.is_empty() {
        return admission::measure(&inlay, &admission, &objects, rounds.into());
    }
    if !releases.is_empty() {
        return releases::measure(&inlay, &releases);
    }
    let bench =
        Bench { inlay, manifest: manifest.map_or_else(Manifest::generated, Manifest::read)?, rounds: rounds.into() };
    println!("{} on {} cores, {rounds} rounds", bench.manifest, std::thread::available_parallelism()?);
    let wanted = Measure::value_variants().iter().filter(|measure| only.is_empty() || only.contains(measure));
    for measure in wanted {
        match measure {
            Measure::Callback => callback::measure(&bench),
            Measure::Policy => policy::measure(&bench),
            Measure::Apply => apply::measure(&bench),
            Measure::Small => apply::measure_small(&bench),
            Measure::Scale => apply::measure_at_scale(&bench),
            Measure::Everywhere => apply::measure_everywhere(&bench),
            Measure::Rule => rule::measure(&bench),
            Measure::Preview => preview::measure(&bench),
            Measure::Languages => languages::measure(&bench),
        }?;
    }
    Ok(())
}
