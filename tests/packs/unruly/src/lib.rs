//! A pack on the Rust SDK that goes wrong in the way that its settings ask for.

use std::hint::black_box;

use inlay_sdk::{JsonSchema, Outputs, Resource, Result, Transform, bail};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Settings {
    Panic(String),
    Error(String),
    /// Counts this far, or for ever if it is zero.
    Count(u64),
    /// Fills this many mebibytes.
    Eat(usize),
}

fn transform(_: &Resource, settings: &Settings) -> Result<Outputs> {
    let outputs = Outputs::new().set("metadata.labels.unruly", "was here");
    match settings {
        Settings::Panic(message) => panic!("{message}"),
        Settings::Error(message) => bail!("{message}"),
        Settings::Count(limit) => (0..limit.wrapping_sub(1)).for_each(|count| _ = black_box(count)),
        Settings::Eat(mebibytes) => drop(black_box((0..*mebibytes).map(|_| vec![1_u8; 1 << 20]).collect::<Vec<_>>())),
    }
    Ok(outputs)
}

inlay_sdk::pack!("unruly", [Transform::new("unruly", transform)]);
