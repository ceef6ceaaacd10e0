//! What the teaching pack costs in each of its languages.

use anyhow::{Result, ensure};

use crate::Bench;
use crate::callback::{Transform, race};
use crate::engine::Engine;
use crate::rounds::interleave;
use crate::support::stack::Stack;
use crate::support::tools::root;
use crate::table::{self, size, time};
use crate::usage::Usage;

const LANGUAGES: [(&str, &str); 3] = [
    ("Rust", "target/packs/teaching.wasm"),
    ("Python", "target/packs-build/teaching-python.wasm"),
    ("TypeScript", "target/packs-build/teaching-typescript.wasm"),
];
const STEPS: &str = "transforms: [{uses: ./pack.wasm, with: {tier: web, minimum: 9}}]\n";
const LOAD: [&str; 3] = ["inlay", "inspect", "./pack.wasm"];

pub fn measure(bench: &Bench) -> Result<()> {
    table::heading("The teaching pack: size, first load, later loads, one callback, peak memory");
    let mut object = bench.manifest.deployment()?;
    object["metadata"]["labels"]["tier"] = "web".into();
    object["spec"]["replicas"] = 1.into();

    let packs = LANGUAGES.iter().map(|(_, file)| Installed::new(bench, file)).collect::<Result<Vec<_>>>()?;
    let loads: [_; 3] = interleave(bench.rounds, |pack| Ok(Usage::of(&packs[pack].stack, &LOAD)?.0))?;
    let engine = Engine::start()?;
    let start = |pack: usize| Transform::of_inlay(&engine, &packs[pack].stack, STEPS);
    let mut transforms = [start(0)?, start(1)?, start(2)?];
    let calls = race(&mut transforms, &object, 100, bench.rounds)?;
    for (index, (language, _)) in LANGUAGES.iter().enumerate() {
        ensure!(transforms[index].result(&object)?["spec"]["replicas"] == 9, "the {language} pack set no replicas");
        let Installed { bytes, first_load, .. } = packs[index];
        let (load, peak) = (Usage::median(&loads[index]).elapsed, transforms[index].process.peak_memory()?);
        table::row(language, &[size(bytes), time(first_load), time(load), time(calls[index]), size(peak)]);
    }
    Ok(())
}

/// A project that holds a pack, which has been compiled.
struct Installed {
    stack: Stack,
    bytes: f64,
    first_load: f64,
}

impl Installed {
    fn new(bench: &Bench, file: &str) -> Result<Self> {
        let stack = bench.stack()?;
        let bytes = std::fs::copy(root().join(file), stack.project().join("pack.wasm"))? as f64;
        Ok(Self { first_load: Usage::of(&stack, &LOAD)?.0.elapsed, stack, bytes })
    }
}
