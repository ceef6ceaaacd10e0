//! The sandbox's limits, each from both sides.

use std::time::Duration;

use inlay::model::call::Refusal;
use inlay::pack::Failure;

use super::*;

fn unruly(settings: Json, limits: Json) -> Result<Outcome, Arc<StepFailure>> {
    run(json!({"uses": support::pack("unruly"), "with": settings, "limits": limits}), json!({}))
}

fn script(script: Json) -> Result<Outcome, Arc<StepFailure>> {
    run(puppet(script, json!({"limits": {"time": "60s"}})), json!({}))
}

#[test]
fn time() {
    assert!(unruly(json!({"count": 100_000}), json!({"time": "200ms"})).is_ok());
    assert_eq!(
        failure(unruly(json!({"count": 0}), json!({"time": "200ms"}))),
        Failure::Time(Duration::from_millis(200))
    );
}

#[test]
fn memory() {
    assert!(unruly(json!({"eat": 12}), json!({"memory": "16MiB"})).is_ok());
    assert_eq!(failure(unruly(json!({"eat": 17}), json!({"memory": "16MiB"}))), Failure::Memory(16 << 20));
    assert_eq!(failure(unruly(json!({"eat": 257}), json!({}))), Failure::Memory(256 << 20));
}

#[test]
fn result_size() {
    assert!(script(json!([["set", "a", {"double": 12}]])).is_ok());
    assert_eq!(failure(script(json!([["set", "a", {"double": 60}]]))), Refusal::TooLarge.into());
}

#[test]
fn result_depth() {
    let nested = |depth: usize| script(json!([["set", vec!["a"; depth].join("."), {"json": [[1]]}]]));
    assert!(nested(198).is_ok());
    assert_eq!(failure(nested(199)), Refusal::TooDeep.into());
}

#[test]
fn logs() {
    let lines = |count: u32| script(json!([["repeat", count, ["log", "x".repeat(960)]]]));
    assert_eq!(lines(1024).unwrap().steps[0].logs.len(), 1024);
    assert_eq!(failure(lines(1025)), Refusal::TooManyMessages.into());
}

#[test]
fn handles() {
    script(json!([["repeat", 249_000, ["hoard"]]])).unwrap();
    assert_eq!(failure(script(json!([["repeat", 251_000, ["hoard"]]]))), Failure::Handles);
}

#[test]
fn a_panic_or_an_error_brings_its_message() {
    let panic = failure(unruly(json!({"panic": "out of cheese"}), json!({}))).to_string();
    assert!(panic.starts_with("panicked at ") && panic.contains("lib.rs:") && panic.ends_with(": out of cheese"));
    assert_eq!(failure(unruly(json!({"error": "no such team"}), json!({}))).to_string(), "no such team");
}

#[test]
fn one_failure_stops_the_calls_that_follow() {
    let loaded = load(&[puppet(json!([["fail", {"prop": "word"}]]), json!({}))], true);
    for word in ["first", "second"] {
        assert_eq!(failure(loaded.run(&resource(json!({"word": word})))).to_string(), r#""first""#);
    }
}
