use serde_json::{Value as Json, json};

use super::*;
use crate::base::diagnostic::Location;
use crate::kubernetes::chart::{CHART, RELEASE};
use crate::model::Resource;
use crate::model::value::Value;
use crate::report::{Event, Line, Reporter, Settings, Summary, Verdict};
use crate::steps::testing::{resource, steps};

const PREVIEW: bool = true;
const UPDATE: bool = false;

/// A run of steps with these keys.
fn start(mut written: Json, profile: Profile, preview: bool, strict: bool) -> Run {
    for step in written.as_array_mut().unwrap() {
        step["uses"] = "own.wasm".into();
        step.as_object_mut().unwrap().entry("name").or_insert("step".into());
    }
    let reporter = Reporter::new(&Settings { strict, ..Settings::default() }).with_report();
    Run::new(steps(written, &profile.capabilities, preview).unwrap(), profile, None, reporter)
}

fn finish(run: Run, resources: impl IntoIterator<Item = Resource>) -> Summary {
    for resource in resources {
        run.admit(resource).unwrap();
    }
    run.finish()
}

fn config_map(name: &str) -> Resource {
    resource("kubernetes:core/v1:ConfigMap", name, json!({"metadata": {"name": name}}))
}

fn below(parent: &Resource, child: Resource) -> Resource {
    Resource { parent: Some(parent.urn.clone()), ..child }
}

fn unknown() -> Json {
    json!({"fn::unknown": null})
}

fn report(summary: &Summary) -> Json {
    serde_json::from_str(&summary.report.as_ref().unwrap().to_json()).unwrap()
}

fn reasons(summary: &Summary) -> Vec<String> {
    let report = report(summary);
    report["unjudged"].as_array().unwrap().iter().map(|entry| entry["reason"].as_str().unwrap().to_owned()).collect()
}

fn text(summary: &Summary) -> String {
    summary.events.iter().map(|event| Line::of(event).text).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_policy_judges_what_its_remediations_leave_and_a_list_runs_as_written() {
    let steps =
        json!([{"level": "mandatory", "with": {"forbid": "a"}}, {"level": "remediate", "with": {"set": {"a": 1}}}]);
    for (profile, verdict) in [(Profile::DRY_RUN, Verdict::Passed), (Profile::POLICY_CHECK, Verdict::Blocked)] {
        let summary = finish(start(steps.clone(), profile, PREVIEW, false), [config_map("map")]);
        assert_eq!((summary.verdict, &report(&summary)["steps"][1]["changed"]), (verdict, &json!(1)));
    }
}

#[test]
fn a_remediation_that_the_outputs_lack_blocks() {
    for (outputs, verdict) in [(json!({"a": 1}), Verdict::Passed), (json!({}), Verdict::Blocked)] {
        let run = start(json!([{"level": "remediate", "with": {"set": {"a": 1}}}]), Profile::POLICY, UPDATE, false);
        let props = run.remediate(config_map("map")).unwrap().remove(0).props;
        run.judge(Resource { props, ..config_map("map") }).unwrap();
        run.take_deployed(&Resource { props: Value::from_marked_json(&outputs), ..config_map("map") });
        assert_eq!(run.finish().verdict, verdict);
    }
}

#[test]
fn ancestors_are_found_at_any_depth() {
    let top = resource("a:b:Top", "top", json!({}));
    let middle = below(&top, resource("a:b:Middle", "middle", json!({})));
    let leaf = below(&middle, config_map("leaf"));
    let run = start(json!([{"match": {"under": "top", "kind": "ConfigMap"}}]), Profile::STACK, UPDATE, false);
    assert_eq!(report(&finish(run, [top, middle, leaf, config_map("other")]))["steps"][0]["matched"], 1);
}

#[test]
fn an_unseen_release_blocks_only_a_mandatory_step_without_an_exception() {
    let except = json!([{"name": "web", "reason": "reviewed"}]);
    for (step, strict, verdict, entries) in [
        (json!({}), false, Verdict::Blocked, 1),
        (json!({"level": "advisory"}), false, Verdict::Passed, 1),
        (json!({"level": "advisory"}), true, Verdict::Blocked, 1),
        (json!({"except": except}), true, Verdict::Passed, 0),
        (json!({"match": {"under": "other"}}), false, Verdict::Passed, 0),
    ] {
        let summary =
            finish(start(json!([step]), Profile::POLICY, PREVIEW, strict), [resource(RELEASE, "web", json!({}))]);
        assert_eq!(
            (summary.verdict, reasons(&summary)),
            (verdict, vec!["release-not-rendered".into(); entries]),
            "{step}"
        );
    }
}

#[test]
fn a_strict_preview_passes_only_what_an_update_will_decide() {
    let chart = resource(CHART, "web", json!({"values": unknown()}));
    let undecided = resource("a:b:C", "later", json!({"a": unknown()}));
    for (profile, verdict) in [(Profile::STACK, Verdict::Passed), (Profile::OFFLINE, Verdict::Blocked)] {
        for (resource, entries) in [(&chart, 1), (&undecided, 0)] {
            let summary = finish(start(json!([{"with": {"forbid": "a"}}]), profile, PREVIEW, true), [resource.clone()]);
            assert_eq!((summary.verdict, reasons(&summary)), (verdict, vec!["chart-not-rendered".into(); entries]));
        }
    }
}

#[test]
fn a_chart_whose_children_come_is_no_gap() {
    let chart = resource(CHART, "web", json!({"values": unknown()}));
    let child = below(&chart, config_map("child"));
    assert_eq!(reasons(&finish(start(json!([{}]), Profile::STACK, PREVIEW, false), [chart, child])), [""; 0]);
}

#[test]
fn a_policy_does_not_take_a_charts_inputs_for_empty() {
    let run = start(json!([{"match": {"type": CHART}, "with": {"forbid": "values"}}]), Profile::POLICY, UPDATE, false);
    assert_eq!(reasons(&finish(run, [resource(CHART, "web", json!({}))])), ["inputs-not-visible"]);
}

#[test]
fn matching_nothing_follows_the_steps_key_and_the_runs_strictness() {
    for (unmatched, lax, strict) in [
        ("warn", Verdict::Passed, Verdict::Blocked),
        ("fail", Verdict::Blocked, Verdict::Blocked),
        ("ignore", Verdict::Passed, Verdict::Passed),
    ] {
        let steps = json!([{"match": {"name": "other"}, "unmatched": unmatched}]);
        let verdict =
            |strict| finish(start(steps.clone(), Profile::MANIFESTS, UPDATE, strict), [config_map("map")]).verdict;
        assert_eq!([verdict(false), verdict(true)], [lax, strict], "{unmatched}");
    }
}

#[test]
fn a_path_named_nothing_only_if_it_did_so_everywhere() {
    let pod = |name, container| {
        resource("kubernetes:core/v1:Pod", name, json!({"spec": {"containers": [{"name": container}]}}))
    };
    let steps = json!([{"with": {"set": {"$pod.containers[name=web].tty": true}}}]);
    for (resources, verdict) in [
        (vec![pod("a", "other"), config_map("map")], Verdict::Blocked),
        (vec![config_map("map")], Verdict::Blocked),
        (vec![pod("a", "other"), pod("b", "web"), config_map("map")], Verdict::Passed),
    ] {
        let summary = finish(start(steps.clone(), Profile::MANIFESTS, UPDATE, true), resources);
        assert_eq!(summary.verdict, verdict);
        assert_eq!(
            text(&summary).contains("`$pod.containers[name=web].tty` named nothing"),
            verdict == Verdict::Blocked
        );
    }
}

#[test]
fn an_exception_that_made_no_difference_is_a_warning() {
    let except = json!([{"name": "map", "reason": "used"}, {"name": "gone", "reason": "stale"}]);
    let summary = finish(start(json!([{"except": except}]), Profile::MANIFESTS, UPDATE, true), [config_map("map")]);
    assert_eq!(report(&summary)["warnings"], json!(["step: `except[1]` was never used: stale"]));
    assert_eq!(summary.verdict, Verdict::Passed);
}

#[test]
fn log_lines_keep_their_order_and_their_repeats() {
    let run = start(json!([{"with": {"log": ["b", "a", "a"]}}]), Profile::MANIFESTS, UPDATE, false);
    let text = text(&finish(run, [config_map("map")]));
    let logged: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("  log of ConfigMap `map`: ")).collect();
    assert_eq!(logged, ["b", "a", "a"]);
}

#[test]
fn the_first_failure_is_told_once_and_the_run_still_ends_with_its_count() {
    let run =
        start(json!([{"with": {"fail": "broken"}, "match": {"kind": "ConfigMap"}}]), Profile::STACK, PREVIEW, false);
    run.admit(resource(RELEASE, "web", json!({}))).unwrap();
    let headlines = ["one", "two"].map(|name| run.admit(config_map(name)).err().unwrap().headline());
    assert_eq!(headlines, ["step `step` (pack `own.wasm`) failed on ConfigMap `one`"; 2]);
    assert_eq!(run.take_events().iter().map(Event::id).collect::<Vec<_>>(), ["failed"]);
    assert_eq!(text(&run.finish_once().unwrap()), "3 unjudged before the run ended early");
    assert!(run.finish_once().is_none());
}

#[test]
fn an_encrypted_value_is_unjudged_only_where_a_rule_needs_it() {
    for (forbid, entries) in [("a", 1), ("b", 0)] {
        let run = start(json!([{"with": {"forbid": forbid}}]), Profile::POLICY_CHECK, PREVIEW, false);
        let stored = resource("a:b:C", "c", json!({"a": {"fn::secret": unknown()}}));
        run.admit_stored(stored, &Location::new("state.json", 1, 1)).unwrap();
        assert_eq!(reasons(&run.finish()), vec!["secret-not-readable"; entries]);
    }
}

#[test]
fn a_releases_objects_are_counted_once_each_though_their_names_are_secret() {
    let run =
        start(json!([{"match": {"name": "db:demo/*"}, "with": {"set": {"a": 1}}}]), Profile::STACK, UPDATE, false);
    let inputs = json!({"namespace": "demo", "values": {"user": {"fn::secret": "hunter2"}}});
    let decision = run.admit(resource(RELEASE, "db", inputs)).unwrap();
    let post_renderer = PostRenderer::new(decision.outcome.resource, decision.post_rendering);
    let object = |name| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: hunter2-{name}\n");
    for _ in 0..2 {
        let patched = post_renderer.patch(&run, object("one") + &object("two")).1.unwrap();
        assert_eq!(patched, object("one") + "a: 1\n" + &object("two") + "a: 1\n");
    }
    let report = report(&run.finish());
    assert_eq!(report["steps"][0]["matched"], 2);
    assert!(!report.to_string().contains("hunter2"), "{report}");
}
