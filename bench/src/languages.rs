//! What the teaching pack costs in each of its languages.

use anyhow::{Result, ensure};

use crate::Bench;
use crate::callback::{Transform, race};
use crate::engine::Engine;
use crate::rounds::interleave;
use crate::support::stack::Stack;
use crate::table::{self, size, time};
use crate::usage::Usage;

/// Each with the file that an author edits.
const LANGUAGES: [(&str, &str); 4] =
    [("rust", "src/lib.rs"), ("go", "pack.go"), ("typescript", "pack.ts"), ("python", "pack.py")];
const STEPS: &str = "transforms: [{uses: ./pack/pack.wasm, with: {tier: web, minimum: 9}}]\n";
const TEST: [&str; 3] = ["inlay", "test", "pack"];
const LOAD: [&str; 3] = ["inlay", "apply", "empty.yaml"];

pub fn measure(bench: &Bench) -> Result<()> {
    table::heading(
        "The teaching pack: size, processor time from an edit to its tests, first and later loads, one callback, peak memory",
    );
    let mut object = bench.manifest.deployment()?;
    object["metadata"]["labels"]["tier"] = "web".into();
    object["spec"]["replicas"] = 1.into();

    let packs = LANGUAGES.iter().map(|(name, source)| Built::new(bench, name, source)).collect::<Result<Vec<_>>>()?;
    let loads: [_; 4] = interleave(bench.rounds, |pack| Ok(Usage::of(&packs[pack].stack, &LOAD)?.0))?;
    let engine = Engine::start()?;
    let start = |pack: usize| Transform::of_inlay(&engine, &packs[pack].stack, STEPS);
    let mut transforms = [start(0)?, start(1)?, start(2)?, start(3)?];
    let calls = race(&mut transforms, &object, 100, bench.rounds)?;
    for (index, (language, _)) in LANGUAGES.iter().enumerate() {
        ensure!(transforms[index].result(&object)?["spec"]["replicas"] == 9, "the {language} pack set no replicas");
        let Built { bytes, edit, first_load, .. } = packs[index];
        let (load, peak) = (Usage::median(&loads[index]).elapsed, transforms[index].process.peak_memory()? as f64);
        table::row(language, &[size(bytes), time(edit), time(first_load), time(load), time(calls[index]), size(peak)]);
    }
    Ok(())
}

/// A project that holds a pack, whose optimised build is in the cache.
struct Built {
    stack: Stack,
    bytes: f64,
    edit: f64,
    first_load: f64,
}

impl Built {
    fn new(bench: &Bench, language: &str, source: &str) -> Result<Self> {
        let stack = bench.stack()?.with_toolchains()?;
        Usage::of(&stack, &["inlay", "new", "pack", "--language", language])?;
        Usage::of(&stack, &TEST)?;
        let source = stack.project().join("pack").join(source);
        stack
            .write(&source, std::fs::read_to_string(&source)?.replace("Gives Deployments", "Gives the Deployments"))?;
        let edit = Usage::of(&stack, &TEST)?.0.processor;

        stack.write("inlay.yaml", STEPS)?;
        stack.write("empty.yaml", "")?;
        Bench::forget_compiled(&stack)?;
        let first_load = Usage::of(&stack, &LOAD)?.0.elapsed;
        Usage::of(&stack, &LOAD)?;
        let bytes = stack.project().join("pack/pack.wasm").metadata()?.len() as f64;
        Ok(Self { stack, bytes, edit, first_load })
    }
}
