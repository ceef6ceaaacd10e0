//! A list of related resources gives what a plain list would, and an open one decides only what no further item could change.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::{Access, CelValue, Expression, Inputs, Name, related_list};
use crate::model::Related;
use crate::model::value::{Secrets, Value};

const ACCESS: Access = Access { secrets: true, nulls_are_absent: true };
const EXPRESSIONS: [&str; 13] = [
    "all.exists(it, it.key == 'a')",
    "all.exists(it, it.flag && 'a' == it.key)",
    "all.exists(it, it.?key.orValue('a') == 'a')",
    "all.exists(it, it.key == 'a' || it.flag)",
    "all.exists(it, 'a' in it.key)",
    "all.exists(it, it.key == (it.flag ? 'a' : 'b'))",
    "all.all(it, it.key != 'a' || it.flag)",
    "all.all(it, it.key == 'a')",
    "all.exists_one(it, it.key == 'a')",
    "all.filter(it, it.key == 'a').map(it, it.flag)",
    "all.exists(one, all.exists(other, other.key == one.key && other.flag != one.flag))",
    "size(all)",
    "all[0].flag",
];

/// Nothing for an error.
fn outcome(source: &str, all: &CelValue) -> Option<Json> {
    let expression =
        Expression::compile(source, &[Name { name: "all", fields: None }]).unwrap_or_else(|_| panic!("{source}"));
    let computed = expression.compute(Inputs { values: &|_| all.clone(), may_go_on: &|| true }).ok()?;
    Some(computed.result?.to_json(Secrets::Expose))
}

fn item() -> impl Strategy<Value = Value> {
    let keys = [json!("a"), json!("b"), json!(["a"]), json!(["b"]), json!(null), json!(1)];
    let marked = [json!({"fn::secret": "a"}), json!({"fn::unknown": null}), json!(["b", {"fn::unknown": null}])];
    let key = proptest::sample::select([&keys[..], &marked].concat());
    (key, any::<bool>()).prop_map(|(key, flag)| Value::from_marked_json(&json!({"key": key, "flag": flag})))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn an_index_changes_no_result_and_an_open_list_tells_no_lie(items in proptest::collection::vec(item(), 0..4), more in item()) {
        let related = |may_be_more| related_list(Arc::new(Related::new(items.clone(), may_be_more)), ACCESS);
        let plain = |items: Vec<Value>| CelValue::Unread(items.into(), ACCESS);
        for source in EXPRESSIONS {
            prop_assert_eq!(outcome(source, &related(false)), outcome(source, &plain(items.clone())), "{}", source);
            let open = outcome(source, &related(true));
            if open.as_ref().is_some_and(|open| open.get("fn::unknown").is_none()) {
                let longer = outcome(source, &plain([&items[..], std::slice::from_ref(&more)].concat()));
                prop_assert!(longer.is_none() || longer == open, "{}", source);
            }
        }
    }
}
