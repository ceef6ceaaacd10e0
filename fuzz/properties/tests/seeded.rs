//! Each property on its seeds, and on the same crossings of them in every run. `PROPTEST_CASES` asks for more.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

/// The lines of the property's file, with the escapes of `printf %b` that they use undone.
fn seeds(name: &str) -> Vec<String> {
    let file = format!("{}/../seeds/{name}", env!("CARGO_MANIFEST_DIR"));
    let unescaped = |part: &str| part.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t");
    let seed = |line: &str| line.split("\\\\").map(unescaped).collect::<Vec<_>>().join("\\");
    std::fs::read_to_string(file).expect("each property has seeds").lines().map(seed).collect()
}

/// The start of one seed and the end of another.
fn crossing(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let cut = (select(seeds), any::<Index>()).prop_map(|(mut start, at)| {
        let end = start.split_off(start.floor_char_boundary(at.index(start.len() + 1)));
        (start, end)
    });
    (cut.clone(), cut).prop_map(|((start, _), (_, end))| start + &end)
}

#[test]
fn every_property_holds() {
    for (name, check) in inlay_properties::ALL {
        let seeds = seeds(name);
        for seed in &seeds {
            println!("{name}: {seed:?}");
            check(seed);
        }
        let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
        let result = TestRunner::new(config).run(&crossing(seeds), |text| {
            check(&text);
            Ok(())
        });
        assert_eq!(result, Ok(()), "{name}");
    }
}
